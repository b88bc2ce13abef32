//! `executor-bounds`: dynamic allocation would start above its maximum, so the driver dies.

use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::allocation::Allocation;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    // Spark raises the initial number to the minimum, so only the maximum can be out of order.
    let Allocation::Dynamic { initial, maximum: Some(maximum) } =
        subject.application.as_ref()?.allocation.as_ref()?
    else {
        return None;
    };
    let finding = if initial.value > maximum.value {
        let problem =
            format!("{initial} starts more executors than {maximum} allows, so the driver exits");
        Finding::advising(problem, "Lower the one or raise the other.")
    } else if maximum.value == 0 {
        Finding::advising(format!("{maximum} allows no executor, so the driver exits"), "Raise it.")
    } else {
        return None;
    };
    Some(vec![finding.comparing(&maximum.value, &initial.value.max(1))])
}
