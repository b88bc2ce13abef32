//! The queue that an object or a pod is in.

use super::gang::Gang;
use super::scheduler::Scheduler;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueName {
    pub scheduler: &'static Scheduler,
    pub name: String,
}

/// A pod's own place in a queue.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueMembership {
    pub queue: QueueName,
    pub gang: Option<Gang>,
}
