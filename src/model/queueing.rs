//! How a job is queued, and the PodGroup that holds its place.

use super::scheduler::Scheduler;
use crate::cause::Cause;
use crate::kubernetes::{Kind, Resources};
use crate::spark::Role;

/// What a group waits for before it starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Minimums {
    pub resources: Resources,
    /// Zero where unset.
    pub members: u64,
}

/// What a group is sized from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum GroupSizeSource {
    /// The job's author declared its conf on the group.
    Annotation,
    /// A SparkApplication, whose operator may keep the group from one run to the next.
    Application {
        outlives_a_run: bool,
    },
    /// Kubeflow's `batchSchedulerOptions.resources`.
    ChosenByPerson,
    Absent,
    /// It has a SparkApplication, but `lookups` is off.
    NotLookedUp,
    /// Its SparkApplication could not be fetched, for this reason.
    Unreachable(Cause),
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub name: String,
    pub minimums: Minimums,
    /// Volcano's `minTaskMember`, summed.
    pub task_members: u64,
    /// The share of that sum under a task named for executors.
    pub executor_task_members: u64,
    pub sizing: GroupSizeSource,
    /// False where one of its numbers is malformed.
    pub is_readable: bool,
    /// What it held when it left Pending, and is never raised above.
    pub started_with: Option<Minimums>,
    /// The application that an owner reference or a label names.
    pub owner: Option<(Kind, String)>,
}

impl Group {
    fn is_sized_like(&self, other: &Self) -> bool {
        let Self {
            minimums,
            task_members,
            executor_task_members,
            sizing,
            is_readable,
            name: _,
            started_with: _,
            owner: _,
        } = self;
        (minimums, sizing, is_readable) == (&other.minimums, &other.sizing, &other.is_readable)
            && (task_members, executor_task_members)
                == (&other.task_members, &other.executor_task_members)
    }
}

/// Where in its life a job is being judged.
#[derive(Clone, Debug)]
pub(crate) enum Stage {
    /// As a SparkApplication, before any group exists.
    Declared,
    /// As its PodGroup.
    Grouped(Group),
    /// As its driver's ConfigMap, with the group that the driver joined if that could be fetched.
    Submitted(Option<Group>),
}

#[derive(Clone, Debug)]
pub(crate) struct Queueing {
    /// `None` where the object shows none whose queue is read.
    pub scheduler: Option<&'static Scheduler>,
    /// Whether an annotation asks to reserve the maximum. `None` where that cannot be seen.
    pub is_annotated: Option<bool>,
    /// False where nothing would act on a request to reserve the maximum.
    pub can_reserve: bool,
    /// The one role whose pods join the group, if not both.
    pub only: Option<Role>,
    pub stage: Stage,
}

impl Queueing {
    pub(crate) fn is_sized_like(&self, other: &Self) -> bool {
        let Self { scheduler, is_annotated, can_reserve, only, stage } = self;
        let is_stage_alike = match (stage, &other.stage) {
            (Stage::Grouped(group), Stage::Grouped(other))
            | (Stage::Submitted(Some(group)), Stage::Submitted(Some(other))) => {
                group.is_sized_like(other)
            }
            (Stage::Declared, Stage::Declared)
            | (Stage::Submitted(None), Stage::Submitted(None)) => true,
            _ => false,
        };
        is_stage_alike
            && (scheduler, is_annotated, can_reserve, only)
                == (&other.scheduler, &other.is_annotated, &other.can_reserve, &other.only)
    }

    pub(crate) fn includes(&self, role: Role) -> bool {
        self.only.is_none_or(|only| only == role)
    }

    /// The group being admitted.
    pub(crate) fn group(&self) -> Option<&Group> {
        match &self.stage {
            Stage::Grouped(group) => Some(group),
            _ => None,
        }
    }
}
