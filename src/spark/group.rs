//! How an application is queued, and the PodGroup that holds its place.

use super::resources::Resources;
use super::role::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheduler {
    Volcano,
    /// Checks for free room, and holds none.
    Coscheduling,
    Kueue,
    /// None that the object shows.
    Unnamed,
}

/// What a group waits for before it starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Minimums {
    pub resources: Resources,
    /// Zero where unset.
    pub members: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sizing {
    /// By the annotation or a SparkApplication.
    Declared,
    /// By Kubeflow's `batchSchedulerOptions.resources`.
    ChosenByPerson,
    /// There is nothing to size it from.
    Absent,
    /// It has a SparkApplication, but `lookups` is off.
    NotLookedUp,
    /// Its SparkApplication could not be fetched, for this reason.
    Unreachable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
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
}

/// Where in its life an application is being judged.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// As a SparkApplication, before any group exists.
    Declared,
    /// As its PodGroup.
    Grouped(Group),
    /// As its driver's ConfigMap, with the group that the driver joined if that could be fetched.
    Submitted(Option<Group>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queueing {
    pub scheduler: Scheduler,
    /// Whether an annotation asks to reserve the maximum. `None` where that cannot be seen.
    pub is_annotated: Option<bool>,
    /// The one role whose pods join the group, if not both.
    pub only: Option<Role>,
    pub stage: Stage,
}

impl Queueing {
    pub fn includes(&self, role: Role) -> bool {
        self.only.is_none_or(|only| only == role)
    }

    /// The group being admitted.
    pub fn group(&self) -> Option<&Group> {
        match &self.stage {
            Stage::Grouped(group) => Some(group),
            _ => None,
        }
    }
}
