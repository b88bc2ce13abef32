//! How many executors an application runs.

use super::conf::Conf;
use super::reader::{LARGEST_INT, Reader};
use crate::sizing::reading::{Reading, Stated};

pub const ENABLED: &str = "spark.dynamicAllocation.enabled";
pub const MIN_EXECUTORS: &str = "spark.dynamicAllocation.minExecutors";
pub const INITIAL_EXECUTORS: &str = "spark.dynamicAllocation.initialExecutors";
pub const MAX_EXECUTORS: &str = "spark.dynamicAllocation.maxExecutors";
pub const INSTANCES: &str = "spark.executor.instances";

#[derive(Clone, Debug, PartialEq)]
pub enum Allocation {
    Static(Stated<u64>),
    Dynamic {
        /// The largest of the minimum, the initial number and the instances.
        initial: Stated<u64>,
        /// `None` is unlimited.
        maximum: Option<Stated<u64>>,
    },
}

impl Allocation {
    /// `None` where a setting cannot be read.
    pub fn read(conf: &Conf, reader: &mut Reader) -> Option<Self> {
        let instances = reader.count(conf.get(INSTANCES), 0, None);
        if !reader.switch(conf.get(ENABLED)).value_or(false)? {
            return instances.or_default(2, INSTANCES, "2").stated().cloned().map(Self::Static);
        }
        let minimum =
            reader.count(conf.get(MIN_EXECUTORS), 0, None).or_default(0, MIN_EXECUTORS, "0");
        let initial = reader.count(conf.get(INITIAL_EXECUTORS), 0, None);
        let maximum = reader.count(conf.get(MAX_EXECUTORS), 0, None);
        if [&instances, &minimum, &initial, &maximum].contains(&&Reading::Unknown) {
            return None;
        }
        // Of equals the last wins, so a message blames the minimum first.
        let candidates = [&instances, &initial, &minimum].into_iter().filter_map(Reading::stated);
        Some(Self::Dynamic {
            initial: candidates.max_by_key(|count| count.value)?.clone(),
            maximum: maximum.stated().filter(|maximum| maximum.value < LARGEST_INT).cloned(),
        })
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self, Self::Dynamic { .. })
    }

    /// The executors that the application starts with. A dynamic one needs one to do any work.
    pub fn starting(&self) -> u64 {
        match self {
            Self::Static(instances) => instances.value,
            Self::Dynamic { initial, .. } => initial.value.max(1),
        }
    }

    pub fn starting_setting(&self) -> &Stated<u64> {
        match self {
            Self::Static(count) | Self::Dynamic { initial: count, .. } => count,
        }
    }

    /// `None` is unlimited.
    pub fn most(&self) -> Option<&Stated<u64>> {
        match self {
            Self::Static(instances) => Some(instances),
            Self::Dynamic { maximum, .. } => maximum.as_ref(),
        }
    }
}
