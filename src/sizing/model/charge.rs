//! What a queue counts of a job where no PodGroup tells it the size.

use super::capacity::Capacity;
use super::case::Case;
use super::demand::Demand;
use super::pod::Pod;
use super::scheduler::Scheduler;
use crate::sizing::kubernetes::resources::{Dimension, Resources, RestOfPod};
use crate::sizing::spark::role::Role;
use crate::sizing::units::Quantity;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueueName {
    pub scheduler: &'static Scheduler,
    pub name: String,
}

/// A pod's own place in a queue.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub queue: QueueName,
    pub gang: Option<Gang>,
}

/// Pods that are admitted together, and that no object sizes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gang {
    pub name: String,
    /// The field or annotation that gives `size`.
    pub field: &'static str,
    pub size: u64,
    /// It does not wait for its members, and counts each as its first.
    pub starts_early: bool,
    /// The one role whose pods join it, where an annotation says so.
    pub only: Option<Role>,
}

/// What a queue reads in the typed fields of an application.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedCount {
    pub driver: TypedPod,
    pub executor: TypedPod,
    pub executors: u64,
    /// Typed dynamic allocation is on, for which the queue refuses the application.
    pub is_dynamic: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypedPod {
    /// CPU, then memory.
    pub requests: [Option<Quantity>; 2],
    pub limits: [Option<Quantity>; 2],
    pub rest: RestOfPod,
    /// The setting of a heap that Spark takes and the queue refuses.
    pub misspelled: Option<String>,
}

impl TypedPod {
    pub(crate) fn request_and_limit(&self, dimension: Dimension) -> [Option<Quantity>; 2] {
        [self.requests, self.limits].map(|[cpu, memory]| match dimension {
            Dimension::Cpu => cpu,
            Dimension::Memory => memory,
        })
    }

    /// A LimitRange's default comes before the limit.
    pub(crate) fn counted(&self, dimension: Dimension, capacity: &Capacity) -> Quantity {
        let [request, limit] = self.request_and_limit(dimension);
        request.or(capacity.default_request(dimension)).or(limit).unwrap_or_default()
    }

    fn total(&self, capacity: &Capacity) -> Resources {
        let [cpu, memory] = Dimension::BOTH.map(|dimension| self.counted(dimension, capacity));
        self.rest.total(cpu, memory)
    }
}

impl TypedCount {
    pub(crate) fn of(&self, role: Role) -> &TypedPod {
        if role == Role::Driver { &self.driver } else { &self.executor }
    }
}

/// The object from which a queue counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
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
    pub way: Way,
    pub demand: Demand,
}

impl Case {
    pub(crate) fn ticket(&self, role: Role) -> Option<&Ticket> {
        self.pods().find(|pod| pod.role == role)?.context.ticket.as_deref()
    }

    /// `None` where no such queue has the job, or its sizes are unknown.
    pub(crate) fn charge(&self) -> Option<Charge<'_>> {
        if let Some(queue) = self.queue.as_ref().filter(|it| it.scheduler.group().is_none()) {
            let (way, demand) = match &self.typed_count {
                Some(count) => (Way::Application, self.typed_demand(count)),
                None => (Way::Pods, self.template_demand()?),
            };
            return Some(Charge { queue, way, demand });
        }
        let pod = self.pods().find(|pod| pod.context.ticket.is_some())?;
        let Ticket { queue, gang } = pod.context.ticket.as_deref()?;
        let (way, demand) = match (pod.role, gang) {
            (Role::Driver, Some(Gang { starts_early: true, size, .. })) => {
                let (each, peak) = (pod.known_total()?, Some(*size));
                (Way::DriversGang, Demand { driver: None, each, noun: "pod", at_once: *size, peak })
            }
            (Role::Driver, _) => (Way::Driver, Demand::of_driver(pod.known_total()?)),
            (Role::Executor, _) => {
                let demand =
                    self.planned_demand(&|role| role == Role::Executor, &Pod::known_total)?;
                let size = gang.as_ref().map(|gang| gang.size);
                let (at_once, peak) = (size.unwrap_or(1), size.or(demand.peak));
                (Way::Executors, Demand { at_once, peak, ..demand })
            }
            _ => (Way::Pods, self.observed_demand(&Pod::known_total)?),
        };
        Some(Charge { queue, way, demand })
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
