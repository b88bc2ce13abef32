//! What the rules judge: a [`case::Case`] of pod sets and the queue that holds them, and what the
//! rules find in one.

pub(crate) mod annotations;
pub(crate) mod capacity;
pub(crate) mod case;
pub(crate) mod charge;
pub(crate) mod demand;
pub(crate) mod field;
pub(crate) mod filled;
pub(crate) mod finding;
pub(crate) mod pod;
pub(crate) mod queueing;
pub(crate) mod repair;
pub(crate) mod scheduler;
pub(crate) mod site;
pub(crate) mod task_groups;
pub(crate) mod total;
