//! A plan, for people and for programs.

use std::io::{Result, Write};

use serde_json::{Value, json};
use spark_sizing_policy::{Resources, Size, Total};
use tabular::{Row, Table};

use super::review::Reviewed;
use crate::problem::shown;
use crate::report::json;
use crate::report::text::{self, BOLD, DIM};

pub fn write_text(out: &mut impl Write, reviewed: &Reviewed) -> Result<()> {
    let Reviewed { job, verdict, findings, settings } = reviewed;
    let (word, profile) = (text::verdict(reviewed.status()), text::under(verdict.profile()));
    writeln!(out, "{word} {BOLD}{}/{}{BOLD:#}{profile}", job.namespace, shown(&job.name))?;
    findings.iter().try_for_each(|finding| text::write_finding(out, finding))?;
    text::write_terms(out, &verdict.sum())?;
    write!(out, "\n{}\n", sizes(&verdict.size()))?;
    for note in &job.notes {
        writeln!(out, "{}", shown(note))?;
    }
    writeln!(out, "{DIM}Settings: {settings}.{DIM:#}")
}

fn sizes(size: &Size) -> Table {
    let mut table = Table::new("  {:<}  {:>}  {:>}  {:>}{:<}");
    table.add_row(text::headings(&["", "EXECUTORS", "CPU", "MEMORY", ""]));
    let row = |name: &str, executors: String, resources: &Resources| {
        let others = resources.iter().filter(|(name, _)| !["cpu", "memory"].contains(name));
        let others: String = others.map(|(name, amount)| format!("  {name}={amount}")).collect();
        Row::from_cells([name, &executors, &resources.cpu(), &resources.memory(), &shown(others)])
    };
    for (name, pod) in [("driver", &size.driver), ("executor", &size.executor)] {
        pod.iter().for_each(|pod| _ = table.add_row(row(name, String::new(), pod)));
    }
    let absent = if size.start.is_some() { "unbounded" } else { "unknown" };
    for (name, total) in [("start", &size.start), ("peak", &size.peak)] {
        table.add_row(match total {
            Some(total) => row(name, total.executors().to_string(), &total.resources()),
            None => Row::from_cells([name, absent, "", "", ""]),
        });
    }
    table
}

pub fn write_json(out: &mut impl Write, reviewed: &Reviewed) -> Result<()> {
    let Reviewed { job, verdict, findings, settings } = reviewed;
    let size = verdict.size();
    let with_all = |mut json: Value, resources: &Resources| {
        json["requests"] = resources.iter().collect();
        json
    };
    let pod = |resources: &Resources| with_all(json::amounts(resources), resources);
    let total = |total: &Total| with_all(json::pods(&total.into()), &total.resources());
    let mut json = json!({
        "name": job.name,
        "namespace": job.namespace,
        "profile": verdict.profile(),
        "verdict": reviewed.status(),
        "driver": size.driver.as_ref().map(pod),
        "executor": size.executor.as_ref().map(pod),
        "start": size.start.as_ref().map(total),
        "peak": size.peak.as_ref().map(total),
        "findings": json::findings(findings),
        "sum": verdict.sum(),
        "notes": job.notes,
        "settings": settings,
    });
    if let Some(reservation) = verdict.reservation() {
        json::add_reservation(&mut json, &reservation);
    }
    writeln!(out, "{json:#}")
}
