//! What an update changes, and what becomes of the values that were filled before it.
//!
//! 1. The old object's filled values are carried over to the fields that the update left vacant.
//! 2. If the two objects are then sized alike, that is all: nothing is judged, and nothing rolls.
//! 3. Otherwise the filled values come out, to be derived again. Those that a manifest states stay
//!    as that person's ([`stated`]), and so do those that cannot follow their source ([`kept`]).
//!
//! A template that is no longer recognised cannot be sized, and takes [`unrecognised`]'s way.

mod kept;
mod stated;
pub(crate) mod unrecognised;

use super::Outcome;
use super::draft::Draft;
use super::judge::{self, Disposition, Judged};
use super::reader::{Reader, Sizing};
use super::request::Object;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::document::Document;
use crate::sizing::model::annotations;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Field;
use crate::sizing::model::finding::{Remedy, Severity};
use crate::sizing::model::site::{Basis, Patching};
use crate::sizing::rules::{Judges, size_hidden};
use crate::sizing::text;

/// The old object of an update.
pub(crate) struct Stored<'o, 'r> {
    pub case: Case,
    /// `None` where it says nothing of the new object's values.
    draft: Option<Draft<'o, 'r>>,
}

pub(crate) enum Comparison<'a, 'o, 'r> {
    /// No size has changed, so this is the whole answer.
    Unchanged(Outcome<'a>),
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
    let mut old = Draft::new(Document::of_object(old), before.case.site.clone(), reader);
    if !has_new_source(&new.case, &before.case, &old) {
        let own = draft.filled.clone();
        let site = new.case.site.as_ref().filter(|site| site.patching == Patching::Always);
        let has_record = site.is_some_and(|site| site.is_annotated || old.has_record());
        let is_patched = has_record && reader.settings()?.mutate;
        let basis = site.map(|site| site.basis);
        if is_patched {
            carry_over(draft, &mut old, basis == Some(Basis::Settled));
        }
        let mut carried = if draft.has_edits() { draft.sizing()? } else { None };
        let now = carried.as_mut().unwrap_or(&mut new);
        let is_conf = now.case.conf_place().is_some();
        if is_sized_alike(now, &mut before, &old)
            && (!is_conf || is_alike_unrepaired(draft, &mut old)?)
        {
            let findings = findings_on_unchanged(draft, &now.case, &before.case, reader)?;
            // The policy may be one that cannot patch, so only a rerun is worth the risk.
            let is_patched =
                is_patched && (!is_conf || draft.has_edits() || reader.settings()?.repair_conf);
            let patched = is_patched.then(|| draft.patched()).flatten();
            return Ok(Comparison::Unchanged(Outcome { findings, patched, cases: Vec::new() }));
        }
        draft.start_over(own);
    }
    draft.read_against(before.case.clone());
    let draft = before.case.site.is_some().then_some(old);
    Ok(Comparison::Resized(new.case.into(), Some(Box::new(Stored { case: before.case, draft }))))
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

/// A repaired setting hides those that it beats, as an overhead hides its factor.
fn is_alike_unrepaired(new: &mut Draft, old: &mut Draft) -> Result<bool, Unread> {
    let unrepaired = |draft: &mut Draft| {
        draft.on_trial(|draft| {
            draft.unfill();
            draft.sizing()
        })
    };
    Ok(!new.is_filled() || unrepaired(new)? == unrepaired(old)?)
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
            judge::fix(draft, read, &|_, _| true, settings)
        });
        case = Case { scaled_from: None, is_only_rescaled: true, ..fixed?.0.case };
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
    let vacant = earlier.0.iter().chain(&own.0).filter(|entry| draft.is_vacant(entry));
    let followed = vacant.map(|entry| entry.field.clone()).collect();
    Ok(Unfilled { followed, ..kept::put_back(draft, &own, earlier, old, reader)? })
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
    let (_, findings) = judge::fix_and_judge(&mut draft, case, &[], &mutating)?;
    let stale = findings.into_iter().filter(|judged| judged.finding.severity != Severity::Advisory);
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
