//! Volcano's and coscheduling's PodGroups.

use super::draft::Draft;
use super::judge::{Disposition, fix_and_judge};
use super::patch::Patch;
use super::{LazyContext, Verdict};
use crate::finding::Field;
use crate::rules::plan;
use crate::settings::Settings;
use crate::spark::group::{Scheduler, Sizing};
use crate::spark::subject::Subject;
use crate::workload::application::pod_group::{Backing, Claim, PodGroup};

pub fn review<'a>(
    scheduler: Scheduler,
    new: PodGroup,
    old: Option<PodGroup>,
    context: LazyContext<'_, 'a, '_>,
) -> Result<Verdict<'a>, String> {
    let is_deleted = old.is_some() && new.metadata.deletion_timestamp.is_some();
    let Some(claim) = Claim::of(&new.metadata).filter(|_| !is_deleted) else {
        return Ok(Verdict::default());
    };
    let context = context()?;
    let settings = &context.settings;
    let has_started =
        old.as_ref().is_some_and(|old| old.has_left_pending() || new.has_left_pending());
    let started_with =
        old.as_ref().filter(|_| has_started).map(|old| old.group(Sizing::Absent).0.minimums);

    let mut draft = Draft::new(new);
    let mut old = old.map(Draft::new);
    // A new owner or label can name the application of a group that could not be sized before.
    let has_same_source = old.as_ref().is_some_and(|old| {
        let was_sized =
            old.filled.0.iter().any(|entry| matches!(entry.field, Field::MinResource(_)));
        was_sized
            || !matches!(claim, Claim::OwnedBy(..))
            || Claim::of(&old.object.metadata).as_ref() == Some(&claim)
    });
    old.take_if(|_| !has_same_source);
    let sizing = |group: &PodGroup| declared_sizing(group, scheduler, settings);
    if old.as_ref().is_some_and(|old| sizing(&old.object) == sizing(&draft.object)) {
        return Ok(Verdict::default());
    }

    let own = if settings.mutate { draft.unfill().0 } else { Vec::new() };
    if let Some(old) = old.as_mut().filter(|old| settings.mutate && !old.filled.0.is_empty()) {
        // Spark applies its template a second time, which reverts what was raised.
        let old_values = old.unfill().0;
        if sizing(&old.object) == sizing(&draft.object) {
            draft.refill(old_values);
            return Ok(Verdict {
                patched: Patch::of(&draft).apply(context.payload),
                ..Verdict::default()
            });
        }
    }

    let Some(backing) = Backing::read(&draft.object.metadata, &claim, settings, &context.cluster)
    else {
        return Ok(Verdict::default());
    };
    let read =
        |draft: &Draft<PodGroup>| draft.object.subject(scheduler, &backing, started_with.as_ref());
    // A reservation that cannot be derived again is kept, and so is one that is in use.
    if has_started || plan::reservation(&read(&draft), settings).is_none() {
        draft.refill(own);
    }
    let (subject, mut findings) = fix_and_judge(&mut draft, &read, settings);
    for judged in findings
        .iter_mut()
        .filter(|judged| has_started && judged.disposition == Disposition::Denied)
    {
        judged.disposition = Disposition::Warned;
    }
    let mut verdict = Verdict { subjects: vec![subject], findings, patched: None };
    if settings.mutate && !verdict.is_denied() {
        verdict.patched = Patch::of(&draft).apply(context.payload);
    }
    Ok(verdict)
}

/// Equal for two versions of a group that are sized alike, as far as the group itself says.
fn declared_sizing(group: &PodGroup, scheduler: Scheduler, settings: &Settings) -> Subject {
    group.subject(scheduler, &Backing::declared(&group.metadata, settings), None)
}
