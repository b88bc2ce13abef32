//! What an operator tells a queue, where it makes the queue's entries itself.

use super::demand::Demand;
use crate::reading::Fault;

/// The operator's earlier releases leave the object unqueued, so nothing is denied for this count.
#[derive(Clone, Debug)]
pub(crate) struct OperatorCount {
    /// Names the releases that queue it, in a message.
    pub counter: &'static str,
    /// The error says why they refuse the object instead.
    pub demand: Result<Demand, Fault>,
}
