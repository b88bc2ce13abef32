//! The fixes that write a Spark setting, and when they are safe.

use crate::model::{Change, ConfKey, Field, Finding, Severity, Workload};
use crate::settings::Settings;
use crate::spark::reader::LARGEST_INT;
use crate::spark::{Allocation, Role};

/// The change, where the settings allow repairs and this object can take it.
pub(crate) fn change(
    workload: &Workload,
    conf_key: ConfKey,
    value: String,
    settings: &Settings,
) -> Option<Change> {
    let place = workload.conf_place().filter(|_| settings.repairs())?;
    Some(Change { field: place.field(conf_key)?, value })
}

/// Whether a dynamic job can live with this maximum: it is lower, and the job's start fits in it.
pub(crate) fn is_possible_maximum(workload: &Workload, most: u64) -> bool {
    let fewest = workload.job.map_or(0, |job| job.minimum);
    workload.allocation().filter(|it| it.is_dynamic()).is_some_and(|allocation: &Allocation| {
        (allocation.starting().max(fewest)..LARGEST_INT).contains(&most)
            && allocation.most().is_none_or(|before| most < before.value)
    })
}

/// Gives a finding the remedy of lowering the job's maximum, which stays a denial where no repair
/// can make it.
pub(crate) fn lowering_maximum(
    finding: Finding,
    workload: &Workload,
    most: u64,
    settings: &Settings,
) -> Option<Finding> {
    let conf_key = ConfKey::maximum_of(workload.job?.allocation_keys);
    let finding = finding.with_severity(Severity::Unworkable);
    if let Some(change) = change(workload, conf_key, most.to_string(), settings) {
        return Some(finding.with_changes(vec![change]));
    }
    let place = workload.conf_place();
    let field = place.and_then(|place| place.field(conf_key)).unwrap_or(Field::Conf(conf_key));
    let changes = vec![Change { field, value: most.to_string() }];
    let finding = finding.with_advice(format!("Set {}.", Change::list(&changes)));
    let is_submitted_by_a_job = workload.is_preview && place.is_none();
    // A group comes before its driver's ConfigMap, and a client-mode driver has none.
    let has_config_map_to_come = settings.repair_conf
        && (workload.group().is_some() || workload.told.gang.is_some() || is_submitted_by_a_job)
        && workload.planned().any(|pod| pod.role == Role::Driver);
    Some(if has_config_map_to_come { finding.planning(Role::Executor, changes) } else { finding })
}
