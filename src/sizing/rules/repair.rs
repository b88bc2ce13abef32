//! The fixes that write a Spark setting, and when they are safe.

use super::{ceiling, reservation};
use crate::sizing::model::case::Case;
use crate::sizing::model::field::{Change, Field};
use crate::sizing::model::finding::{Finding, Severity};
use crate::sizing::model::pod::Pod;
use crate::sizing::model::queueing::Stage;
use crate::sizing::model::repair::{ConfPlace, Knob};
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::spark::role::Role;

/// The change, where the settings allow repairs and this object can take it.
pub(crate) fn change(
    case: &Case,
    knob: Knob,
    value: String,
    settings: &Settings,
) -> Option<Change> {
    let place = case.conf_place().filter(|_| settings.repairs())?;
    Some(Change { field: place.field(knob)?, value })
}

/// Whether a dynamic job can live with this maximum: it is lower, and the job's start fits in it.
pub(crate) fn is_possible_maximum(case: &Case, most: u64) -> bool {
    let fewest = case.job.map_or(0, |job| job.minimum);
    case.allocation().filter(|it| it.is_dynamic()).is_some_and(|allocation: &Allocation| {
        (allocation.starting().max(fewest)..LARGEST_INT).contains(&most)
            && allocation.most().is_none_or(|before| most < before.value)
    })
}

/// Gives a finding the remedy of lowering the job's maximum, which stays a denial where no repair
/// can make it.
pub(crate) fn lowering_maximum(
    finding: Finding,
    case: &Case,
    most: u64,
    settings: &Settings,
) -> Option<Finding> {
    let knob = Knob::maximum_of(case.job?.allocation_keys);
    let finding = finding.with_severity(Severity::Unworkable);
    if let Some(change) = change(case, knob, most.to_string(), settings) {
        return Some(finding.with_changes(vec![change]));
    }
    let place = case.conf_place();
    let field = place.and_then(|place| place.field(knob)).unwrap_or(Field::Setting(knob));
    let changes = vec![Change { field, value: most.to_string() }];
    let finding = finding.with_advice(format!("Set {}.", Change::list(&changes)));
    // A group comes before its driver's ConfigMap, and a client-mode driver has none.
    let has_config_map_to_come = settings.repair_conf
        && (case.group().is_some() || case.gang.is_some())
        && case.planned().any(|pod| pod.role == Role::Driver);
    Some(if has_config_map_to_come { finding.foreseeing(Role::Executor, changes) } else { finding })
}

/// The job once a planned pod has taken these larger amounts, and any cap has made room for them.
/// `None` where it would outgrow what has counted it.
pub(crate) fn grown(
    case: &Case,
    pod: &Pod,
    changes: &[Change],
    settings: &Settings,
) -> Option<Case> {
    // Nothing has counted an application yet. A template file may name a queue or a task group.
    let place = case.conf_place()?;
    if let ConfPlace::Properties { is_submitted: true, has_unseen_group, .. } = place
        && (*has_unseen_group || pod.context.counted_by.is_some() || pod.has_template_file())
    {
        return None;
    }
    let mut grown = case.clone();
    changes.iter().for_each(|change| grown.foresee(pod.role, change));
    let is_capped = ceiling::RULE.action(settings) == Action::Fix;
    if let Some(most) = is_capped.then(|| ceiling::most_executors(&grown, settings)).flatten() {
        grown.cap(most);
    }
    let stage = case.queueing.as_ref().map(|it| &it.stage);
    let is_unsubmitted = matches!(place, ConfPlace::Properties { is_submitted: false, .. });
    let Some(Stage::Submitted(group)) = stage.filter(|_| !is_unsubmitted) else {
        return Some(grown);
    };
    let (group, needed) = group.as_ref().zip(reservation::needed(&grown, settings))?;
    (group.is_readable && group.minimums.resources.covers(&needed.resources)).then_some(grown)
}

pub(crate) fn breaks_a_ceiling(case: &Case, settings: &Settings) -> bool {
    matches!(ceiling::RULE.action(settings), Action::Fix | Action::Deny)
        && !ceiling::RULE.findings(case, settings).is_empty()
}
