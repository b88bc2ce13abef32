//! What is known of one run. Sizes are in bytes, and times in milliseconds.

use std::collections::BTreeSet;

use serde::Serialize;

pub use super::events::Peaks;
use super::events::TaskMetrics;
use super::failure::Failure;
use super::slots::{Period, Slots};
use crate::recommend::declared::{Declared, Role};

/// Why a log does not hold its whole run.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    InProgress,
    Compacted,
    CutShort,
}

pub struct Run {
    pub file: String,
    /// Tells it from a copy of another log.
    pub id: String,
    pub name: String,
    pub namespace: Option<String>,
    pub period: Period,
    pub declared: Declared,
    pub gap: Option<Gap>,
    /// One of its jobs or its last query failed, or it exited with an error.
    pub has_failed: bool,
    pub failures: BTreeSet<Failure>,
    pub tasks: Totals,
    /// Those of the default resource profile or, under a local master, the driver.
    pub executors: Usage,
    pub driver: Usage,
    pub slots: Slots,
    /// Each time that an executor had no task, with whether one then came.
    pub idle: Vec<(i64, bool)>,
    pub has_other_profiles: bool,
    pub uses_python: bool,
    pub caches: bool,
    pub has_cached_on_disk: bool,
    /// The most that the tasks of one stage sent to the driver.
    pub largest_result: i64,
    pub largest_broadcast: i64,
    /// The most tasks that had to run all at once.
    pub widest_barrier: u32,
}

/// Of every task, as the History Server adds them up.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub completed: u64,
    pub failed: u64,
    pub killed: u64,
    pub executor_run_time: i64,
    /// In nanoseconds, and without Python's.
    pub executor_cpu_time: i64,
    pub jvm_gc_time: i64,
    pub memory_bytes_spilled: i64,
}

impl Totals {
    pub(super) fn add(&mut self, reason: &str, task: &TaskMetrics) {
        match reason {
            "Success" => self.completed += 1,
            "TaskKilled" | "TaskCommitDenied" => self.killed += 1,
            // Its figures were added as it first ended.
            "Resubmitted" => return self.failed += 1,
            _ => self.failed += 1,
        }
        for (total, more) in [
            (&mut self.executor_run_time, task.run_time),
            (&mut self.executor_cpu_time, task.cpu_nanoseconds),
            (&mut self.jvm_gc_time, task.gc_time),
            (&mut self.memory_bytes_spilled, task.spilled),
        ] {
            *total = total.saturating_add(more);
        }
    }
}

/// The most of any one process in a role.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub peaks: Peaks,
    /// Its memory was sampled often enough for the peaks to be believed.
    pub is_measured: bool,
    /// What its tasks may need of Spark's pool at once.
    pub execution: i64,
    /// That pool, which is on the heap.
    pub pool: i64,
}

impl Run {
    pub fn usage(&self, role: Role) -> Usage {
        if role == Role::DRIVER && !self.declared.is_local { self.driver } else { self.executors }
    }

    pub fn ran_out_of_memory(&self) -> bool {
        self.failures.iter().any(|failure| failure.is_of_memory())
    }

    /// A process of its ended with no cause given, which may be memory.
    pub fn lost_a_process(&self) -> bool {
        [Failure::Killed, Failure::PythonCrash].iter().any(|it| self.failures.contains(it))
    }

    /// With Python, if it has any. A container may have let that use the room of a heap that was never filled.
    pub fn is_measured_whole(&self) -> bool {
        self.executors.is_measured && (!self.uses_python || self.executors.peaks.jvm_resident > 0)
    }

    /// Only such a run shows that less would do.
    pub fn is_sound(&self) -> bool {
        self.gap.is_none()
            && !self.has_failed
            && !self.ran_out_of_memory()
            && self.tasks.completed > 0
    }

    pub fn outcome(&self) -> &'static str {
        match self.gap {
            _ if self.has_failed => "failed",
            Some(Gap::InProgress) => "in progress",
            Some(Gap::Compacted) => "compacted",
            Some(Gap::CutShort) => "cut short",
            None => "succeeded",
        }
    }
}
