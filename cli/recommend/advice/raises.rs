//! More of the memory that ran out.

use super::{MEBIBYTE, OVER_A_FAILURE, Setting, Verdict, rounded, spelled};
use crate::recommend::declared::{CORES, OFF_HEAP, PYSPARK, Role};
use crate::recommend::job::{Job, Size, SizedRun};
use crate::recommend::log::failure::Failure;
use crate::recommend::log::run::Run;
use crate::report::counted;

/// One kind of memory.
pub(super) struct Memory {
    pub key: &'static str,
    /// In MiB. `None` where it has no bound.
    size: fn(&Size) -> Option<u64>,
    /// How it shows that a run had too little.
    shortage: fn(&SizedRun) -> Option<String>,
}

pub(super) const HEAP: Memory = Memory {
    key: Role::EXECUTOR.heap,
    size: |size| Some(size.executor.heap).filter(|_| !size.declared.is_local),
    shortage: tasks_heap,
};

pub(super) const DRIVER_HEAP: Memory = Memory {
    key: Role::DRIVER.heap,
    size: |size| Some(size.driver.heap),
    shortage: |sized @ SizedRun { run, size }| {
        let results = run.largest_result as f64 / MEBIBYTE;
        // Its own error reaches no log. It holds results both as bytes and as objects.
        let is_full = results > size.driver.heap as f64 * if run.is_sound() { 0.75 } else { 0.4 };
        let of_results = || {
            format!(
                "One stage sent the driver {results:.0}Mi of results, which is too near its heap"
            )
        };
        met(run, Failure::DriverHeap, "The driver ran out of heap")
            .or_else(|| is_full.then(of_results))
            .or_else(|| tasks_heap(sized).filter(|_| size.declared.is_local))
    },
};

pub(super) const OVERHEAD: Memory = Memory {
    key: Role::EXECUTOR.overhead,
    size: |size| Some(size.executor.overhead),
    shortage: |it| {
        met(
            &it.run,
            Failure::Container,
            "An executor's container was killed at its memory limit (OOMKilled)",
        )
    },
};

pub(super) const PYTHON: Memory = Memory {
    key: PYSPARK,
    size: |size| size.declared.mebibytes(PYSPARK),
    shortage: |SizedRun { run, size }| {
        // Spark gives each core's worker an equal part of it.
        let limit = size.declared.mebibytes(PYSPARK)? as f64
            / f64::from(size.declared.count(CORES).unwrap_or(1));
        let mapped = run.executors.peaks.python_virtual as f64 / MEBIBYTE;
        met(run, Failure::Python, "Python met its limit (MemoryError)").or_else(|| {
            met(run, Failure::PythonCrash, "A Python worker vanished near its limit")
                .filter(|_| mapped >= limit * NEAR_PYTHONS_LIMIT)
        })
    },
};

const NEAR_PYTHONS_LIMIT: f64 = 0.8;

const POOL_OFF_HEAP: Memory = Memory {
    key: OFF_HEAP,
    size: |size| size.declared.off_heap(),
    shortage: |it| met(&it.run, Failure::Pool, POOL_RAN_OUT),
};

const POOL_RAN_OUT: &str = "A task got no memory from Spark's pool (SparkOutOfMemoryError)";

fn tasks_heap(SizedRun { run, size }: &SizedRun) -> Option<String> {
    met(run, Failure::Heap, "A task ran out of heap (OutOfMemoryError)")
        .or_else(|| {
            met(run, Failure::OutOfMemoryExit, "An executor ran out of heap (exit status 52)")
        })
        .or_else(|| {
            met(run, Failure::Pool, POOL_RAN_OUT).filter(|_| size.declared.off_heap().is_none())
        })
        .or_else(|| {
            met(run, Failure::Buffers, "Direct buffers met their limit, which is the heap's size")
                .filter(|_| !size.declared.java_options(size.worker()).has_direct_limit)
        })
}

fn met(run: &Run, failure: Failure, words: &str) -> Option<String> {
    run.failures.contains(&failure).then(|| words.to_owned())
}

impl Memory {
    /// Each size at which it ran out, with the sign of that and the run.
    fn shortages<'j>(&self, job: &'j Job) -> Vec<(u64, String, &'j SizedRun)> {
        let runs: Vec<_> = match self.key == Role::DRIVER.heap && !job.present.declared.is_local {
            true => job.runs.iter().collect(),
            false => job.comparable().collect(),
        };
        runs.into_iter()
            .filter_map(|it| Some(((self.size)(&it.size)?, (self.shortage)(it)?, it)))
            .collect()
    }

    /// `need`, unless that is too near a size that has failed.
    pub(super) fn above_failures(&self, job: &Job, need: f64, evidence: &mut String) -> f64 {
        let failed = self.shortages(job).iter().map(|(size, ..)| *size).max().unwrap_or(0);
        if failed as f64 * OVER_A_FAILURE > need {
            *evidence += &format!(" It has run out at {failed}m.");
        }
        need.max(failed as f64 * OVER_A_FAILURE)
    }

    fn raise(&self, job: &Job, fewest_runs: usize) -> Option<Setting> {
        let (present, all) = ((self.size)(&job.present).filter(|it| *it > 0)?, self.shortages(job));
        // With no run at this size, one that failed at a larger size speaks for it.
        let is_untried = !job.runs.iter().any(|it| (self.size)(&it.size) == Some(present));
        let bears = |(size, _, sized): &&(u64, String, &SizedRun)| {
            let since =
                job.sound_runs().filter(|it| it.period.start > sized.run.period.start).count();
            // Some other change has mended it, or retries got past it and it has not come back.
            let is_past = match sized.size.is_same(&job.present) {
                true => sized.run.outcome() == "succeeded" && since >= fewest_runs,
                false => since > 0,
            };
            !is_past && (*size == present || (is_untried && *size > present))
        };
        let shortages: Vec<_> = all.iter().filter(bears).collect();
        let (failed, sign, _) = shortages.iter().max_by_key(|(size, ..)| size)?;
        let was_raised = all.iter().any(|(size, ..)| size < failed);
        let (times, step) = if was_raised {
            (3, "A smaller size failed too, so it is tripled")
        } else {
            (2, "No log shows by how much, so it is doubled")
        };
        let least = match self.key {
            key if key == Role::EXECUTOR.overhead => {
                *failed as f64 + job.present.executor.heap as f64 / 4.0
            }
            key if key == Role::DRIVER.heap => super::driver::for_results(job.at_present()),
            _ => 0.0,
        };
        let (proposed, step) = if rounded(least) > failed * times {
            (rounded(least), "No log shows by how much, so it gets ample room")
        } else {
            (failed * times, step)
        };
        let tried = job.runs.iter().filter(|it| (self.size)(&it.size) == Some(*failed)).count();
        let runs = counted(shortages.len(), "run");
        let of_all = if tried > shortages.len() { format!(" of {tried}") } else { String::new() };
        let evidence = format!("{sign}, in {runs}{of_all} at {failed}m. {step}.");
        Some(
            Setting::keep(self.key, spelled(present), evidence)
                .changed(Verdict::Raise, format!("{proposed}m")),
        )
    }
}

pub(super) fn of(job: &Job, fewest_runs: usize) -> Vec<Setting> {
    [HEAP, DRIVER_HEAP, OVERHEAD, PYTHON, POOL_OFF_HEAP]
        .iter()
        .filter_map(|memory| memory.raise(job, fewest_runs))
        .collect()
}
