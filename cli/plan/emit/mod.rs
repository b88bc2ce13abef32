//! What `plan --emit` writes. Each is judged with the job as it will then be submitted.

mod declaration;
mod pod_group;
mod task_groups;

use clap::{Args, ValueEnum};
use spark_sizing_policy::{Total, Verdict};

use super::job::Job;
use super::review::{Reviewed, Reviewer, repaired};
use crate::problem::Problem;

const RESERVE: &str = "spark-sizing/reserve-max-executors";
const SCHEDULER: &str = "spark.kubernetes.scheduler.name";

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

#[derive(Args)]
pub struct Wishes {
    /// With --emit volcano or yunikorn, hold room for a dynamic job's maximum
    #[arg(long, requires = "emit")]
    reserve_max: bool,
    /// With --emit volcano, the PodGroup's queue
    #[arg(long, requires = "emit", value_name = "NAME")]
    queue: Option<String>,
}

/// The review, and the text unless the job's size is unknown.
type Made = Result<(Reviewed, Option<String>), Problem>;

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

impl Wishes {
    /// What a scheduler that holds room is to hold.
    fn held(&self, verdict: &Verdict) -> Option<Total> {
        let reservation = verdict.reservation()?;
        Some(reservation.at_maximum.filter(|_| self.reserve_max).unwrap_or(reservation.plain))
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

/// The job before any scheduler has counted it, when every repair still has room.
fn without_groups(job: &Job) -> Job {
    let mut job = job.clone();
    let marks =
        [".pod.featureSteps", "/pod-group", "/group-name", "/task-groups", "/task-group-name"];
    job.conf.0.retain(|key, _| !marks.iter().any(|mark| key.ends_with(mark)));
    job
}

/// Sets what the line lacks for the emitted text to take effect, and says so.
fn require(job: &mut Job, key: &str, value: &str) {
    if job.conf.get(key) != Some(value) {
        job.conf.set(key, value);
        job.notes.push(format!("Add to the line: --conf {key}={value}"));
    }
}

/// The review alone, which says which size could not be read.
fn unsized_job(job: Job, reviewer: &mut Reviewer) -> Made {
    let reviewed = reviewer.review(job, None)?;
    match reviewed.findings.first() {
        _ if reviewed.status() == spark_sizing_policy::Status::Denied => Ok((reviewed, None)),
        finding => {
            let cause = finding.map(|it| format!(": {}", it.message())).unwrap_or_default();
            Err(Problem::new("--emit", format!("the job's size is unknown{cause}")))
        }
    }
}
