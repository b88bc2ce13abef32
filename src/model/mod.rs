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
pub(crate) mod job_name;
pub(crate) mod likeness;
pub(crate) mod membership;
pub(crate) mod operator_count;
pub(crate) mod pod;
pub(crate) mod queueing;
pub(crate) mod scheduler;
pub(crate) mod siblings;
pub(crate) mod target;
pub(crate) mod task_groups;
pub(crate) mod total;
pub(crate) mod typed_count;
pub(crate) mod workload;

pub(crate) use capacity::{Allowed, Capacity, FailedLookup, LimitRange, QueueBound, Quota, Scope};
pub(crate) use charge::{Charge, CountedFrom};
pub(crate) use conf_key::ConfKey;
pub(crate) use conf_place::ConfPlace;
pub(crate) use demand::Demand;
pub(crate) use field::{Change, Field};
pub(crate) use filled::{Entry, Filled};
pub(crate) use finding::{Finding, Remedy, Severity};
pub(crate) use gang::Gang;
pub(crate) use job_name::JobName;
pub(crate) use membership::{QueueMembership, QueueName};
pub(crate) use operator_count::OperatorCount;
pub(crate) use pod::{Amount, Plan, Pod, PodContext, RequestAndLimit};
pub(crate) use queueing::{Group, GroupSizeSource, Minimums, Queueing, Stage};
pub(crate) use scheduler::{GroupApi, Mark, PodMarks, Queue, Scheduler};
pub(crate) use siblings::{Hold, Overgrown};
pub(crate) use target::{Basis, OrphanedValues, PatchTarget, Patching};
pub(crate) use task_groups::{TaskGroup, TaskGroups, Whereabouts};
pub(crate) use total::Total;
pub(crate) use typed_count::{TypedCount, TypedPod};
pub(crate) use workload::{
    Count, Job, Lifecycle, LikelyWorker, PodSet, Remarks, Told, Update, WorkerHistory, Workload,
};
