//! What `plan --emit` writes. Each is judged with the job as it will then be submitted.

mod conf;
mod declaration;
mod pod_group;
mod support;
mod task_groups;

use clap::ValueEnum;

use super::job::Job;
use super::line::Line;
use super::review::Reviewer;
use crate::problem::Problem;
use support::Made;
pub use support::Wishes;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// A PodGroup template for Spark's Volcano step
    Volcano,
    /// A PodGroup for the coscheduling plugin
    Coscheduling,
    /// The value of yunikorn.apache.org/task-groups
    Yunikorn,
    /// The merged conf, with every repair made
    Conf,
}

impl Emit {
    pub fn make(self, job: Job, line: &Line, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
        if wishes.queue.is_some() && self != Self::Volcano {
            return Err(Problem::new("--queue", "is only for --emit volcano"));
        } else if wishes.reserve_max && self == Self::Coscheduling {
            return Err(Problem::new("--reserve-max", "coscheduling holds no room"));
        }
        match self {
            Self::Volcano => pod_group::for_volcano(job, wishes, reviewer),
            Self::Coscheduling => pod_group::for_coscheduling(job, reviewer),
            Self::Yunikorn => task_groups::make(job, wishes, reviewer),
            Self::Conf => conf::make(&job, line, wishes, reviewer),
        }
    }
}
