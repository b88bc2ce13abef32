//! Findings and changes that several rules make alike.

use crate::kubernetes::{Dimension, Place};
use crate::model::{Change, Field, Finding, Pod, Workload};
use crate::reading::{ConfValue, Fault};
use crate::spark::Guess;
use crate::units::Quantity;

/// A finding that rests on a guess is never a fix or a denial.
pub(crate) fn as_guess(finding: Finding, guess: Guess) -> Finding {
    let condition = match guess {
        Guess::ClientMode => "runs in client mode".to_owned(),
        Guess::Variable(name) => format!("starts Spark with {name}"),
    };
    let problem = format!("if it {condition}, {}", finding.problem);
    let finding = Finding { problem, planned_fix: None, ..finding }.advisory_if(true);
    let advice = match (finding.changes(), guess) {
        ([], _) => return finding,
        (_, Guess::ClientMode) => "Say which mode with --deploy-mode.".to_owned(),
        (changes, Guess::Variable(_)) => format!("Set {}.", Change::list(changes)),
    };
    finding.with_advice(advice)
}

pub(crate) fn change(field: Field, amount: Quantity) -> Change {
    let value = match &field {
        Field::Variable(Dimension::Memory) => amount.floor_mebibytes().spark_spelling(),
        Field::Variable(dimension) | Field::Request(dimension) | Field::Limit(dimension) => {
            dimension.spell(amount)
        }
        Field::MinResource(name) => amount.spelled(name),
        Field::TaskGroup(Place { key: Some(name), .. }) => amount.spelled(name),
        _ => amount.floor_units().to_string(),
    };
    Change { field, value }
}

/// A fix that raises a request, unless a scheduler has already counted the old one.
pub(crate) fn raising_requests(pod: &Pod, problem: String, changes: Vec<Change>) -> Finding {
    let Some(scheduler) = pod.context.counted_by else {
        return Finding::changing(problem, changes);
    };
    let (scheduler, changes) = (scheduler.name, Change::list(&changes));
    let advice = match (pod.context.is_frozen, pod.context.is_template) {
        (true, _) => format!(
            "{scheduler} counts {} for good. To get {changes}, delete the StatefulSet and apply it again.",
            pod.total()
        ),
        (false, true) => {
            format!("{scheduler} has already counted its owner, so set {changes} there.")
        }
        (false, false) => {
            format!("{scheduler} has already counted this pod, so set {changes} yourself.")
        }
    };
    Finding::advising(problem, advice)
}

/// Whether a replica would start in spite of this setting, which Spark never sees.
pub(crate) fn is_only_declared(workload: &Workload, setting: &ConfValue) -> bool {
    workload.is_replica() && setting.source.is_annotation()
}

/// Whether this is a resize that leaves the fault no worse than the pod has been running with.
pub(crate) fn is_no_worse(workload: &Workload, than: impl Fn(&Pod) -> bool) -> bool {
    workload.update.resized_from.as_deref().is_some_and(than)
}

/// One that is not certain is never a denial.
pub(crate) fn of_fault(fault: &Fault) -> Finding {
    Finding::advising(fault.problem.clone(), &fault.advice).advisory_if(!fault.is_certain)
}
