//! What the rules judge, as data: a [`workload::Workload`] of pod sets and the queue that holds them,
//! and what the rules find in one.

pub(crate) mod annotations;
pub(crate) mod capacity;
pub(crate) mod charge;
pub(crate) mod conf_key;
pub(crate) mod conf_place;
pub(crate) mod demand;
pub(crate) mod field;
pub(crate) mod filled;
pub(crate) mod finding;
pub(crate) mod gang;
pub(crate) mod likeness;
pub(crate) mod membership;
pub(crate) mod pod;
pub(crate) mod queueing;
pub(crate) mod scheduler;
pub(crate) mod target;
pub(crate) mod task_groups;
pub(crate) mod total;
pub(crate) mod typed_count;
pub(crate) mod workload;
