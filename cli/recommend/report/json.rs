//! The report for programs. docs/recommend.md describes its fields, which later releases only add to.

use std::io::{Result, Write};

use serde_json::{Value, json};

use super::Report;
use crate::recommend::cost::Cost;
use crate::recommend::declared::Pod;
use crate::recommend::log::run::Run;
use crate::recommend::proposal::Proposal;
use crate::report::json::findings;

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let jobs: Value = report.proposals.iter().map(job).collect();
    let Report { problems, rewritten, settings, .. } = report;
    writeln!(
        out,
        "{:#}",
        json!({"jobs": jobs, "settings": settings, "rewritten": rewritten, "errors": problems})
    )
}

fn job(proposal @ Proposal { job, advice, costs: [before, after], .. }: &Proposal) -> Value {
    json!({
        "name": job.name,
        "namespace": job.namespace,
        "runs": job.runs.len(),
        "settings": advice.settings,
        "changes": advice.changes().collect::<Value>(),
        "notes": advice.notes,
        "denials": findings(&proposal.denials),
        "before": cost(before),
        "after": cost(after),
        "wastedGibHours": proposal.waste,
        "logs": job.runs.iter().map(|it| log(&it.run)).collect::<Value>(),
    })
}

fn cost(cost: &Cost) -> Value {
    let pod = |pod: Pod| json!({"cores": pod.cores, "memory": format!("{}Mi", pod.memory)});
    let mut json = json!(cost);
    (json["executor"], json["driver"]) = (pod(cost.executor), cost.driver.map(pod).into());
    json
}

fn log(run: &Run) -> Value {
    let length = run.period.length();
    let with_fewer = run
        .slots
        .delays
        .iter()
        .map(|(count, delay)| (count.to_string(), (length + delay) as f64 / 1000.0));
    json!({
        "file": run.file,
        "outcome": run.outcome(),
        "seconds": length as f64 / 1000.0,
        "secondsByExecutors": with_fewer.collect::<Value>(),
        "tasks": run.tasks,
        "executorPeaks": run.executors.peaks,
        "driverPeaks": run.driver.peaks,
    })
}
