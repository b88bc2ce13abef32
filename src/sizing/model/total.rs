//! What a job's pods add up to.

use std::fmt;

use super::case::{Case, Count};
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::spark::role::Role;
use crate::sizing::units::Quantity;

/// `driver + N x executor`.
#[derive(Clone, Debug)]
pub struct Total {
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

impl Case {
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
}
