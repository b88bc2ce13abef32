//! What an update changes, and what becomes of the values that were filled before it.
//!
//! 1. The old object's filled values are carried over to the fields that the update left vacant.
//! 2. If the two objects are then sized alike, and no pod is replaced, that is all: nothing is judged,
//!    and nothing rolls.
//! 3. Otherwise the filled values come out, to be derived again. Those that a manifest states stay
//!    as that person's ([`stated`]), and so do those that cannot follow their source ([`kept`]).
//! 4. A resize is then sized like a new object. A mere [`restart`] gets nothing for the first time.
//!
//! A template that is no longer recognised cannot be sized, and takes [`unrecognised`]'s way.

mod history;
mod kept;
mod restart;
mod stated;
pub(crate) mod unrecognised;

use super::Outcome;
use super::draft::Draft;
use super::fixing;
use super::judge::{self, Disposition, Judged};
use super::reader::{Reader, Sizing};
use super::request::Object;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::document::Document;
use crate::sizing::model::annotations;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Field;
use crate::sizing::model::finding::{Finding, Remedy, Severity};
use crate::sizing::model::site::{Basis, Patching};
use crate::sizing::rules::{self, Judges, size_hidden};
use crate::sizing::text;

/// The old object of an update.
pub(crate) struct Stored<'o, 'r> {
    pub case: Case,
    /// `None` where it says nothing of the new object's values.
    draft: Option<Draft<'o, 'r>>,
    /// The update replaces its pods, whatever the policy does.
    restarts: bool,
    is_resized: bool,
    /// The update leaves it reading the same ConfigMaps.
    keeps_sources: bool,
}

pub(crate) enum Comparison<'a, 'o, 'r> {
    /// No size has changed, so this is the whole answer.
    SizedAlike(Outcome<'a>),
    /// The new object as it reads without look-ups, and the old one if that was Spark's.
    Resized(Box<Case>, Option<Box<Stored<'o, 'r>>>),
}

/// Where the object is resized, the draft is left as the request has it.
pub(crate) fn compare<'a, 'o, 'r>(
    mut new: Sizing,
    draft: &mut Draft<'a, '_>,
    old: &'o str,
    reader: &'r Reader,
) -> Result<Comparison<'a, 'o, 'r>, Unread> {
    let Ok(Some(mut before)) = reader.to_compare(&Object::Json(old), true) else {
        return Ok(Comparison::Resized(new.case.into(), None));
    };
    let old_json = old;
    let mut old = Draft::new(Document::of_object(old), before.case.site.clone(), reader);
    let (own, keeps_sources) = (draft.filled.clone(), new.has_sources_of(&before));
    let (mut restarts, mut carried) = (false, None);
    if !has_new_source(&new.case, &before.case, &old) {
        let site = new.case.site.as_ref().filter(|site| site.patching == Patching::Always);
        let has_record = site.is_some_and(|site| site.is_annotated || old.has_record());
        let is_patched = has_record && reader.settings()?.mutate;
        let is_settled = site.is_some_and(|site| site.basis == Basis::Settled);
        if is_patched {
            carry_over(draft, &mut old, is_settled);
        }
        restarts = restart::is_one(draft, &new.case, &old, old_json);
        let mut with_values = if draft.has_edits() { draft.sizing()? } else { None };
        let now = with_values.as_mut().unwrap_or(&mut new);
        let is_conf = now.case.conf_place().is_some();
        // A repaired setting hides those that it beats, as an overhead hides its factor.
        if is_sized_alike(now, &mut before, &old)
            && (!is_conf
                || !draft.is_filled()
                || draft.unfilled_sizing()? == old.unfilled_sizing()?)
        {
            let mut findings = findings_on_unchanged(draft, &now.case, &before.case, reader)?;
            // The policy may be one that cannot patch, so only a rerun is worth the risk.
            let is_patched =
                is_patched && (!is_conf || draft.has_edits() || reader.settings()?.repair_conf);
            let patched = is_patched.then(|| draft.patched()).flatten();
            if !restarts {
                findings.extend(outdated_record(&old).filter(|_| is_settled));
                return Ok(Comparison::SizedAlike(Outcome {
                    findings,
                    patched,
                    cases: Vec::new(),
                }));
            }
            let outcome = Outcome { findings, patched, cases: Vec::new() };
            carried = Some(restart::Carried { outcome, filled: draft.filled.clone() });
        }
    }
    let history = history::of_worker(draft, &mut old, &before.case)?;
    draft.start_over(own);
    draft.read_against(before.case.clone(), history);
    let old = before.case.site.is_some().then_some(old);
    let is_resized = carried.is_none();
    let stored = Stored { case: before.case, draft: old, restarts, is_resized, keeps_sources };
    Ok(match carried {
        Some(carried) => Comparison::SizedAlike(restart::admit(draft, &new.case, carried, stored)?),
        None => Comparison::Resized(new.case.into(), Some(stored.into())),
    })
}

/// An edit that the policy did not see, as during an outage, can undo a fix and leave its record.
fn outdated_record(old: &Draft) -> Option<Judged> {
    let listed: Vec<String> =
        old.lost.iter().map(|it| format!("{}={}", it.field, text::name(&it.value))).collect();
    listed.first()?;
    let problem = format!(
        "{} lists {}, which the spec no longer has",
        annotations::FILLED,
        text::listed(&listed)
    );
    let finding = Finding::advising(problem, "The next edit of its spec puts that right.");
    let (rule, disposition) = (&rules::RECORD_OUTDATED, Disposition::Warned);
    Some(Judged { rule, disposition, finding, if_enforced: None })
}

/// A resize of a template is not refused for a fault that it leaves as it was, and that pods run with.
pub(crate) fn spare_old_faults(
    case: &Case,
    findings: &mut [Judged],
    reader: &Reader,
) -> Result<(), Unread> {
    let is_template = case.observed().is_some_and(|pod| pod.context.is_template);
    let old = reader
        .old_object
        .filter(|_| is_template && reader.kind.restarts.is_some() && judge::is_denied(findings));
    let Some(old) = old else { return Ok(()) };
    let old = reader.to_judge(&Object::Json(old), None)?.unwrap_or_default();
    let faults = judge::judge(&old, &[Judges::Sizes], reader.settings()?);
    judge::spare(findings, |it| {
        !it.rule.denies_replicas && faults.iter().any(|old| old.has_problem_of(it))
    });
    Ok(())
}

/// Whether the object's sizes may differ though it reads as it did.
fn has_new_source(new: &Case, before: &Case, old: &Draft) -> bool {
    let is_renewed = |case: &Case| case.site.as_ref().is_some_and(|it| it.basis == Basis::NewRun);
    // A new owner or label can name the application of a group that could not be sized before.
    let owner = |case: &Case| case.group().and_then(|group| group.owner.clone());
    let is_adopted = owner(new).is_some_and(|new| Some(new) != owner(before))
        && !old.has_filled(|field| matches!(field, Field::MinResource(_)));
    is_adopted || (is_renewed(new) && !is_renewed(before))
}

/// Gives the draft the old object's record, and with `copies_values` the values that it lacks.
///
/// The record is part of a template's revision, so its very text is kept. That also undoes one
/// that the update made up.
fn carry_over(draft: &mut Draft, old: &mut Draft, copies_values: bool) {
    // A saved manifest, or an earlier revision, may hold what was filled under other settings.
    for entry in std::mem::take(&mut draft.filled).0 {
        if copies_values && old.is_filled() && !old.has(&entry.field, Some(&entry.value)) {
            draft.set(&entry.field, entry.replaced.as_deref());
        }
    }
    for entry in old.filled.0.clone() {
        if draft.has(&entry.field, Some(&entry.value)) {
            draft.filled.0.push(entry);
        } else if copies_values && draft.is_vacant(&entry) {
            draft.place(&entry.field, old.position(&entry.field));
            draft.refill([entry]);
        }
    }
    let is_whole = draft.filled == old.filled;
    let record =
        if is_whole { old.annotation(annotations::FILLED) } else { draft.filled.annotation() };
    draft.annotate(annotations::FILLED, record);
}

fn is_sized_alike(new: &mut Sizing, before: &mut Sizing, old: &Draft) -> bool {
    // Naming another Secret changes no size that can be known, unless a filled variable overrides it.
    if new.case.observed().is_some() && !old.has_filled(|it| matches!(it, Field::Variable(_))) {
        new.case.notes.hidden.clear();
        before.case.notes.hidden.clear();
    }
    new == before
}

fn findings_on_unchanged(
    draft: &mut Draft,
    case: &Case,
    before: &Case,
    reader: &Reader,
) -> Result<Vec<Judged>, Unread> {
    let mut findings = Vec::new();
    if !case.is_scaled_like(before) {
        findings = on_rescale(draft, case, before, reader)?;
    }
    // Values that a queue held still may be out of date, but to correct them would roll the pods.
    let is_queued = |case: &Case| case.observed().is_some_and(|it| it.context.queued_in.is_some());
    if is_queued(before)
        && !is_queued(case)
        && draft.is_filled()
        && let Some(json) = draft.json()
    {
        let released = Draft::new(Document::of_object(&json), case.site.clone(), reader);
        judge::merge(&mut findings, out_of_date(released, None, Disposition::Warned, reader)?);
    }
    Ok(findings)
}

/// A template that the policy has not fixed counts as its pods will be once they are.
fn on_rescale(
    draft: &mut Draft,
    case: &Case,
    before: &Case,
    reader: &Reader,
) -> Result<Vec<Judged>, Unread> {
    let replicas = |case: &Case| case.replicas_total().map(|(most, _)| most);
    let has_grown = replicas(case) > replicas(before);
    // A fixed number that does not grow is nothing to any rule.
    if !has_grown && !case.has_varying_replicas() {
        return Ok(Vec::new());
    }
    let (settings, mut case) = (reader.settings()?, case.clone());
    if has_grown && !settings.cluster_ceilings.is_empty() {
        let fixed = draft.on_trial(|draft| {
            let read = draft.read()?.unwrap_or_default();
            fixing::fix(draft, read, &|_, _| true, settings)
        });
        case = Case { scaled_from: None, is_only_rescaled: true, ..fixed?.foreseen.case };
    }
    Ok(judge::judge(&case, &[Judges::Replicas], settings))
}

/// An object whose filled values are ready to be derived again.
#[derive(Default)]
pub(crate) struct Unfilled {
    pub case: Option<Case>,
    /// The fields that held the policy's values, and that no person has set since.
    pub followed: Vec<Field>,
    /// Variables that stay out only because they would override a source that is now hidden.
    pub overriding: Vec<Field>,
}

/// Leaves in the draft only the filled values that cannot be derived again.
pub(crate) fn unfill(
    draft: &mut Draft,
    stored: Option<&mut Stored>,
    reader: &Reader,
) -> Result<Unfilled, Unread> {
    stated::release(draft, &reader.sender);
    let own = draft.unfill();
    let keeping = kept::Keeping::in_update(stored.as_deref(), reader)?;
    let mut old = stored.and_then(|stored| stored.draft.as_mut());
    let mut earlier = old.as_mut().map(|old| {
        // What the new object still holds is a person's, and so no part of either's filling.
        old.filled.0.retain(|entry| !draft.has(&entry.field, Some(&entry.value)));
        old.unfill()
    });
    // Without `mutate`, nothing that the request lacks can be put back.
    if !reader.settings()?.mutate {
        earlier = None;
    }
    let earlier = earlier.as_ref().unwrap_or(&own);
    let mut followed = Vec::new();
    if keeping != kept::Keeping::OnlyCounted {
        let lost = old.as_ref().map(|old| old.lost.as_slice()).unwrap_or_default();
        let vacant =
            earlier.0.iter().chain(&own.0).chain(lost).filter(|entry| draft.is_vacant(entry));
        followed = vacant.map(|entry| entry.field.clone()).collect();
        draft.earlier.clone_from(&earlier.0);
    }
    Ok(Unfilled { followed, ..kept::put_back(draft, &own, earlier, old, keeping)? })
}

/// A finding for each filled value that would now be derived differently.
pub(crate) fn out_of_date(
    mut draft: Draft,
    stored: Option<&mut Stored>,
    disposition: Disposition,
    reader: &Reader,
) -> Result<Vec<Judged>, Unread> {
    let case = unfill(&mut draft, stored, reader)?.case.unwrap_or_default();
    let mut mutating = reader.settings()?.clone();
    mutating.mutate = true;
    let (_, findings) = fixing::fix_and_judge(&mut draft, case, &[], &mutating)?;
    let is_stale =
        |it: &Finding| it.severity != Severity::Advisory && it.unmade_changes().is_empty();
    let stale = findings.into_iter().filter(|judged| is_stale(&judged.finding));
    Ok(stale.map(|judged| Judged { disposition, ..judged }).collect())
}

pub(crate) fn report_removal(removed: &[Field], findings: &mut [Judged]) {
    let hidden = findings.iter_mut().find(|judged| *judged.rule == size_hidden::RULE);
    if let Some(judged) = hidden.filter(|_| !removed.is_empty()) {
        let names: Vec<String> = removed.iter().map(Field::to_string).collect();
        judged.finding.remedy = Remedy::Advice(format!(
            "The policy removed its {}, so as not to override that.",
            text::listed(&names)
        ));
    }
}
