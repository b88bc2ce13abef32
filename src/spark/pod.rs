//! One pod's two sets of books: what its Spark process hands out, and what its container asks for.

use super::headroom::Headroom;
use super::resources::{Dimension, Resources, RestOfPod, Scratch};
use super::role::{Launcher, Role};
use super::setting::Reading;
use super::worker::Worker;
use crate::units::{Mebibytes, Quantity};

/// A request or a limit. Equal by value: `4Gi` is `4096Mi`.
#[derive(Clone, Debug)]
pub struct Amount {
    pub value: Quantity,
    pub text: String,
    /// A LimitRange supplied it.
    pub is_defaulted: bool,
    /// This policy wrote it.
    pub is_filled: bool,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// Kubernetes' side of one dimension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Books {
    pub request: Option<Amount>,
    pub limit: Option<Amount>,
    /// The pod has its own `resources`, which a larger container could make invalid.
    pub is_bound_by_pod: bool,
    /// A value is malformed, so nothing here can be trusted.
    pub is_unreadable: bool,
}

impl Books {
    /// As in Kubernetes, a missing request equals the limit.
    pub fn requested(&self) -> Option<&Amount> {
        self.request.as_ref().or(self.limit.as_ref())
    }

    pub fn requested_value(&self) -> Quantity {
        self.requested().map_or(Quantity::ZERO, |amount| amount.value)
    }

    /// The limit, unless it is zero, which the kubelet takes as none.
    pub fn enforced_limit(&self) -> Option<&Amount> {
        self.limit.as_ref().filter(|limit| limit.value > Quantity::ZERO)
    }

    pub fn is_empty(&self) -> bool {
        self.requested().is_none() && !self.is_unreadable
    }
}

/// Spark's side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub cores: Reading<u64>,
    /// The JVM's heap or, for a worker, its pool.
    pub memory: Reading<Mebibytes>,
    /// A worker's own heap.
    pub daemon: Reading<Mebibytes>,
    /// The executors that a worker's conf declares.
    pub executor_memory: Reading<Mebibytes>,
    pub executor_cores: Reading<u64>,
    /// What a client-mode driver's conf would request in cluster mode, where it says.
    pub cpu_request: Reading<Quantity>,
    pub overhead: Reading<Mebibytes>,
}

impl Process {
    pub fn is_unset(&self, dimension: Dimension) -> bool {
        match dimension {
            Dimension::Cpu => self.cores.is_unset(),
            Dimension::Memory => self.memory.is_unset(),
        }
    }

    /// Whether anything that this dimension's need depends on is hidden or misspelled.
    pub fn is_unknown(&self, dimension: Dimension) -> bool {
        match dimension {
            Dimension::Cpu => {
                self.cores == Reading::Unknown || self.cpu_request == Reading::Unknown
            }
            Dimension::Memory => {
                [&self.memory, &self.daemon, &self.overhead].contains(&&Reading::Unknown)
            }
        }
    }
}

/// Spark settings in a ConfigMap that Spark will not read.
#[derive(Clone, Debug, PartialEq)]
pub struct IgnoredConf {
    pub config_map: String,
    pub keys: Vec<String>,
}

/// What decides how a pod's findings are worded and enforced, but is no part of its sizing.
#[derive(Clone, Debug)]
pub struct Circumstances {
    pub launcher: Launcher,
    /// Its resources come from a conf, so that is where to change them.
    pub is_built_by_spark: bool,
    /// The scheduler that has already counted its requests from a parent object.
    pub counted_by: Option<&'static str>,
    /// A pod of a StatefulSet, ReplicaSet or DaemonSet.
    pub is_replica: bool,
    pub is_template: bool,
    pub is_pool_filled: bool,
    /// A size is read from the container's memory by the downward API, and would grow with it.
    pub follows_memory: bool,
}

#[derive(Clone, Debug)]
pub struct SparkPod {
    pub role: Role,
    pub container: String,
    pub cpu: Books,
    pub memory: Books,
    pub process: Process,
    pub scratch: Scratch,
    pub rest: RestOfPod,
    pub ignored_conf: Vec<IgnoredConf>,
    pub circumstances: Circumstances,
}

impl PartialEq for SparkPod {
    fn eq(&self, other: &Self) -> bool {
        self.role == other.role
            && (&self.cpu, &self.memory) == (&other.cpu, &other.memory)
            && (&self.process, &self.scratch, &self.rest)
                == (&other.process, &other.scratch, &other.rest)
    }
}

impl SparkPod {
    pub fn books(&self, dimension: Dimension) -> &Books {
        match dimension {
            Dimension::Cpu => &self.cpu,
            Dimension::Memory => &self.memory,
        }
    }

    /// `assumed_executor` stands in where the pod declares no executor size.
    pub fn worker(&self, headroom: Headroom, assumed_executor: Mebibytes) -> Option<Worker> {
        Some(Worker {
            headroom,
            daemon: self.process.daemon.value()?,
            cores: self.process.cores.value(),
            executor_memory: self.executor_memory(assumed_executor),
            scratch: self.scratch.sized,
        })
    }

    pub fn executor_memory(&self, assumed: Mebibytes) -> Mebibytes {
        self.process.executor_memory.value().filter(|size| size.0 > 0).unwrap_or(assumed)
    }

    /// The memory that the container needs, where Spark's size is known.
    pub fn need(&self, headroom: Headroom, assumed_executor: Mebibytes) -> Option<Mebibytes> {
        let memory = self.process.memory.value()?;
        match self.role {
            Role::Worker => Some(self.worker(headroom, assumed_executor)?.need(memory)),
            _ => Some(headroom.with_overhead(memory).plus(self.scratch.sized)),
        }
    }

    /// The whole pod's requests.
    pub fn total(&self) -> Resources {
        self.rest.total(self.cpu.requested_value(), self.memory.requested_value())
    }
}
