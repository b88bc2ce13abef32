//! What a job's pods add up to.

use std::fmt;

use super::workload::{Count, Workload};
use crate::kubernetes::Resources;
use crate::spark::{Allocation, Role};
use crate::units::Quantity;

/// `driver + N x executor`.
#[derive(Clone, Debug)]
pub(crate) struct Total {
    pub has_driver: bool,
    pub executors: u64,
    pub resources: Resources,
}

/// Names the pods counted, ready for the word "need".
impl fmt::Display for Total {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.has_driver, self.executors) {
            (true, 0) => formatter.write_str("the driver"),
            (true, 1) => formatter.write_str("the driver and 1 executor"),
            (true, count) => write!(formatter, "the driver and {count} executors"),
            (false, 1) => formatter.write_str("1 executor"),
            (false, count) => write!(formatter, "{count} executors"),
        }
    }
}

impl Workload {
    /// The planned pods of the roles that `includes` accepts, with `count` choosing the number of
    /// executors. `None` where any of that is unknown.
    pub(crate) fn total(
        &self,
        includes: &dyn Fn(Role) -> bool,
        count: &dyn Fn(&Allocation) -> u64,
    ) -> Option<Total> {
        self.job.filter(|job| job.is_shape_known)?;
        let mut total = Total { has_driver: false, executors: 0, resources: Resources::default() };
        for set in self.sets.iter().filter(|set| set.pod.is_planned() && includes(set.pod.role)) {
            let pods = if let Count::Executors(allocation) = &set.count {
                total.executors = count(allocation.as_ref()?);
                total.executors
            } else {
                total.has_driver = true;
                1
            };
            total.resources.add(&set.pod.known_total()?, pods);
        }
        let memory = total.resources.get("memory").ceil_mebibytes();
        total.resources.set("memory", Quantity::from(memory));
        Some(total)
    }

    /// The most executors with which that total stays within `bound`, which gives `None` for a
    /// resource that is free. `None` where a size is unknown, or the driver alone is over.
    pub(crate) fn executors_within(
        &self,
        includes: &dyn Fn(Role) -> bool,
        bound: &dyn Fn(&str) -> Option<Quantity>,
    ) -> Option<u64> {
        self.job.filter(|job| job.is_shape_known)?;
        let of = |role| match self.planned().find(|pod| pod.role == role && includes(role)) {
            Some(pod) => pod.known_total(),
            None => Some(Resources::default()),
        };
        let (driver, executor) = (of(Role::Driver)?, of(Role::Executor)?);
        let mut most = u64::MAX;
        for (name, _) in driver.iter().chain(executor.iter()) {
            let Some(bound) = bound(name) else { continue };
            // A total's memory is rounded up to whole mebibytes.
            let bound = if name == "memory" { bound.floor_mebibytes().into() } else { bound };
            let room = bound.millis().checked_sub(driver.get(name).millis())?;
            let count = room.checked_div(executor.get(name).millis());
            most = most.min(count.and_then(|count| count.try_into().ok()).unwrap_or(u64::MAX));
        }
        Some(most)
    }
}
