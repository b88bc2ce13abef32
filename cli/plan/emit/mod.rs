//! What `plan --emit` writes. Each is judged with the job as it will then be submitted.

mod declaration;
mod pod_group;
mod support;
mod task_groups;

use clap::ValueEnum;

use super::job::Job;
use super::review::{Reviewer, repaired};
use crate::problem::Problem;
pub use support::Wishes;
use support::{Made, without_groups};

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
    pub fn make(self, job: Job, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
        if wishes.queue.is_some() && self != Self::Volcano {
            return Err(Problem::new("--queue", "is only for --emit volcano"));
        } else if wishes.reserve_max && self == Self::Coscheduling {
            return Err(Problem::new("--reserve-max", "coscheduling holds no room"));
        }
        match self {
            Self::Volcano => pod_group::for_volcano(job, wishes, reviewer),
            Self::Coscheduling => pod_group::for_coscheduling(job, reviewer),
            Self::Yunikorn => task_groups::make(job, wishes, reviewer),
            Self::Conf => conf(&job, wishes, reviewer),
        }
    }
}

fn conf(given: &Job, wishes: &Wishes, reviewer: &mut Reviewer) -> Made {
    let verdict = reviewer.verdict(&without_groups(given), true)?;
    let mut job = given.clone();
    job.conf.0.extend(repaired(&without_groups(given), &verdict).conf.0);
    if reviewer.verdict(&job, false)?.findings().any(|it| it.rule() == "task-group-mismatch") {
        task_groups::define(&mut job, wishes, &verdict);
    }
    let changed = job.conf.0.iter().filter(|(key, value)| given.conf.get(key) != Some(value));
    let notes: Vec<_> = changed.map(|(key, value)| format!("Repaired: {key}={value}")).collect();
    job.notes.extend(notes);
    job.notes
        .push("Pass it as --properties-file, in place of --conf and the sizing options.".into());
    let (text, group) = (job.conf.to_string(), job.volcano_group()?);
    Ok((reviewer.review(job, group)?, Some(text)))
}
