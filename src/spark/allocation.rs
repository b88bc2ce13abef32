//! How many executors an application runs.

use super::conf::Conf;
use super::reader::{ConfParser, LARGEST_INT};
use crate::reading::{Reading, Stated};

pub(crate) const ENABLED: &str = "spark.dynamicAllocation.enabled";
pub(crate) const MIN_EXECUTORS: &str = "spark.dynamicAllocation.minExecutors";
pub(crate) const INITIAL_EXECUTORS: &str = "spark.dynamicAllocation.initialExecutors";
pub(crate) const MAX_EXECUTORS: &str = "spark.dynamicAllocation.maxExecutors";
pub(crate) const INSTANCES: &str = "spark.executor.instances";

/// One family of settings for dynamic allocation.
#[derive(Debug, PartialEq)]
pub(crate) struct Keys {
    pub enabled: &'static str,
    pub minimum: &'static str,
    pub maximum: &'static str,
}

pub(crate) const CORE: Keys =
    Keys { enabled: ENABLED, minimum: MIN_EXECUTORS, maximum: MAX_EXECUTORS };
/// DStreams have an allocator of their own.
pub(crate) const STREAMING: Keys = Keys {
    enabled: "spark.streaming.dynamicAllocation.enabled",
    minimum: "spark.streaming.dynamicAllocation.minExecutors",
    maximum: "spark.streaming.dynamicAllocation.maxExecutors",
};

/// The family that bounds this conf's executors.
pub(crate) fn keys(conf: &Conf) -> &'static Keys {
    let is_streaming =
        conf.switch(STREAMING.enabled) == Some(true) && conf.switch(ENABLED) == Some(false);
    if is_streaming { &STREAMING } else { &CORE }
}

/// The fewest executors that a dynamic job shrinks to.
pub(crate) fn minimum(conf: &Conf) -> u64 {
    conf.text(keys(conf).minimum).and_then(|count| count.trim_ascii().parse().ok()).unwrap_or(0)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Allocation {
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
    pub(crate) fn read(conf: &Conf, reader: &mut ConfParser) -> Option<Self> {
        if !reader.switch(conf.get(ENABLED)).value_or(false)? {
            let instances =
                reader.count(conf.get(INSTANCES), 0, None).or_default(2, INSTANCES, "2");
            let instances = instances.stated()?.clone();
            return match reader.switch(conf.get(STREAMING.enabled)).value_or(false)? {
                true => Self::streaming(instances, conf, reader),
                false => Some(Self::Static(instances)),
            };
        }
        // Spark takes the largest of three, so a negative one merely loses.
        let unless_negative = |key| {
            conf.get(key).filter(|_| {
                !conf.text(key).is_some_and(|it| it.parse::<i32>().is_ok_and(i32::is_negative))
            })
        };
        let instances = reader.count(unless_negative(INSTANCES), 0, None);
        let minimum =
            reader.count(conf.get(MIN_EXECUTORS), 0, None).or_default(0, MIN_EXECUTORS, "0");
        let initial = reader.count(unless_negative(INITIAL_EXECUTORS), 0, None);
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

    /// It starts with the instances whatever its bounds, and may grow to the largest of the three.
    fn streaming(initial: Stated<u64>, conf: &Conf, reader: &mut ConfParser) -> Option<Self> {
        let [minimum, maximum] =
            [STREAMING.minimum, STREAMING.maximum].map(|key| reader.count(conf.get(key), 0, None));
        minimum.value_or(0).and(maximum.value_or(0))?;
        let maximum =
            maximum.stated().filter(|maximum| maximum.value < LARGEST_INT).and_then(|maximum| {
                let candidates = [Some(&initial), minimum.stated(), Some(maximum)];
                candidates.into_iter().flatten().max_by_key(|count| count.value).cloned()
            });
        Some(Self::Dynamic { initial, maximum })
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self, Self::Dynamic { .. })
    }

    /// The executors that the application starts with. A dynamic one needs one to do any work.
    pub(crate) fn starting(&self) -> u64 {
        match self {
            Self::Static(instances) => instances.value,
            Self::Dynamic { initial, .. } => initial.value.max(1),
        }
    }

    pub(crate) fn starting_setting(&self) -> &Stated<u64> {
        match self {
            Self::Static(count) | Self::Dynamic { initial: count, .. } => count,
        }
    }

    /// `None` is unlimited.
    pub(crate) fn most(&self) -> Option<&Stated<u64>> {
        match self {
            Self::Static(instances) => Some(instances),
            Self::Dynamic { maximum, .. } => maximum.as_ref(),
        }
    }
}
