//! What several rules ask of a pod.

use crate::sizing::kubernetes::embedded::Place;
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::case::{Case, WorkerHistory};
use crate::sizing::model::field::{Change, Field};
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::reading::{Fault, Setting};
use crate::sizing::settings::Settings;
use crate::sizing::spark::process::Process;
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::spark::role::Role;
use crate::sizing::spark::startup::SMALLEST_HEAP;
use crate::sizing::text;
use crate::sizing::units::{Mebibytes, Quantity};

pub(crate) fn worker(case: &Case) -> Option<&Pod> {
    case.observed().filter(|pod| pod.role == Role::Worker)
}

/// The memory that the container needs, unless that is unknown or too large to write.
pub(crate) fn need(pod: &Pod, settings: &Settings) -> Option<Mebibytes> {
    need_in(pod, pod.context.is_non_jvm, settings)
}

/// As `need`, taking this for the language.
pub(crate) fn need_in(
    pod: &Pod,
    is_non_jvm: Option<bool>,
    settings: &Settings,
) -> Option<Mebibytes> {
    pod.need(settings.headroom_for(is_non_jvm), settings.executor_memory)
        .filter(|need| !Quantity::from(*need).is_too_large())
}

/// What a worker may be sized from: the limit, else the request, but never the policy's own value.
pub(crate) fn capacity(pod: &Pod, dimension: Dimension) -> Option<(&'static str, &str, Quantity)> {
    let amounts = pod.amounts(dimension);
    let request = amounts
        .request
        .as_ref()
        .filter(|request| !request.is_filled && request.value > Quantity::ZERO);
    // A limit under the request is about to be raised to it, or denied.
    let limit = amounts
        .enforced_limit()
        .filter(|limit| !limit.is_filled && limit.value >= amounts.requested_value());
    let (side, amount) =
        limit.map(|limit| ("limit", limit)).or(request.map(|request| ("request", request)))?;
    Some((side, &amount.text, amount.value))
}

/// The policy wrote the least pool that can run anything, so nobody is to blame for its size.
pub(crate) fn is_pool_at_floor(pod: &Pod, settings: &Settings) -> bool {
    let floor = pod.process.executor_size(settings.executor_memory);
    pod.role == Role::Worker
        && pod.context.is_pool_filled
        && pod.process.memory.value().is_some_and(|pool| pool <= floor)
}

/// The policy chose the pool, as the least that runs anything or as what the worker had.
pub(crate) fn is_pool_blameless(pod: &Pod, case: &Case, settings: &Settings) -> bool {
    let had = case.worker_history.map(|history| history.least_pool);
    is_pool_at_floor(pod, settings)
        || (pod.context.is_pool_filled && pod.process.memory.value() <= had)
}

/// Whether a worker may have run with all that Spark saw of this, which no fix is to take away.
pub(crate) fn keeps_sparks_own(case: &Case, dimension: Dimension) -> bool {
    let is_unedited = |history: WorkerHistory| !history.may_derive.of(dimension);
    worker(case).is_some_and(|pod| pod.process.is_unset(dimension))
        && (case.is_replica() || case.worker_history.is_some_and(is_unedited))
}

/// For such a worker.
pub(crate) fn left_as_it_ran(problem: String, changes: &[Change]) -> Finding {
    let advice = format!("Jobs may rely on that, so it stays. Else set {}.", Change::list(changes));
    Finding::advising(problem, advice)
}

/// Advice to lower the container's heap or pool until its need is within `limit`.
pub(crate) fn shrinking(pod: &Pod, limit: Quantity, settings: &Settings) -> String {
    let limit = limit.floor_mebibytes();
    let headroom = settings.headroom_for(pod.context.is_non_jvm);
    let fits = |size| {
        let process =
            Process { memory: pod.process.memory.stated()?.with(size), ..pod.process.clone() };
        Some(process.need(pod.role, &pod.scratch, headroom, settings.executor_memory)? <= limit)
    };
    let largest = Mebibytes::largest(LARGEST_INT, |size| fits(size) == Some(true));
    match pod.process.memory.stated().map(|size| text::name(&size.setting.name)) {
        Some(name) if largest >= SMALLEST_HEAP => {
            format!("Lower {name} to {}.", largest.spark_spelling())
        }
        Some(name) if pod.role == Role::Worker && !pod.context.is_pool_filled => {
            format!("Remove {name} to have it derived.")
        }
        _ => "Have the namespace's bounds raised.".to_owned(),
    }
}

/// A finding that holds only if the job runs in client mode is never a fix or a denial.
pub(crate) fn as_guess(finding: Finding) -> Finding {
    let problem = format!("if it runs in client mode, {}", finding.problem);
    let finding = Finding { problem, foreseen: None, ..finding }.advisory_if(true);
    match finding.changes() {
        [] => finding,
        _ => finding.with_advice("Say which mode with --deploy-mode.".to_owned()),
    }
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

/// Whether requesting this much would take the pod over `ceilings.pod`.
pub(crate) fn breaks_ceiling(
    pod: &Pod,
    dimension: Dimension,
    request: Quantity,
    settings: &Settings,
) -> bool {
    let total = || pod.rest.total(request, request).get(dimension.key());
    settings.pod_ceiling.of(dimension).is_some_and(|ceiling| total() > ceiling)
}

/// Whether a replica would start in spite of this setting, which Spark never sees.
pub(crate) fn is_only_declared(case: &Case, setting: &Setting) -> bool {
    case.is_replica() && setting.source.is_annotation()
}

/// Whether this is a resize that leaves the fault no worse than the pod has been running with.
pub(crate) fn is_no_worse(case: &Case, than: impl Fn(&Pod) -> bool) -> bool {
    case.resized_from.as_deref().is_some_and(than)
}

/// One that is not certain is never a denial.
pub(crate) fn of_fault(fault: &Fault) -> Finding {
    Finding::advising(fault.problem.clone(), &fault.advice).advisory_if(!fault.is_certain)
}
