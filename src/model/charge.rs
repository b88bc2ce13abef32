//! What a queue counts of a job where no PodGroup tells it the size.

use super::demand::Demand;
use super::gang::Gang;
use super::membership::{QueueMembership, QueueName};
use super::pod::Pod;
use super::typed_count::TypedCount;
use super::workload::Workload;
use crate::spark::Role;

/// The object from which a queue counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CountedFrom {
    Application,
    /// A template, or a pod that is neither driver nor executor.
    Pods,
    Driver,
    /// The driver, once for each member of its gang.
    DriversGang,
    Executors,
}

pub(crate) struct Charge<'c> {
    pub queue: &'c QueueName,
    pub counted_from: CountedFrom,
    pub demand: Demand,
}

impl Workload {
    pub(crate) fn membership(&self, role: Role) -> Option<&QueueMembership> {
        self.pods().find(|pod| pod.role == role)?.context.membership.as_deref()
    }

    /// `None` where no such queue has the job, or its sizes are unknown.
    pub(crate) fn charge(&self) -> Option<Charge<'_>> {
        if let Some(queue) = self.queue.as_ref().filter(|it| it.scheduler.group().is_none()) {
            let (counted_from, demand) = match &self.told.typed_count {
                Some(count) => (CountedFrom::Application, self.typed_demand(count)),
                None => (CountedFrom::Pods, self.template_demand()?),
            };
            return Some(Charge { queue, counted_from, demand });
        }
        let pod = self.pods().find(|pod| pod.context.membership.is_some())?;
        let QueueMembership { queue, gang } = pod.context.membership.as_deref()?;
        let (counted_from, demand) = match (pod.role, gang) {
            (Role::Driver, Some(Gang { starts_early: true, size, .. })) => {
                let (each, peak) = (pod.known_total()?, Some(*size));
                (
                    CountedFrom::DriversGang,
                    Demand { driver: None, each, noun: "pod", at_once: *size, peak },
                )
            }
            (Role::Driver, _) => (CountedFrom::Driver, Demand::of_driver(pod.known_total()?)),
            (Role::Executor, _) => {
                let demand =
                    self.planned_demand(&|role| role == Role::Executor, &Pod::known_total)?;
                let size = gang.as_ref().map(|gang| gang.size);
                let (at_once, peak) = (size.unwrap_or(1), size.or(demand.peak));
                (CountedFrom::Executors, Demand { at_once, peak, ..demand })
            }
            _ => (CountedFrom::Pods, self.observed_demand(&Pod::known_total)?),
        };
        Some(Charge { queue, counted_from, demand })
    }

    fn typed_demand(&self, count: &TypedCount) -> Demand {
        Demand {
            driver: Some(count.driver.total(&self.capacity)),
            each: count.executor.total(&self.capacity),
            noun: "executor",
            at_once: count.executors,
            peak: Some(count.executors),
        }
    }

    fn template_demand(&self) -> Option<Demand> {
        let demand = self.observed_demand(&Pod::known_total)?;
        let is_whole = self.observed()?.context.is_queued_whole;
        Some(Demand { at_once: demand.peak.filter(|_| is_whole).unwrap_or(1), ..demand })
    }
}
