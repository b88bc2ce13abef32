//! The most that a job's queue and namespace could ever give it.

use crate::sizing::kubernetes::lookup::{Kind, LookupError};
use crate::sizing::kubernetes::resources::{Dimension, Maxima};
use crate::sizing::units::Quantity;

/// It is empty unless the settings ask for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Capacity {
    pub queue: Option<QueueBound>,
    pub quotas: Vec<Quota>,
    /// `None` where they are not known.
    pub limit_ranges: Option<Vec<LimitRange>>,
    pub unread: Vec<Unread>,
}

/// An object that could not be read. A list has no name.
#[derive(Clone, Debug)]
pub(crate) struct Unread(pub Kind, pub String, pub LookupError);

#[derive(Clone, Debug)]
pub(crate) struct QueueBound {
    /// Names the bound in a message.
    pub title: String,
    pub total: Maxima,
    /// For pods that are all alike, where they cannot be spread over all of the total.
    pub one_set: Maxima,
}

#[derive(Clone, Debug)]
pub(crate) struct Quota {
    pub title: String,
    /// A request is under its resource's name, and a limit under `limits.` and that name.
    pub hard: Maxima,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LimitRange {
    pub title: String,
    pub container: Maxima,
    pub pod: Maxima,
    pub default_limits: Maxima,
    pub default_requests: Maxima,
}

impl Capacity {
    pub(crate) fn default_limit(&self, dimension: Dimension) -> Option<Quantity> {
        self.limit_ranges.iter().flatten().find_map(|it| it.default_limits.get(dimension.key()))
    }

    pub(crate) fn default_request(&self, dimension: Dimension) -> Option<Quantity> {
        self.limit_ranges.iter().flatten().find_map(|it| it.default_requests.get(dimension.key()))
    }
}
