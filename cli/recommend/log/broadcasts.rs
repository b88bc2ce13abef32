//! The tables that a driver built for broadcast joins, which no memory sample may have caught.

use std::collections::HashSet;

/// Of the metrics with this name, only a broadcast's is reported by the driver.
const DATA_SIZE: &str = r#""name":"data size","accumulatorId":"#;

#[derive(Default)]
pub struct Broadcasts {
    size_metrics: HashSet<u64>,
    /// In bytes.
    pub largest: i64,
}

impl Broadcasts {
    /// The plan's JSON is searched, since a long query's nests deeper than serde reads.
    pub fn add_plan(&mut self, plan: &str) {
        let id = |rest: &str| rest.split([',', '}']).next()?.parse::<u64>().ok();
        self.size_metrics.extend(plan.split(DATA_SIZE).skip(1).filter_map(id));
    }

    pub fn add_updates(&mut self, updates: &[(u64, i64)]) {
        let sizes = updates.iter().filter(|(id, _)| self.size_metrics.contains(id));
        self.largest = sizes.fold(self.largest, |largest, (_, size)| largest.max(*size));
    }
}
