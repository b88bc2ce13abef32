//! How a job is queued, and the PodGroup that holds its place.

use super::case::Case;
use super::scheduler::Scheduler;
use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::spark::role::Role;

/// What a group waits for before it starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Minimums {
    pub resources: Resources,
    /// Zero where unset.
    pub members: u64,
}

/// What a group is sized from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sizing {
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
    Unreachable(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub name: String,
    pub minimums: Minimums,
    /// Volcano's `minTaskMember`, summed.
    pub task_members: u64,
    /// The share of that sum under a task named for executors.
    pub executor_task_members: u64,
    pub sizing: Sizing,
    /// False where one of its numbers is malformed.
    pub is_readable: bool,
    /// What it held when it left Pending, and is never raised above.
    pub started_with: Option<Minimums>,
    /// The application that an owner reference or a label names.
    pub owner: Option<(Kind, String)>,
    /// The job that it was declared for, beside a conf that was really submitted.
    pub declared: Option<Box<Case>>,
}

/// Equal where they are sized alike.
impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        (&self.minimums, &self.sizing, self.is_readable)
            == (&other.minimums, &other.sizing, other.is_readable)
            && (self.task_members, self.executor_task_members)
                == (other.task_members, other.executor_task_members)
    }
}

/// Where in its life a job is being judged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stage {
    /// As a SparkApplication, before any group exists.
    Declared,
    /// As its PodGroup.
    Grouped(Group),
    /// As its driver's ConfigMap, with the group that the driver joined if that could be fetched.
    Submitted(Option<Group>),
}

#[derive(Clone, Debug, PartialEq)]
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
