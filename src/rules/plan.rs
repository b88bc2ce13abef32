//! What an application adds up to, as its pods will be after this policy's own fixes.

use std::fmt;

use crate::finding::{Action, Rule};
use crate::settings::{Reserve, Settings};
use crate::spark::allocation::Allocation;
use crate::spark::group::{Queueing, Scheduler};
use crate::spark::resources::Resources;
use crate::spark::role::Role;
use crate::spark::role_pod::RolePod;
use crate::spark::subject::Subject;
use crate::units::Quantity;

/// `driver + N x executor`.
#[derive(Clone, Debug)]
pub struct Total {
    pub has_driver: bool,
    pub executors: u64,
    pub resources: Resources,
}

/// Names the pods counted, ready for the word "need".
impl fmt::Display for Total {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.has_driver, self.executors) {
            (true, 0) => formatter.write_str("the driver"),
            (true, 1) => formatter.write_str("the driver and 1 executor"),
            (true, count) => write!(formatter, "the driver and {count} executors"),
            (false, 1) => formatter.write_str("1 executor"),
            (false, count) => write!(formatter, "{count} executors"),
        }
    }
}

/// One whole pod's requests.
pub fn pod_total(pod: &RolePod, subject: &Subject, settings: &Settings) -> Option<Resources> {
    let mut memory = pod.memory()?;
    // A driver's pod does not show its heap, so only an executor is ever raised.
    let is_counted =
        subject.queueing.as_ref().is_some_and(|queueing| queueing.scheduler == Scheduler::Kueue);
    if pod.role == Role::Executor
        && settings.action(Rule::MemoryHeadroom) == Action::Fix
        && !is_counted
    {
        memory = memory.max(
            settings.headroom.with_overhead(pod.heap.value()?).plus(pod.additions.scratch.sized),
        );
    }
    Some(pod.additions.rest.total(pod.cpu_request.value()?, memory.into()))
}

/// The pods of the roles that `includes` accepts, with `count` choosing the number of executors.
pub fn total(
    subject: &Subject,
    settings: &Settings,
    includes: &dyn Fn(Role) -> bool,
    count: &dyn Fn(&Allocation) -> u64,
) -> Option<Total> {
    let application =
        subject.application.as_ref().filter(|application| application.is_shape_known)?;
    let mut total = Total { has_driver: false, executors: 0, resources: Resources::default() };
    for pod in application.pods().filter(|pod| includes(pod.role)) {
        let pods = if pod.role == Role::Driver {
            total.has_driver = true;
            1
        } else {
            total.executors = count(application.allocation.as_ref()?);
            total.executors
        };
        total.resources.add(&pod_total(pod, subject, settings)?, pods);
    }
    let memory = total.resources.get("memory").ceil_mebibytes();
    total.resources.set("memory", Quantity::from(memory));
    Some(total)
}

/// Whether a dynamic application here has room held for its maximum.
pub fn reserves_maximum(queueing: &Queueing, settings: &Settings) -> bool {
    let is_annotated = queueing.is_annotated == Some(true);
    queueing.scheduler != Scheduler::Coscheduling
        && match settings.reserve {
            Reserve::Annotated => is_annotated,
            Reserve::Max => is_annotated || queueing.scheduler != Scheduler::Unnamed,
            Reserve::Initial => false,
        }
}

/// What the application's PodGroup must hold.
pub fn reservation(subject: &Subject, settings: &Settings) -> Option<Total> {
    let queueing = subject.queueing.as_ref();
    let is_reserving = queueing.is_some_and(|queueing| reserves_maximum(queueing, settings));
    let count = |allocation: &Allocation| {
        allocation.most().filter(|_| is_reserving).map_or(allocation.starting(), |most| most.value)
    };
    total(
        subject,
        settings,
        &|role| queueing.is_none_or(|queueing| queueing.includes(role)),
        &count,
    )
}

/// The queueing of an application whose executors are both dynamic and part of it.
pub(super) fn dynamic_queueing(subject: &Subject) -> Option<(&Queueing, &Allocation)> {
    let queueing =
        subject.queueing.as_ref().filter(|queueing| queueing.includes(Role::Executor))?;
    let allocation = subject.application.as_ref()?.allocation.as_ref()?;
    allocation.is_dynamic().then_some((queueing, allocation))
}
