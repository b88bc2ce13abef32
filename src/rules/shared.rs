//! What several rules ask of a pod.

use crate::finding::{Change, Field, Finding};
use crate::settings::Settings;
use crate::spark::pod::SparkPod;
use crate::spark::resources::Dimension;
use crate::spark::role::Role;
use crate::spark::subject::Subject;
use crate::units::{Mebibytes, Quantity};

/// Spark's memory manager refuses a smaller heap.
pub const SMALLEST_HEAP: Mebibytes = Mebibytes(450);

pub fn worker(subject: &Subject) -> Option<&SparkPod> {
    subject.pod.as_ref().filter(|pod| pod.role == Role::Worker)
}

/// The memory that the container needs, unless that is unknown or too large to write.
pub fn need(pod: &SparkPod, settings: &Settings) -> Option<Mebibytes> {
    pod.need(settings.headroom, settings.executor_memory)
        .filter(|need| !Quantity::from(*need).is_too_large())
}

/// What a worker may be sized from: the limit, else the request, but never the policy's own value.
pub fn capacity(pod: &SparkPod, dimension: Dimension) -> Option<(&'static str, &str, Quantity)> {
    let books = pod.books(dimension);
    let request = books
        .request
        .as_ref()
        .filter(|request| !request.is_filled && request.value > Quantity::ZERO);
    // A limit under the request is about to be raised to it, or denied.
    let limit = books
        .enforced_limit()
        .filter(|limit| !limit.is_filled && limit.value >= books.requested_value());
    let (side, amount) =
        limit.map(|limit| ("limit", limit)).or(request.map(|request| ("request", request)))?;
    Some((side, &amount.text, amount.value))
}

/// The policy wrote the least pool that can run anything, so nobody is to blame for its size.
pub fn is_pool_at_floor(pod: &SparkPod, settings: &Settings) -> bool {
    let floor = pod.executor_memory(settings.executor_memory);
    pod.role == Role::Worker
        && pod.circumstances.is_pool_filled
        && pod.process.memory.value().is_some_and(|pool| pool <= floor)
}

pub fn change(field: Field, amount: Quantity) -> Change {
    let value = match &field {
        Field::Variable(Dimension::Memory) => amount.floor_mebibytes().spark_spelling(),
        Field::Variable(dimension) | Field::Request(dimension) | Field::Limit(dimension) => {
            dimension.spell(amount)
        }
        Field::MinResource(name) => amount.spelled(name),
        Field::MinMember => amount.floor_units().to_string(),
    };
    Change { field, value }
}

/// A fix that raises a request, unless a scheduler has already counted the old one.
pub fn raising_requests(pod: &SparkPod, problem: String, changes: Vec<Change>) -> Finding {
    match pod.circumstances.counted_by {
        Some(scheduler) => {
            let advice = format!(
                "{scheduler} has already counted this pod, so set {} yourself.",
                Change::list(&changes)
            );
            Finding::advising(problem, advice)
        }
        None => Finding::changing(problem, changes),
    }
}
