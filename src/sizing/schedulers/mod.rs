//! One file a scheduler: how a job asks for it, what it counts and when, and what it holds.

use super::kubernetes::view::{Metadata, Workload};
use super::model::charge::{QueueName, Ticket};
use super::model::scheduler::{PodMarks, Scheduler};
use super::spark::conf::Conf;

listed! {
    /// Of two that answer, the first is meant.
    SCHEDULER: Scheduler = [
        pub(crate) volcano,
        pub(crate) yunikorn,
        pub(crate) kueue,
        pub(crate) coscheduling,
    ]
}

pub(crate) fn find(is_it: impl Fn(&Scheduler) -> bool) -> Option<&'static Scheduler> {
    ALL.iter().copied().find(|scheduler| is_it(scheduler))
}

/// Every scheduler that an application asks for, with the one that its operator is told first.
pub(crate) fn chosen(
    batch_scheduler: &str,
    conf: &Conf,
    metadata: &Metadata,
) -> Vec<&'static Scheduler> {
    let named = find(|scheduler| (scheduler.answers_to)(batch_scheduler));
    let others = ALL.iter().copied();
    let implied = others
        .filter(|other| (other.is_named_in)(conf) || (other.queue_named_by)(metadata).is_some());
    named.into_iter().chain(implied).collect()
}

pub(crate) fn asked_by(metadata: &Metadata) -> Option<&'static Scheduler> {
    find(|scheduler| (scheduler.queue_named_by)(metadata).is_some())
}

pub(crate) fn queue_named_by(metadata: &Metadata) -> Option<QueueName> {
    let scheduler = asked_by(metadata)?;
    Some(QueueName { scheduler, name: (scheduler.queue_named_by)(metadata)?.to_owned() })
}

/// The scheduler in whose queue an object that holds a template is.
pub(crate) fn holding(object: &Workload) -> Option<&'static Scheduler> {
    let template = &object.spec.template.as_ref()?.metadata;
    asked_by(&object.metadata).or_else(|| find(|scheduler| (scheduler.holds_template)(template)))
}

pub(crate) fn ticket_of(pod: &Metadata) -> Option<Box<Ticket>> {
    let queue = queue_named_by(pod)?;
    Some(Box::new(Ticket { gang: (queue.scheduler.gang_of)(pod), queue }))
}

pub(crate) fn having_counted(pod: &PodMarks) -> Option<&'static Scheduler> {
    find(|scheduler| (scheduler.has_counted)(pod))
}

pub(crate) fn is_placeholder(pod: &Workload) -> bool {
    ALL.iter().any(|scheduler| (scheduler.is_placeholder)(pod))
}

/// The group that a pod with this metadata joins, and whose it is.
pub(crate) fn group_joined_by(pod: &Metadata) -> Option<(&'static Scheduler, String)> {
    let joined = |scheduler: &&'static Scheduler| {
        Some((*scheduler, scheduler.group()?.joined_by.on(pod)?.to_owned()))
    };
    ALL.iter().find_map(joined)
}
