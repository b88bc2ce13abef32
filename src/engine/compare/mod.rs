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

mod carry;
mod history;
pub(crate) mod kept;
mod restart;
mod stated;
pub(crate) mod stored;
mod unchanged;
pub(crate) mod unfill;
pub(crate) mod unrecognised;

use super::draft::Draft;
use super::judge::{self, RuleResult};
use super::outcome::Outcome;
use super::read::{ObjectReader, SizeFingerprint};
use super::request::Object;
use crate::kubernetes::Document;
use crate::model::{Basis, Field, Patching, Workload};
use crate::rules::support::Trigger;
use crate::workload::ReadError;
use carry::carry_over;
use stored::Stored;
use unchanged::{findings_on_unchanged, outdated_record};

pub(crate) enum Comparison<'a, 'o, 'r> {
    /// No size has changed, so this is the whole answer.
    SizedAlike(Outcome<'a>),
    /// The new object as it reads without look-ups, and the old one if that was Spark's.
    Resized(Box<Workload>, Option<Box<Stored<'o, 'r>>>),
}

/// Where the object is resized, the draft is left as the request has it.
pub(crate) fn compare<'a, 'o, 'r>(
    mut new: SizeFingerprint,
    draft: &mut Draft<'a, '_>,
    old: &'o str,
    reader: &'r ObjectReader<'r>,
) -> Result<Comparison<'a, 'o, 'r>, ReadError> {
    let Ok(Some(mut before)) = reader.to_compare(&Object::Json(old), true) else {
        return Ok(Comparison::Resized(new.workload.into(), None));
    };
    let old_json = old;
    let mut old = Draft::new(Document::of_object(old), before.workload.target.clone(), reader);
    let (own, keeps_sources) = (draft.filled.clone(), new.has_sources_of(&before));
    let (mut restarts, mut carried) = (false, None);
    if !has_new_source(&new.workload, &before.workload, &old) {
        let target =
            new.workload.target.as_ref().filter(|target| target.patching == Patching::Always);
        let has_record = target.is_some_and(|target| target.is_annotated || old.has_record());
        let is_patched = has_record && reader.settings()?.may_patch(new.workload.conf_place());
        let is_settled = target.is_some_and(|target| target.basis == Basis::Settled);
        if is_patched {
            carry_over(draft, &mut old, is_settled);
        }
        restarts = restart::is_one(draft, &new.workload, &old, old_json);
        let mut with_values = if draft.has_edits() { draft.sizing()? } else { None };
        let now = with_values.as_mut().unwrap_or(&mut new);
        let is_conf = now.workload.conf_place().is_some();
        // A repaired setting hides those that it beats, as an overhead hides its factor.
        if is_sized_alike(now, &mut before, &old)
            && (!is_conf
                || !draft.is_filled()
                || draft.unfilled_sizing()? == old.unfilled_sizing()?)
        {
            let mut findings =
                findings_on_unchanged(draft, &now.workload, &before.workload, reader)?;
            // The policy may be one that cannot patch, so only a rerun is worth the risk.
            let is_patched =
                is_patched && (!is_conf || draft.has_edits() || reader.settings()?.repair_conf);
            let patched = is_patched.then(|| draft.patched()).flatten();
            if !restarts {
                findings.extend(outdated_record(&old).filter(|_| is_settled));
                return Ok(Comparison::SizedAlike(Outcome {
                    findings,
                    patched,
                    workloads: Vec::new(),
                }));
            }
            let outcome = Outcome { findings, patched, workloads: Vec::new() };
            carried = Some(restart::Carried { outcome, filled: draft.filled.clone() });
        }
    }
    let history = history::of_worker(draft, &mut old, &before.workload)?;
    draft.start_over(own);
    draft.read_against(before.workload.clone(), history);
    let old = before.workload.target.is_some().then_some(old);
    let is_resized = carried.is_none();
    let stored =
        Stored { workload: before.workload, draft: old, restarts, is_resized, keeps_sources };
    Ok(match carried {
        Some(carried) => {
            Comparison::SizedAlike(restart::admit(draft, &new.workload, carried, stored)?)
        }
        None => Comparison::Resized(new.workload.into(), Some(stored.into())),
    })
}

/// A resize of a template is not refused for a fault that it leaves as it was, and that pods run with.
pub(crate) fn spare_old_faults(
    workload: &Workload,
    findings: &mut [RuleResult],
    reader: &ObjectReader,
) -> Result<(), ReadError> {
    let is_template = workload.observed().is_some_and(|pod| pod.context.is_template);
    let old = reader
        .old_object
        .filter(|_| is_template && reader.kind.restarts.is_some() && judge::is_denied(findings));
    let Some(old) = old else { return Ok(()) };
    let old = reader.to_judge(&Object::Json(old), None)?.unwrap_or_default();
    let faults = judge::judge(&old, &[Trigger::Sizes], reader.settings()?);
    judge::spare(findings, |it| {
        !it.rule.denies_replicas && faults.iter().any(|old| old.has_problem_of(it))
    });
    Ok(())
}

/// Whether the object's sizes may differ though it reads as it did.
fn has_new_source(new: &Workload, before: &Workload, old: &Draft) -> bool {
    let is_renewed =
        |workload: &Workload| workload.target.as_ref().is_some_and(|it| it.basis == Basis::NewRun);
    // A new owner or label can name the application of a group that could not be sized before.
    let owner = |workload: &Workload| workload.group().and_then(|group| group.owner.clone());
    let is_adopted = owner(new).is_some_and(|new| Some(new) != owner(before))
        && !old.has_filled(|field| matches!(field, Field::MinResource(_)));
    is_adopted || (is_renewed(new) && !is_renewed(before))
}

fn is_sized_alike(new: &mut SizeFingerprint, before: &mut SizeFingerprint, old: &Draft) -> bool {
    // Naming another Secret changes no size that can be known, unless a filled variable overrides it.
    if new.workload.observed().is_some() && !old.has_filled(|it| matches!(it, Field::Variable(_))) {
        new.workload.notes.hidden.clear();
        before.workload.notes.hidden.clear();
    }
    new == before
}
