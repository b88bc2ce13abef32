//! Amounts of CPU, memory and other resources.

use std::fmt;

use crate::kubernetes::resources;
use crate::units::Quantity;

/// Amounts by resource name. It displays as `cpu=13, memory=29462Mi`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources(pub(super) resources::Resources);

impl Resources {
    /// Each resource that is above zero, with its amount as a Kubernetes quantity.
    pub fn iter(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().map(|(name, amount)| (name, amount.spelled(name)))
    }

    /// As a Kubernetes quantity, such as `13` or `2500m`.
    pub fn cpu(&self) -> String {
        self.0.get("cpu").spelled("cpu")
    }

    /// Rounded up to whole MiB, such as `29462Mi`.
    pub fn memory(&self) -> String {
        self.0.get("memory").ceil_mebibytes().to_string()
    }

    /// The CPU as a plain number.
    pub fn millicores(&self) -> u64 {
        self.0.get("cpu").millis().try_into().unwrap_or(u64::MAX)
    }

    /// The memory as a plain number.
    pub fn bytes(&self) -> u64 {
        self.0.get("memory").ceil_units()
    }

    /// Whether `quantity`, in Kubernetes' spelling, is more of a resource than there is here.
    pub fn is_below(&self, resource: &str, quantity: &str) -> bool {
        Quantity::parse(quantity).is_ok_and(|quantity| self.0.get(resource) < quantity)
    }

    /// Adds `other`, `count` times.
    pub fn add(&mut self, other: &Self, count: u64) {
        self.0.add(&other.0, count);
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
