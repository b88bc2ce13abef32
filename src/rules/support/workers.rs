//! What the rules on a standalone worker share.

use crate::kubernetes::Dimension;
use crate::model::{Change, Finding, Pod, WorkerHistory, Workload};
use crate::settings::Settings;
use crate::spark::Role;
use crate::units::Quantity;

pub(crate) fn worker(workload: &Workload) -> Option<&Pod> {
    workload.observed().filter(|pod| pod.role == Role::Worker)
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
    let floor = pod.process.executor_size(settings.executor_memory());
    pod.role == Role::Worker
        && pod.context.is_pool_filled
        && pod.process.memory.value().is_some_and(|pool| pool <= floor)
}

/// The policy chose the pool, as the least that runs anything or as what the worker had.
pub(crate) fn is_pool_blameless(pod: &Pod, workload: &Workload, settings: &Settings) -> bool {
    let had = workload.update.worker_history.map(|history| history.least_pool);
    is_pool_at_floor(pod, settings)
        || (pod.context.is_pool_filled && pod.process.memory.value() <= had)
}

/// Whether a worker may have run with all that Spark saw of this, which no fix is to take away.
pub(crate) fn keeps_sparks_own(workload: &Workload, dimension: Dimension) -> bool {
    let is_unedited = |history: WorkerHistory| !history.may_derive.of(dimension);
    worker(workload).is_some_and(|pod| pod.process.is_unset(dimension))
        && (workload.is_replica() || workload.update.worker_history.is_some_and(is_unedited))
}

/// For such a worker.
pub(crate) fn left_as_it_ran(problem: String, changes: &[Change]) -> Finding {
    let advice = format!("Jobs may rely on that, so it stays. Else set {}.", Change::list(changes));
    Finding::advising(problem, advice)
}
