//! What a namespace checks in each container, kept for those beside Spark's.

use super::resources::{Dimension, Resources};
use super::view::Container;
use crate::text;
use crate::units::Quantity;

/// One dimension of them all. Names are quoted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extremes {
    /// The largest request or limit, and whose it is.
    pub largest: Option<(Quantity, String)>,
    pub first_without_request: Option<String>,
    pub first_without_limit: Option<String>,
    pub has_any_limit: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OtherContainers(Option<Box<[Extremes; 2]>>);

/// They are no part of a pod's size, so a change to them alone is no resize.
impl PartialEq for OtherContainers {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl OtherContainers {
    pub(crate) fn of(&self, dimension: Dimension) -> Option<&Extremes> {
        let [cpu, memory] = self.0.as_deref()?;
        Some(if dimension == Dimension::Cpu { cpu } else { memory })
    }

    pub(crate) fn add(&mut self, container: &Container, requests: &Resources) {
        let name = || text::quoted(&container.name);
        let both = self.0.get_or_insert_default();
        for (dimension, extremes) in Dimension::BOTH.into_iter().zip(both.iter_mut()) {
            let (key, stated) = (dimension.key(), &container.resources);
            let limit = stated.limits.get(key);
            let parsed = limit.and_then(|limit| Quantity::parse(limit).ok());
            let most = parsed.unwrap_or_default().max(requests.get(key));
            if extremes.largest.as_ref().is_none_or(|(largest, _)| most > *largest) {
                extremes.largest = Some((most, name()));
            }
            if limit.is_some() {
                extremes.has_any_limit = true;
                continue;
            }
            extremes.first_without_limit.get_or_insert_with(name);
            if stated.requests.get(key).is_none() {
                extremes.first_without_request.get_or_insert_with(name);
            }
        }
    }
}
