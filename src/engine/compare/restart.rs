//! An update that edits no size, but replaces the pods or reruns the job.
//!
//! It costs nothing more to get right, so what was filled is derived again under the present settings.

use super::kept::Unfilled;
use super::stored::Stored;
use super::unfill;
use crate::engine::draft::Draft;
use crate::engine::fix::{self, fitting};
use crate::engine::judge::{self, RuleResult};
use crate::engine::outcome::Outcome;
use crate::model::{Change, Count, Filled, Lifecycle, Workload};
use crate::rules::support::{Rule, Trigger};
use crate::settings::Settings;
use crate::workload::ReadError;

/// The answer with the old object's values carried over, and those values.
pub(crate) struct Carried<'a> {
    pub outcome: Outcome<'a>,
    pub filled: Filled,
}

/// `draft` has the old object's values. A schedule has no pods to disturb.
pub(crate) fn is_one(draft: &mut Draft, workload: &Workload, old: &Draft, old_json: &str) -> bool {
    let (reader, drops_values) = (draft.reader, draft.has_edits());
    let restarts = reader.kind.restarts.is_some_and(|restarts| {
        draft.json().is_some_and(|json| restarts(&json, old_json, drops_values))
    });
    (restarts || (workload.leaves_repairs_to_runs() && old.has_record()))
        && reader.context.are_settings_sure()
}

/// `draft` is as the request has it, and `workload` how that reads without look-ups.
pub(crate) fn admit<'a>(
    draft: &mut Draft<'a, '_>,
    workload: &Workload,
    Carried { mut outcome, filled }: Carried<'a>,
    mut stored: Stored,
) -> Result<Outcome<'a>, ReadError> {
    let (reader, is_for_runs) = (draft.reader, workload.leaves_repairs_to_runs());
    let settings = reader.settings()?;
    let may_patch = settings.may_fill(workload.conf_place());
    let has_record = draft.has_record() || stored.draft.as_ref().is_some_and(Draft::has_record);
    if !may_patch {
        outcome.patched = None;
    } else if has_record {
        let was_outdated = stored.draft.as_ref().is_some_and(|old| !old.lost.is_empty());
        let Unfilled { workload, followed, .. } = unfill::unfill(draft, Some(&mut stored), reader)?;
        let is_followed =
            |_: &Rule, change: &Change| !is_for_runs && followed.contains(&change.field);
        let fixed = fix::write_fixes(draft, workload.unwrap_or_default(), &is_followed, settings)?;
        if was_outdated || !draft.filled.has_values_of(&filled) {
            outcome.patched = draft.patched();
            judge::merge(&mut outcome.findings, fixed.unmade);
            judge::merge(&mut outcome.findings, fixed.made);
        }
    }
    if !is_for_runs && !reader.kind.defers_edits {
        let mut findings = draft.on_trial(|draft| on_its_pods(draft, settings))?;
        findings.retain(RuleResult::is_denial);
        judge::merge(&mut outcome.findings, findings);
    }
    outcome.patched =
        outcome.patched.filter(|_| !settings.enforce || !judge::is_denied(&outcome.findings));
    Ok(outcome)
}

/// The findings at the later stages, each of which makes its own fixes.
fn on_its_pods(draft: &mut Draft, settings: &Settings) -> Result<Vec<RuleResult>, ReadError> {
    let mut workload = draft.read()?.unwrap_or_default();
    if workload.conf_place().is_some() {
        // A driver's ConfigMap is repaired by the mutating policy, whichever this one is.
        let mut later = settings.clone();
        later.mutate |= settings.repair_conf;
        return Ok(fix::fix_and_judge(draft, workload, &[Trigger::Sizes], &later)?.1);
    }
    if settings.mutate {
        workload = fix::write_fixes(draft, workload, &|_, _| true, settings)?.as_planned.workload;
    }
    let template = workload.clone();
    workload.lifecycle = Lifecycle::Replica;
    workload
        .sets
        .iter_mut()
        .filter(|set| !set.pod.is_planned())
        .for_each(|set| set.count = Count::One);
    let mut findings = judge::judge(&workload, &[Trigger::Sizes], settings);
    for denial in findings.iter_mut().filter(|judged| judged.is_denial()) {
        fitting::advice::advise(draft, &template, &mut denial.finding)?;
    }
    Ok(findings)
}
