//! Some pods that are alike, perhaps beside a driver, as a queue or a quota adds them up.

use super::pod::Pod;
use super::workload::{Count, Workload};
use crate::kubernetes::{Maxima, Resources};
use crate::spark::Role;

#[derive(Clone, Debug)]
pub(crate) struct Demand {
    pub driver: Option<Resources>,
    pub each: Resources,
    /// What one of the pods is called.
    pub noun: &'static str,
    /// How many must fit for anything to run.
    pub at_once: u64,
    /// How many there can be. `None` is unbounded.
    pub peak: Option<u64>,
}

impl Demand {
    pub(crate) fn of_driver(driver: Resources) -> Self {
        let each = Resources::default();
        Self { driver: Some(driver), each, noun: "executor", at_once: 0, peak: Some(0) }
    }

    pub(crate) fn total(&self, count: u64) -> Resources {
        let mut total = self.driver.clone().unwrap_or_default();
        total.add(&self.each, count);
        total
    }

    pub(crate) fn pods(&self, count: u64) -> String {
        format!("{count} {}{}", self.noun, if count == 1 { "" } else { "s" })
    }

    pub(crate) fn who(&self, count: u64) -> String {
        match (&self.driver, count) {
            (Some(_), 0) => "the driver".to_owned(),
            (Some(_), _) => format!("the driver and {}", self.pods(count)),
            (None, _) => self.pods(count),
        }
    }

    /// `None` where the driver alone is over.
    pub(crate) fn most_within(&self, maxima: &Maxima) -> Option<u64> {
        let driver = self.total(0);
        maxima.0.iter().try_fold(u64::MAX, |most, (name, bound)| {
            let room = bound.millis().checked_sub(driver.get(name).millis())?;
            let count = room.checked_div(self.each.get(name).millis());
            Some(most.min(count.and_then(|count| count.try_into().ok()).unwrap_or(u64::MAX)))
        })
    }
}

impl Workload {
    /// The planned pods of these roles, with one executor at once. `size` measures a pod.
    pub(crate) fn planned_demand(
        &self,
        includes: &dyn Fn(Role) -> bool,
        size: &dyn Fn(&Pod) -> Option<Resources>,
    ) -> Option<Demand> {
        self.job.filter(|job| job.is_shape_known)?;
        let of = |role| self.planned().find(|pod| pod.role == role && includes(role));
        let driver = of(Role::Driver).map_or(Some(None), |pod| size(pod).map(Some))?;
        let Some(executor) = of(Role::Executor) else { return driver.map(Demand::of_driver) };
        let peak = self.allocation().and_then(|it| it.most()).map(|most| most.value);
        Some(Demand { driver, each: size(executor)?, noun: "executor", at_once: 1, peak })
    }

    /// The pod that the object is or holds, with one of its replicas at once.
    pub(crate) fn observed_demand(
        &self,
        size: &dyn Fn(&Pod) -> Option<Resources>,
    ) -> Option<Demand> {
        let set = self.sets.iter().find(|set| !set.pod.is_planned())?;
        let peak = if let Count::Replicas { most, .. } = set.count { most } else { 1 };
        Some(Demand {
            driver: None,
            each: size(&set.pod)?,
            noun: "pod",
            at_once: 1,
            peak: Some(peak),
        })
    }
}
