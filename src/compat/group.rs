//! The released model of a job's queue.

use crate::sizing::cause;
use crate::sizing::model::queueing::{self, Minimums};
use crate::sizing::model::scheduler;
use crate::sizing::schedulers::{coscheduling, kueue, volcano};
use crate::sizing::spark::role::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheduler {
    Volcano,
    Coscheduling,
    Kueue,
    Unnamed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sizing {
    Declared,
    ChosenByPerson,
    Absent,
    NotLookedUp,
    Unreachable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub minimums: Minimums,
    pub task_members: u64,
    pub executor_task_members: u64,
    pub sizing: Sizing,
    pub is_readable: bool,
    pub started_with: Option<Minimums>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Declared,
    Grouped(Group),
    Submitted(Option<Group>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queueing {
    pub scheduler: Scheduler,
    pub is_annotated: Option<bool>,
    pub only: Option<Role>,
    pub stage: Stage,
}

impl Queueing {
    pub fn includes(&self, role: Role) -> bool {
        self.only.is_none_or(|only| only == role)
    }

    pub fn group(&self) -> Option<&Group> {
        match &self.stage {
            Stage::Grouped(group) => Some(group),
            _ => None,
        }
    }

    pub(super) fn frozen(queueing: &queueing::Queueing) -> Self {
        let stage = match &queueing.stage {
            queueing::Stage::Declared => Stage::Declared,
            queueing::Stage::Grouped(group) => Stage::Grouped(Group::frozen(group)),
            queueing::Stage::Submitted(group) => {
                Stage::Submitted(group.as_ref().map(Group::frozen))
            }
        };
        let mut named = [Scheduler::Volcano, Scheduler::Coscheduling, Scheduler::Kueue].into_iter();
        let scheduler =
            named.find(|it| it.thawed() == queueing.scheduler).unwrap_or(Scheduler::Unnamed);
        Self { scheduler, is_annotated: queueing.is_annotated, only: queueing.only, stage }
    }

    pub(super) fn thawed(&self) -> queueing::Queueing {
        let stage = match &self.stage {
            Stage::Declared => queueing::Stage::Declared,
            Stage::Grouped(group) => queueing::Stage::Grouped(group.thawed()),
            Stage::Submitted(group) => {
                queueing::Stage::Submitted(group.as_ref().map(Group::thawed))
            }
        };
        let scheduler = self.scheduler.thawed();
        queueing::Queueing {
            scheduler,
            is_annotated: self.is_annotated,
            can_reserve: true,
            only: self.only,
            stage,
        }
    }
}

impl Scheduler {
    pub(super) fn thawed(self) -> Option<&'static scheduler::Scheduler> {
        match self {
            Self::Volcano => Some(&volcano::SCHEDULER),
            Self::Coscheduling => Some(&coscheduling::SCHEDULER),
            Self::Kueue => Some(&kueue::SCHEDULER),
            Self::Unnamed => None,
        }
    }
}

impl Sizing {
    pub(super) fn frozen(sizing: &queueing::Sizing) -> Self {
        match sizing {
            queueing::Sizing::Annotation | queueing::Sizing::Application { .. } => Self::Declared,
            queueing::Sizing::ChosenByPerson => Self::ChosenByPerson,
            queueing::Sizing::Absent => Self::Absent,
            queueing::Sizing::NotLookedUp => Self::NotLookedUp,
            queueing::Sizing::Unreachable(cause) => {
                Self::Unreachable(cause::origin(cause).to_owned())
            }
        }
    }

    pub(super) fn thawed(&self) -> queueing::Sizing {
        match self {
            Self::Declared => queueing::Sizing::Annotation,
            Self::ChosenByPerson => queueing::Sizing::ChosenByPerson,
            Self::Absent => queueing::Sizing::Absent,
            Self::NotLookedUp => queueing::Sizing::NotLookedUp,
            Self::Unreachable(cause) => queueing::Sizing::Unreachable(cause.clone()),
        }
    }
}

impl Group {
    pub(super) fn frozen(group: &queueing::Group) -> Self {
        let queueing::Group {
            name,
            minimums,
            task_members,
            executor_task_members,
            is_readable,
            started_with,
            ..
        } = group.clone();
        let sizing = Sizing::frozen(&group.sizing);
        Self {
            name,
            minimums,
            task_members,
            executor_task_members,
            sizing,
            is_readable,
            started_with,
        }
    }

    fn thawed(&self) -> queueing::Group {
        let Self {
            name,
            minimums,
            task_members,
            executor_task_members,
            is_readable,
            started_with,
            ..
        } = self.clone();
        let (sizing, owner) = (self.sizing.thawed(), None);
        queueing::Group {
            name,
            minimums,
            task_members,
            executor_task_members,
            sizing,
            is_readable,
            started_with,
            owner,
            declared: None,
        }
    }
}
