//! What every emitter shares: the flags that it obeys, and the steps before and after it.

use clap::Args;
use spark_sizing_policy::{Status, Total, Verdict};

use crate::plan::job::Job;
use crate::plan::review::{Reviewed, Reviewer};
use crate::problem::Problem;

pub const RESERVE: &str = "spark-sizing/reserve-max-executors";
pub const SCHEDULER: &str = "spark.kubernetes.scheduler.name";

#[derive(Args)]
pub struct Wishes {
    /// With --emit volcano or yunikorn, hold room for a dynamic job's maximum
    #[arg(long, requires = "emit")]
    pub reserve_max: bool,
    /// With --emit volcano, the PodGroup's queue
    #[arg(long, requires = "emit", value_name = "NAME")]
    pub queue: Option<String>,
}

/// The review, and the text unless the job's size is unknown.
pub type Made = Result<(Reviewed, Option<String>), Problem>;

impl Wishes {
    /// What a scheduler that holds room is to hold.
    pub fn held(&self, verdict: &Verdict) -> Option<Total> {
        let reservation = verdict.reservation()?;
        Some(reservation.at_maximum.filter(|_| self.reserve_max).unwrap_or(reservation.plain))
    }
}

/// The job before any scheduler has counted it, when every repair still has room.
pub fn without_groups(job: &Job) -> Job {
    let mut job = job.clone();
    let marks =
        [".pod.featureSteps", "/pod-group", "/group-name", "/task-groups", "/task-group-name"];
    job.conf.0.retain(|key, _| !marks.iter().any(|mark| key.ends_with(mark)));
    job
}

/// Sets what the line lacks for the emitted text to take effect, and says so.
pub fn require(job: &mut Job, key: &str, value: &str) {
    if job.conf.get(key) != Some(value) {
        job.conf.set(key, value);
        job.notes.push(format!("Add to the line: --conf {key}={value}"));
    }
}

/// The review alone, which says which size could not be read.
pub fn unsized_job(job: Job, reviewer: &mut Reviewer) -> Made {
    let reviewed = reviewer.review(job, None)?;
    match reviewed.findings.first() {
        _ if reviewed.status() == Status::Denied => Ok((reviewed, None)),
        finding => {
            let cause = finding.map(|it| format!(": {}", it.message())).unwrap_or_default();
            Err(Problem::new("--emit", format!("the job's size is unknown{cause}")))
        }
    }
}
