//! A standalone worker's memory: its own JVM, and a pool that executor JVMs share.

use super::headroom::Headroom;
use super::reader::LARGEST_INT;
use crate::units::Mebibytes;

pub(crate) const CORES_VARIABLE: &str = "SPARK_WORKER_CORES";
pub(crate) const POOL_VARIABLE: &str = "SPARK_WORKER_MEMORY";
pub(crate) const DAEMON_VARIABLE: &str = "SPARK_DAEMON_MEMORY";

/// Everything but the pool that a worker's need depends on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Worker {
    pub headroom: Headroom,
    pub daemon: Mebibytes,
    pub cores: Option<u64>,
    pub executor_memory: Mebibytes,
    pub scratch: Mebibytes,
}

impl Worker {
    /// The most executors that can run at once, and so the JVMs that need an overhead.
    pub(crate) fn executors(&self, pool: Mebibytes) -> u64 {
        let fitting = pool.0.checked_div(self.executor_memory.0).unwrap_or(1);
        fitting.min(self.cores.unwrap_or(u64::MAX)).max(1)
    }

    pub(crate) fn pool_overhead(&self, pool: Mebibytes) -> Mebibytes {
        self.headroom.shared_overhead(pool, self.executors(pool))
    }

    pub(crate) fn need(&self, pool: Mebibytes) -> Mebibytes {
        self.headroom
            .with_overhead(self.daemon)
            .plus(pool)
            .plus(self.pool_overhead(pool))
            .plus(self.scratch)
    }

    /// The pool to offer in `capacity`: the largest that fits, unless that is a mebibyte short of a
    /// whole executor. It is then only the overhead of one more executor that does not fit, and a job
    /// whose executors are larger, and so fewer, would never start.
    pub(crate) fn derived_pool(&self, capacity: Mebibytes) -> Mebibytes {
        let largest = self.largest_pool(capacity);
        let next = largest.plus(Mebibytes(1));
        if next.0.is_multiple_of(self.executor_memory.0) && largest.0 > 0 { next } else { largest }
    }

    /// The largest pool whose need fits `capacity`, or zero. The need only grows with the pool.
    pub(crate) fn largest_pool(&self, capacity: Mebibytes) -> Mebibytes {
        Mebibytes::largest(LARGEST_INT, |pool| self.need(pool) <= capacity)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::all_that_fits(3, 3072, 1280)]
    #[case::up_to_a_whole_executor(2, 4096, 2048)]
    #[case::nothing_beside_the_daemon(2, 1408, 0)]
    fn a_pool_is_derived(#[case] cores: u64, #[case] capacity: u64, #[case] pool: u64) {
        let worker = Worker {
            cores: Some(cores),
            daemon: Mebibytes(1024),
            executor_memory: Mebibytes(1024),
            scratch: Mebibytes(0),
            headroom: Headroom::SPARK,
        };
        assert_eq!(worker.derived_pool(Mebibytes(capacity)), Mebibytes(pool));
    }
}
