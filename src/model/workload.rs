//! All that the rules know of one object, whatever its kind.

use super::capacity::Capacity;
use super::conf_key::ConfKey;
use super::conf_place::ConfPlace;
use super::field::Change;
use super::finding::Finding;
use super::gang::Gang;
use super::membership::QueueName;
use super::operator_count::OperatorCount;
use super::pod::Pod;
use super::queueing::{Group, Queueing};
use super::siblings::Overgrown;
use super::target::PatchTarget;
use super::task_groups::TaskGroups;
use super::typed_count::TypedCount;
use crate::kubernetes::{ByDimension, Resources};
use crate::reading::{ConfValue, Fault, Notes, Source, Stated};
use crate::spark::allocation::STREAMING;
use crate::spark::{Allocation, Guess, Keys, Launcher, Role};
use crate::units::{Mebibytes, Quantity};

#[derive(Clone, Debug)]
pub(crate) enum Count {
    One,
    /// `None` where their number cannot be read.
    Executors(Option<Allocation>),
    Replicas {
        fewest: u64,
        most: u64,
    },
}

/// Pods that are all alike.
#[derive(Clone, Debug)]
pub(crate) struct PodSet {
    pub pod: Pod,
    pub count: Count,
}

/// The application whose pods are planned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Job {
    pub launcher: Launcher,
    /// False where the mode, the master or the language cannot be read.
    pub is_shape_known: bool,
    /// The settings that bound a dynamic number of executors.
    pub allocation_keys: &'static Keys,
    /// The fewest executors that a dynamic job shrinks to. Spark refuses a lower maximum.
    pub minimum: u64,
}

/// A container that looks like a worker, though nothing proves it one.
#[derive(Clone, Debug)]
pub(crate) struct LikelyWorker {
    pub container: String,
    pub has_sidecars: bool,
    pub signs: Vec<String>,
    /// Its cores and pool, then its requests and limits. They only tell whether an update resizes it.
    pub variables: [Option<String>; 2],
    pub amounts: [[Option<Quantity>; 2]; 2],
}

/// How far an object is past the point at which a person would see a denial.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Lifecycle {
    #[default]
    New,
    /// A pod that a controller makes from a stored template, perhaps in place of one that ran.
    Replica,
    /// A group that its scheduler has admitted.
    Started,
    /// A job that may never be submitted, or not under these settings.
    Unsure,
}

/// What an update leaves of a worker that may have been running.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorkerHistory {
    /// Whether its cores, or its pool, may be derived: they were before, or their source is edited.
    pub may_derive: ByDimension<bool>,
    /// The pool that the policy gave it, unless its memory is edited.
    pub least_pool: Mebibytes,
}

/// What a job's scheduler is told of it, other than by a PodGroup's `minResources`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Told {
    /// The `minResources` that a person has chosen for the application's group.
    pub chosen_reservation: Option<Resources>,
    /// One for each way that the queue's releases count. No request shows which is installed.
    pub typed_counts: Vec<TypedCount>,
    pub operator_count: Option<Box<OperatorCount>>,
    /// The gang that the object is.
    pub gang: Option<Gang>,
    pub task_groups: Option<Box<TaskGroups>>,
    /// The job that its group was declared for, beside a conf that was really submitted.
    pub groups_job: Option<Box<Workload>>,
    /// The job as the driver's pod shows it: from its declared conf, or from its application.
    pub drivers_job: Option<Box<Workload>>,
}

/// What reading the object has found, each for one rule to report.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    pub likely_worker: Option<LikelyWorker>,
    /// The checks that Spark will fail as it starts.
    pub refusals: Vec<Fault>,
    /// Sizing settings that have no effect.
    pub ignored: Vec<Fault>,
    /// Objects that were looked up and do not exist. What they would have held is moot.
    pub missing: Notes,
    pub overgrown: Option<Box<Overgrown>>,
    /// It has the label of a held executor, and so would not be counted, but no gate.
    pub has_stray_label: bool,
}

/// What the object was before an update. It is all empty in any other request.
#[derive(Clone, Debug, Default)]
pub(crate) struct Update {
    pub worker_history: Option<WorkerHistory>,
    /// The running pod, where this is a change to its resources.
    pub resized_from: Option<Box<Pod>>,
    /// What all the replicas requested.
    pub scaled_from: Option<Resources>,
    /// The update changes no size, but only adds replicas.
    pub is_only_rescaled: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Workload {
    /// The pod that the object is or holds, if any, and then the pods that it will produce.
    pub sets: Vec<PodSet>,
    pub job: Option<Job>,
    pub queueing: Option<Queueing>,
    /// The queue that the object itself names.
    pub queue: Option<QueueName>,
    pub told: Told,
    pub capacity: Capacity,
    pub notes: Notes,
    pub remarks: Remarks,
    pub update: Update,
    pub lifecycle: Lifecycle,
    pub guess: Option<Guess>,
    pub is_being_deleted: bool,
    /// No later request will tell of the fixes to its planned pods, so this verdict does.
    pub is_preview: bool,
    /// `None` where nothing can be written.
    pub target: Option<PatchTarget>,
}

impl Workload {
    /// An object that is Spark's, but of which nothing can be sized.
    pub(crate) fn of_notes(notes: Notes) -> Self {
        Self { notes, ..Self::default() }
    }

    pub(crate) fn pods(&self) -> impl Iterator<Item = &Pod> {
        self.sets.iter().map(|set| &set.pod)
    }

    pub(crate) fn observed(&self) -> Option<&Pod> {
        self.pods().find(|pod| !pod.is_planned())
    }

    pub(crate) fn planned(&self) -> impl Iterator<Item = &Pod> {
        self.pods().filter(|pod| pod.is_planned())
    }

    pub(crate) fn each_pod<F: IntoIterator<Item = Finding>>(
        &self,
        check: impl Fn(&Pod) -> F,
    ) -> Option<Vec<Finding>> {
        Some(self.pods().flat_map(check).collect())
    }

    pub(crate) fn allocation(&self) -> Option<&Allocation> {
        self.sets.iter().find_map(|set| match &set.count {
            Count::Executors(allocation) => allocation.as_ref(),
            _ => None,
        })
    }

    pub(crate) fn conf_place(&self) -> Option<&ConfPlace> {
        self.target.as_ref()?.conf.as_ref()
    }

    pub(crate) fn leaves_repairs_to_runs(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.leaves_repairs_to_runs)
    }

    /// Makes the change that a later stage will make, for the planned pods of this role.
    pub(crate) fn apply_planned_fix(&mut self, role: Role, change: &Change) {
        if change.field.conf_key().is_some_and(ConfKey::is_maximum) {
            change.value.parse().into_iter().for_each(|most| self.cap(most));
        }
        self.told.task_groups.iter_mut().for_each(|groups| groups.apply(change));
        let pods = self.sets.iter_mut().map(|set| &mut set.pod);
        pods.filter(|pod| pod.is_planned() && pod.role == role)
            .for_each(|pod| pod.apply_planned_fix(change));
    }

    /// Gives a dynamic job this maximum.
    pub(crate) fn cap(&mut self, most: u64) {
        let key = self.job.map_or("", |job| job.allocation_keys.maximum);
        for set in &mut self.sets {
            if let Count::Executors(Some(Allocation::Dynamic { maximum, .. })) = &mut set.count {
                let setting = ConfValue::new(key, &most.to_string(), Source::Object);
                *maximum = Some(Stated { value: most, setting });
            }
        }
    }

    /// The group being admitted.
    pub(crate) fn group(&self) -> Option<&Group> {
        self.queueing.as_ref()?.group()
    }

    pub(crate) fn is_replica(&self) -> bool {
        self.lifecycle == Lifecycle::Replica
    }

    /// Its executors come and go by DStreams' own allocator.
    pub(crate) fn is_streaming(&self) -> bool {
        self.job.is_some_and(|job| *job.allocation_keys == STREAMING)
    }

    /// What a template's replicas request together, at their most.
    pub(crate) fn replicas_total(&self) -> Option<(u64, Resources)> {
        let PodSet { pod, count: Count::Replicas { most, .. } } = self.sets.first()? else {
            return None;
        };
        let mut total = Resources::default();
        total.add(&pod.total(), *most);
        Some((*most, total))
    }

    pub(crate) fn has_varying_replicas(&self) -> bool {
        self.sets
            .iter()
            .any(|set| matches!(set.count, Count::Replicas { fewest, most } if fewest < most))
    }

    /// Equal in how many replicas there are, and in whose queue.
    pub(crate) fn is_scaled_like(&self, other: &Self) -> bool {
        let scale = |set: &PodSet| match set.count {
            Count::Replicas { fewest, most } => Some((fewest, most, set.pod.context.queued_in)),
            _ => None,
        };
        self.sets.iter().map(scale).eq(other.sets.iter().map(scale))
    }
}
