//! What the rules may ask of a scheduler. Each scheduler's integration answers for one.

use super::capacity::{FailedLookup, QueueBound};
use super::gang::Gang;
use super::membership::QueueName;
use super::task_groups::TaskGroups;
use crate::kubernetes::{Kind, Lookups, Metadata, PodObject};
use crate::spark::Conf;

#[derive(Debug)]
pub(crate) struct Scheduler {
    pub name: &'static str,
    /// `None` where the policy does not read what it admits.
    pub queue: Option<Queue>,
    /// Whether an operator's `batchScheduler` with this value means this scheduler.
    pub answers_to: fn(&str) -> bool,
    pub is_named_in: fn(&Conf) -> bool,
    /// The queue that an object's own labels put it in.
    pub queue_named_by: for<'m> fn(&'m Metadata) -> Option<&'m str>,
    /// Whether a template shows that its holder is in this scheduler's queue, label or no label.
    pub holds_template: fn(&Metadata) -> bool,
    /// The gang that a queued pod's own marks put it in.
    pub gang_of: fn(&Metadata) -> Option<Gang>,
    /// It counts a job's pods before they exist, so their requests may no longer be raised.
    pub counts_ahead: bool,
    /// Whether a pod shows that it was counted in that way.
    pub has_counted: fn(&PodMarks) -> bool,
    /// The task groups that a driver's metadata defines. It is told whether any pod names one.
    pub task_groups_of: fn(&Metadata, bool) -> Option<Box<TaskGroups>>,
    /// Whether a pod only stands in for one of Spark's.
    pub is_placeholder: fn(&PodObject) -> bool,
}

/// How a scheduler admits a job.
#[derive(Debug)]
pub(crate) struct Queue {
    /// It keeps for the job what it admitted. Otherwise it only checks for free room.
    pub holds_room: bool,
    /// `None` where it takes the size from the job's own object, as an operator gives it.
    pub group: Option<GroupApi>,
    /// `None` where its queues have no bound that can be read.
    pub bound: Option<FetchBound>,
}

/// Gets the most that the named queue can ever give, from the job's namespace and from the objects
/// that are in none.
pub(crate) type FetchBound = fn(&QueueName, &Lookups, &Lookups) -> Result<QueueBound, FailedLookup>;

/// The object in which a scheduler is told a job's size.
#[derive(Debug)]
pub(crate) struct GroupApi {
    pub kind: Kind,
    pub joined_by: Mark,
    /// Whether the scheduler makes a group of this name for itself.
    pub is_its_own: fn(&str) -> bool,
    /// Kubeflow's operator makes such a group once, at a size that a person may choose. Otherwise it
    /// replaces the group for each run.
    pub is_made_once: bool,
    /// Whether Spark makes a group by itself under this conf, named `<app id>-podgroup`.
    pub is_made_by_spark: fn(&Conf) -> bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    Label(&'static str),
    Annotation(&'static str),
}

impl Mark {
    pub(crate) fn on<'m>(self, metadata: &'m Metadata) -> Option<&'m str> {
        match self {
            Self::Label(key) => metadata.labels.get(key),
            Self::Annotation(key) => metadata.annotations.get(key),
        }
    }
}

pub(crate) struct PodMarks<'m> {
    pub metadata: &'m Metadata<'m>,
    /// It is made from an object that a queue can count whole, as a StatefulSet or an application.
    pub has_parent: bool,
    pub is_template: bool,
}

impl Scheduler {
    /// A scheduler that nothing names and that does nothing, for the others to build on.
    pub(crate) const INERT: Self = Self {
        name: "",
        queue: None,
        answers_to: |_| false,
        is_named_in: |_| false,
        queue_named_by: |_| None,
        holds_template: |_| false,
        gang_of: |_| None,
        counts_ahead: false,
        has_counted: |_| false,
        task_groups_of: |_, _| None,
        is_placeholder: |_| false,
    };

    pub(crate) fn holds_room(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.holds_room)
    }

    pub(crate) fn group(&self) -> Option<&GroupApi> {
        self.queue.as_ref()?.group.as_ref()
    }
}

impl PartialEq for Scheduler {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
