//! What a queue counts of a job where no PodGroup tells it the size.

use super::demand::Demand;
use super::gang::Gang;
use super::membership::{QueueMembership, QueueName};
use super::operator_count::OperatorCount;
use super::pod::Pod;
use super::typed_count::TypedCount;
use super::workload::Workload;
use crate::spark::Role;

/// The object from which a queue counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CountedFrom<'c> {
    Application(&'c TypedCount),
    /// The entry that an operator makes for its object.
    Operator,
    /// A template, or a pod that is neither driver nor executor.
    Pods,
    Driver,
    /// The driver, once for each member of its gang.
    DriversGang,
    Executors,
}

#[derive(Clone)]
pub(crate) struct Charge<'c> {
    pub queue: &'c QueueName,
    /// Who counts in this way: the scheduler, or only some releases.
    pub counter: &'static str,
    pub counted_from: CountedFrom<'c>,
    pub demand: Demand,
}

impl Workload {
    pub(crate) fn membership(&self, role: Role) -> Option<&QueueMembership> {
        self.pods().find(|pod| pod.role == role)?.context.membership.as_deref()
    }

    /// One for each way that the job may be counted. There is none where no such queue has the
    /// job, or its sizes are unknown.
    pub(crate) fn charges(&self) -> Vec<Charge<'_>> {
        let Some(queue) = self.queue.as_ref().filter(|it| it.scheduler.group().is_none()) else {
            return self.charge_of_pod().into_iter().collect();
        };
        let charge =
            |counter, counted_from, demand| Charge { queue, counter, counted_from, demand };
        if !self.told.typed_counts.is_empty() {
            let counts = self.told.typed_counts.iter();
            return counts
                .map(|it| charge(it.counter, CountedFrom::Application(it), self.typed_demand(it)))
                .collect();
        }
        let only = match self.told.operator_count.as_deref() {
            Some(OperatorCount { counter, demand }) => {
                demand.clone().ok().map(|it| charge(*counter, CountedFrom::Operator, it))
            }
            None => {
                self.template_demand().map(|it| charge(queue.scheduler.name, CountedFrom::Pods, it))
            }
        };
        only.into_iter().collect()
    }

    fn charge_of_pod(&self) -> Option<Charge<'_>> {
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
        Some(Charge { queue, counter: queue.scheduler.name, counted_from, demand })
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
