//! What one Spark process hands out.

use super::headroom::Headroom;
use super::role::Role;
use super::scratch::Scratch;
use super::worker::Worker;
use crate::kubernetes::Dimension;
use crate::reading::Reading;
use crate::units::{Mebibytes, Quantity};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Process {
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
    pub(crate) fn is_unset(&self, dimension: Dimension) -> bool {
        match dimension {
            Dimension::Cpu => self.cores.is_unset(),
            Dimension::Memory => self.memory.is_unset(),
        }
    }

    /// Whether anything that this dimension's need depends on is hidden or misspelled.
    pub(crate) fn is_unknown(&self, dimension: Dimension) -> bool {
        match dimension {
            Dimension::Cpu => {
                self.cores == Reading::Unknown || self.cpu_request == Reading::Unknown
            }
            Dimension::Memory => {
                [&self.memory, &self.daemon, &self.overhead].contains(&&Reading::Unknown)
            }
        }
    }

    /// `assumed_executor` stands in where the pod declares no executor size.
    pub(crate) fn worker(
        &self,
        scratch: &Scratch,
        headroom: Headroom,
        assumed_executor: Mebibytes,
    ) -> Option<Worker> {
        Some(Worker {
            headroom,
            daemon: self.daemon.value()?,
            cores: self.cores.value(),
            executor_memory: self.executor_size(assumed_executor),
            scratch: scratch.sized,
        })
    }

    pub(crate) fn executor_size(&self, assumed: Mebibytes) -> Mebibytes {
        self.executor_memory.value().filter(|size| size.0 > 0).unwrap_or(assumed)
    }

    /// The memory that its container needs, where Spark's size is known.
    pub(crate) fn need(
        &self,
        role: Role,
        scratch: &Scratch,
        headroom: Headroom,
        assumed_executor: Mebibytes,
    ) -> Option<Mebibytes> {
        let memory = self.memory.value()?;
        match role {
            Role::Worker => Some(self.worker(scratch, headroom, assumed_executor)?.need(memory)),
            _ => Some(headroom.with_overhead(memory).plus(scratch.sized)),
        }
    }
}

/// Spark settings in a ConfigMap that Spark will not read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IgnoredConf {
    pub config_map: String,
    pub keys: Vec<String>,
}
