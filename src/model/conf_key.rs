//! The Spark settings that a repair may write.

use crate::spark::allocation::{CORE, INSTANCES, STREAMING};
use crate::spark::{Keys, Role};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConfKey {
    Maximum,
    StreamingMaximum,
    Overhead(Role),
    CpuLimit(Role),
    CpuRequest(Role),
    Heap(Role),
    Instances,
    /// Tells a job's author of a cap, in Spark's UI and event log.
    Notice,
    /// The same, on each executor's pod.
    NoticeOnExecutors,
}

impl ConfKey {
    pub(crate) const ALL: [Self; 13] = [
        Self::Maximum,
        Self::StreamingMaximum,
        Self::Overhead(Role::Driver),
        Self::Overhead(Role::Executor),
        Self::CpuLimit(Role::Driver),
        Self::CpuLimit(Role::Executor),
        Self::CpuRequest(Role::Driver),
        Self::CpuRequest(Role::Executor),
        Self::Heap(Role::Driver),
        Self::Heap(Role::Executor),
        Self::Instances,
        Self::Notice,
        Self::NoticeOnExecutors,
    ];

    pub(crate) const NOTICES: [Self; 2] = [Self::Notice, Self::NoticeOnExecutors];

    pub(crate) fn is_maximum(self) -> bool {
        matches!(self, Self::Maximum | Self::StreamingMaximum)
    }

    pub(crate) fn maximum_of(keys: &Keys) -> Self {
        if *keys == STREAMING { Self::StreamingMaximum } else { Self::Maximum }
    }

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Maximum => CORE.maximum,
            Self::StreamingMaximum => STREAMING.maximum,
            Self::Overhead(Role::Driver) => "spark.driver.memoryOverhead",
            Self::Overhead(_) => "spark.executor.memoryOverhead",
            Self::CpuLimit(Role::Driver) => "spark.kubernetes.driver.limit.cores",
            Self::CpuLimit(_) => "spark.kubernetes.executor.limit.cores",
            Self::CpuRequest(Role::Driver) => "spark.kubernetes.driver.request.cores",
            Self::CpuRequest(_) => "spark.kubernetes.executor.request.cores",
            Self::Heap(Role::Driver) => "spark.driver.memory",
            Self::Heap(_) => "spark.executor.memory",
            Self::Instances => INSTANCES,
            Self::Notice => "spark.sizing.notice",
            Self::NoticeOnExecutors => "spark.kubernetes.executor.annotation.spark-sizing/notice",
        }
    }

    /// The section and the name of the field that Kubeflow's spec has for it.
    pub(crate) fn typed_field(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Maximum => Some(("dynamicAllocation", "maxExecutors")),
            Self::StreamingMaximum | Self::Notice | Self::NoticeOnExecutors => None,
            Self::Overhead(role) => Some((role.name(), "memoryOverhead")),
            Self::CpuLimit(role) => Some((role.name(), "coreLimit")),
            Self::CpuRequest(role) => Some((role.name(), "coreRequest")),
            Self::Heap(role) => Some((role.name(), "memory")),
            Self::Instances => Some(("executor", "instances")),
        }
    }
}
