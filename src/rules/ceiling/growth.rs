//! Whether a repair that makes a job larger keeps it within its ceilings and its group.

use super::{RULE, most_executors};
use crate::model::{Change, ConfPlace, Pod, Stage, Workload};
use crate::rules::support::reservation;
use crate::settings::{Action, Settings};

/// The job once a planned pod has taken these larger amounts, and any cap has made room for them.
/// `None` where it would outgrow what has counted it.
pub(crate) fn grown(
    workload: &Workload,
    pod: &Pod,
    changes: &[Change],
    settings: &Settings,
) -> Option<Workload> {
    // Nothing has counted an application yet. A template file may name a queue or a task group.
    let place = workload.conf_place()?;
    if let ConfPlace::Properties { is_submitted: true, has_unseen_group, .. } = place
        && (*has_unseen_group || pod.context.counted_by.is_some() || pod.has_template_file())
    {
        return None;
    }
    let mut grown = workload.clone();
    changes.iter().for_each(|change| grown.apply_planned_fix(pod.role, change));
    let is_capped = RULE.action(settings) == Action::Fix;
    if let Some(most) = is_capped.then(|| most_executors(&grown, settings)).flatten() {
        grown.cap(most);
    }
    let stage = workload.queueing.as_ref().map(|it| &it.stage);
    let is_unsubmitted = matches!(place, ConfPlace::Properties { is_submitted: false, .. });
    let Some(Stage::Submitted(group)) = stage.filter(|_| !is_unsubmitted) else {
        return Some(grown);
    };
    let (group, needed) = group.as_ref().zip(reservation::needed(&grown, settings))?;
    (group.is_readable && group.minimums.resources.covers(&needed.resources)).then_some(grown)
}

pub(crate) fn breaks_a_ceiling(workload: &Workload, settings: &Settings) -> bool {
    matches!(RULE.action(settings), Action::Fix | Action::Deny)
        && !RULE.findings(workload, settings).is_empty()
}
