//! A standalone worker's memory: its own JVM, and a pool that executor JVMs share.

use super::headroom::Headroom;
use super::reader::LARGEST_INT;
use crate::sizing::units::Mebibytes;

pub const CORES_VARIABLE: &str = "SPARK_WORKER_CORES";
pub const POOL_VARIABLE: &str = "SPARK_WORKER_MEMORY";
pub const DAEMON_VARIABLE: &str = "SPARK_DAEMON_MEMORY";

/// Everything but the pool that a worker's need depends on.
#[derive(Clone, Copy, Debug)]
pub struct Worker {
    pub headroom: Headroom,
    pub daemon: Mebibytes,
    pub cores: Option<u64>,
    pub executor_memory: Mebibytes,
    pub scratch: Mebibytes,
}

impl Worker {
    /// The most executors that can run at once, and so the JVMs that need an overhead.
    pub fn executors(&self, pool: Mebibytes) -> u64 {
        let fitting = pool.0.checked_div(self.executor_memory.0).unwrap_or(1);
        fitting.min(self.cores.unwrap_or(u64::MAX)).max(1)
    }

    pub fn pool_overhead(&self, pool: Mebibytes) -> Mebibytes {
        self.headroom.shared_overhead(pool, self.executors(pool))
    }

    pub fn need(&self, pool: Mebibytes) -> Mebibytes {
        self.headroom
            .with_overhead(self.daemon)
            .plus(pool)
            .plus(self.pool_overhead(pool))
            .plus(self.scratch)
    }

    /// The largest pool whose need fits `capacity`, or zero. The need only grows with the pool.
    pub fn largest_pool(&self, capacity: Mebibytes) -> Mebibytes {
        let bits = (0..=LARGEST_INT.ilog2()).rev();
        bits.fold(Mebibytes(0), |pool, bit| {
            let larger = Mebibytes(pool.0 | 1 << bit);
            if self.need(larger) <= capacity { larger } else { pool }
        })
    }
}
