//! How much of a job its queue is to hold.

use crate::model::{Queueing, Total, Workload};
use crate::settings::{Reserve, Settings};
use crate::spark::{Allocation, Role};

/// Whether a dynamic application here has room held for its maximum.
pub(crate) fn reserves_maximum(queueing: &Queueing, settings: &Settings) -> bool {
    let is_annotated = queueing.is_annotated == Some(true);
    queueing.can_reserve
        && queueing.scheduler.is_none_or(|scheduler| scheduler.holds_room())
        && match settings.dynamic_allocation.reserve {
            Reserve::Annotated => is_annotated,
            Reserve::Max => is_annotated || queueing.scheduler.is_some(),
            Reserve::Initial => false,
        }
}

/// What the job's PodGroup must hold.
pub(crate) fn needed(workload: &Workload, settings: &Settings) -> Option<Total> {
    needed_under(workload, workload.queueing.as_ref(), settings)
}

pub(crate) fn needed_under(
    workload: &Workload,
    queueing: Option<&Queueing>,
    settings: &Settings,
) -> Option<Total> {
    let is_reserving = queueing.is_some_and(|queueing| reserves_maximum(queueing, settings));
    let count = |allocation: &Allocation| {
        allocation.most().filter(|_| is_reserving).map_or(allocation.starting(), |most| most.value)
    };
    workload.total(&|role| queueing.is_none_or(|queueing| queueing.includes(role)), &count)
}

/// The queueing of a job whose executors are both dynamic and part of it.
pub(crate) fn dynamic_queueing(workload: &Workload) -> Option<(&Queueing, &Allocation)> {
    let queueing =
        workload.queueing.as_ref().filter(|queueing| queueing.includes(Role::Executor))?;
    Some((queueing, workload.allocation().filter(|allocation| allocation.is_dynamic())?))
}

/// Whether the reservation is for a streaming job's maximum. A job has one only if it starts a
/// StreamingContext, so a shortfall there never denies.
pub(crate) fn rests_on_streaming(workload: &Workload, settings: &Settings) -> bool {
    workload.is_streaming()
        && workload.queueing.as_ref().is_some_and(|it| reserves_maximum(it, settings))
}
