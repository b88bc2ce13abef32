//! How much of a job its queue is to hold.

use crate::sizing::model::case::Case;
use crate::sizing::model::queueing::Queueing;
use crate::sizing::model::total::Total;
use crate::sizing::settings::{Reserve, Settings};
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::spark::role::Role;

/// Whether a dynamic application here has room held for its maximum.
pub(crate) fn reserves_maximum(queueing: &Queueing, settings: &Settings) -> bool {
    let is_annotated = queueing.is_annotated == Some(true);
    queueing.can_reserve
        && queueing.scheduler.is_none_or(|scheduler| scheduler.holds_room())
        && match settings.reserve {
            Reserve::Annotated => is_annotated,
            Reserve::Max => is_annotated || queueing.scheduler.is_some(),
            Reserve::Initial => false,
        }
}

/// What the job's PodGroup must hold.
pub(crate) fn needed(case: &Case, settings: &Settings) -> Option<Total> {
    needed_under(case, case.queueing.as_ref(), settings)
}

pub(crate) fn needed_under(
    case: &Case,
    queueing: Option<&Queueing>,
    settings: &Settings,
) -> Option<Total> {
    let is_reserving = queueing.is_some_and(|queueing| reserves_maximum(queueing, settings));
    let count = |allocation: &Allocation| {
        allocation.most().filter(|_| is_reserving).map_or(allocation.starting(), |most| most.value)
    };
    case.total(&|role| queueing.is_none_or(|queueing| queueing.includes(role)), &count)
}

/// The queueing of a job whose executors are both dynamic and part of it.
pub(crate) fn dynamic_queueing(case: &Case) -> Option<(&Queueing, &Allocation)> {
    let queueing = case.queueing.as_ref().filter(|queueing| queueing.includes(Role::Executor))?;
    Some((queueing, case.allocation().filter(|allocation| allocation.is_dynamic())?))
}

/// Whether the reservation is for a streaming job's maximum. A job has one only if it starts a
/// StreamingContext, so a shortfall there never denies.
pub(crate) fn rests_on_streaming(case: &Case, settings: &Settings) -> bool {
    case.is_streaming() && case.queueing.as_ref().is_some_and(|it| reserves_maximum(it, settings))
}
