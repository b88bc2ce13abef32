//! The queue that an object or a pod is in.

use super::gang::Gang;
use super::scheduler::Scheduler;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueName {
    pub scheduler: &'static Scheduler,
    pub name: String,
    /// The job's group has yet to be stored, so the scheduler's own webhook may still move it.
    pub may_move: bool,
}

/// A pod's own place in a queue.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueMembership {
    pub queue: QueueName,
    pub gang: Option<Gang>,
}
