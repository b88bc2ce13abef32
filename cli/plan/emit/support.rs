//! What every emitter shares: the flags that it obeys, and the steps before and after it.

use clap::Args;
use serde_json::Value;
use spark_sizing_policy::{Resources, Status, Total, Verdict};

use crate::plan::job::Job;
use crate::plan::review::{Reviewed, Reviewer};
use crate::problem::Problem;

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
    /// The annotation that `--reserve-max` needs beside these.
    pub fn missing_annotation<'v>(
        &self,
        verdict: &'v Verdict,
        annotations: &Value,
    ) -> Option<&'v str> {
        verdict
            .reserving_annotation()
            .filter(|_| self.reserve_max && !asks_for_maximum(verdict, annotations))
    }
}

/// What a scheduler that holds room is to hold, for a group or a driver with these annotations.
pub fn held(verdict: &Verdict, annotations: &Value) -> Option<Total> {
    let reservation = verdict.reservation()?;
    Some(
        reservation
            .at_maximum
            .filter(|_| asks_for_maximum(verdict, annotations))
            .unwrap_or(reservation.plain),
    )
}

fn asks_for_maximum(verdict: &Verdict, annotations: &Value) -> bool {
    let annotations = annotations.as_object().into_iter().flatten();
    verdict.is_maximum_asked_by(annotations.filter_map(|(key, it)| Some([key, it.as_str()?])))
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
        let setting = format!("{key}={value}");
        let is_plain = setting.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,:".contains(c));
        let word = if is_plain { setting } else { format!("'{}'", setting.replace('\'', r"'\''")) };
        job.notes.push(format!("Add to the line: --conf {word}"));
    }
}

/// What a group is to hold: `needed`, but no less of anything than its author has `stated`.
pub fn at_least(needed: &Resources, stated: &Value, what: &str, notes: &mut Vec<String>) -> Value {
    let mut amounts: Value = needed.iter().collect();
    for (name, amount) in stated.as_object().into_iter().flatten() {
        let text = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
        if needed.is_below(name, &text) {
            amounts[name] = amount.clone();
            notes.push(format!("{what} keeps {name}={text}, which is more than the job needs."));
        }
    }
    amounts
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
