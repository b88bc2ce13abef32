//! The most that a job's queue and namespace could ever give it.

use crate::kubernetes::{ByDimension, Claim, Dimension, Kind, LookupError, Maxima};
use crate::units::Quantity;

/// It is empty unless the settings ask for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Capacity {
    pub queue: Option<QueueBound>,
    pub quotas: Vec<Quota>,
    /// `None` where they are not known.
    pub limit_ranges: Option<Vec<LimitRange>>,
    pub unread: Vec<FailedLookup>,
}

/// An object that could not be read. A list has no name.
#[derive(Clone, Debug)]
pub(crate) struct FailedLookup(pub Kind, pub String, pub LookupError);

#[derive(Clone, Debug)]
pub(crate) struct QueueBound {
    /// Names the bound in a message.
    pub title: String,
    pub total: Maxima,
    /// For pods that are all alike, where they cannot be spread over all of the total.
    pub one_set: Maxima,
    /// False where a look-up failed that could have shown the job to be in another queue.
    pub is_sure: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Quota {
    pub title: String,
    /// A request is under its resource's name, and a limit under `limits.` and that name.
    pub hard: Maxima,
    /// Under the same names.
    pub used: Maxima,
    /// It counts only the pods that are in all of them.
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub name: String,
    /// Empty for a scope that is only listed.
    pub operator: String,
    pub values: Vec<String>,
}

/// What a LimitRange allows each container, or each pod.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allowed {
    pub most: Maxima,
    pub least: Vec<(String, Quantity)>,
    /// Of the limit to the request.
    pub ratios: Maxima,
}

impl Allowed {
    pub(crate) fn least(&self, dimension: Dimension) -> Option<Quantity> {
        let named = self.least.iter().filter(|(name, _)| name == dimension.key());
        named.map(|(_, least)| *least).max()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LimitRange {
    pub title: String,
    pub container: Allowed,
    pub pod: Allowed,
    pub defaults: ByDimension<Claim>,
}

impl Capacity {
    pub(crate) fn ranges(&self) -> impl Iterator<Item = &LimitRange> + Clone {
        self.limit_ranges.iter().flatten()
    }

    pub(crate) fn is_unbounded(&self) -> bool {
        self.quotas.is_empty() && self.ranges().next().is_none()
    }

    pub(crate) fn default_limit(&self, dimension: Dimension) -> Option<Quantity> {
        self.ranges().find_map(|it| it.defaults.of(dimension).limit)
    }

    pub(crate) fn default_request(&self, dimension: Dimension) -> Option<Quantity> {
        self.ranges().find_map(|it| it.defaults.of(dimension).request)
    }

    pub(crate) fn defaults(&self, dimension: Dimension) -> Claim {
        Claim { request: self.default_request(dimension), limit: self.default_limit(dimension) }
    }

    /// The API server goes through LimitRanges in no fixed order, and the first default wins.
    pub(crate) fn possible_defaults(&self, dimension: Dimension) -> Vec<Claim> {
        let usual = self.defaults(dimension);
        let mut possible = vec![usual];
        for own in self.ranges().map(|range| range.defaults.of(dimension)) {
            let first =
                Claim { request: own.request.or(usual.request), limit: own.limit.or(usual.limit) };
            if !possible.contains(&first) {
                possible.push(first);
            }
        }
        possible
    }
}
