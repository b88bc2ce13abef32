//! A history, for people and for programs. Anyone may have written the log, so its text is made safe.

use std::io::{Result, Write};

use chrono::{DateTime, SecondsFormat};
use serde::Serialize;
use tabular::Table;

use super::line::{Action, Change, Details};
use super::tally::{Key, Lines, Row, Tally};
use crate::problem::{Problem, shown};
use crate::report::counted;
use crate::report::text::{BOLD, DIM, headings};

const NO_NAME: &str = "(no name)";

fn word(action: Action) -> &'static str {
    match action {
        Action::Denied => "denied",
        Action::Capped => "capped",
        Action::Held => "held",
        Action::Fixed => "fixed",
        Action::Warned => "warned",
    }
}

fn time(seconds: i64) -> String {
    let time = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn values(key: &Key, Details { profile, actual, required, changes, .. }: &Details) -> String {
    let change = |Change { field, old, new }: &Change| {
        let was = old.as_ref().map(|old| format!(" (was {old})")).unwrap_or_default();
        format!("{field}={}{was}", new.as_deref().unwrap_or("?"))
    };
    let compared = actual.as_ref().zip(required.as_ref()).filter(|_| changes.is_empty());
    let parts = (changes.iter().map(change))
        .chain(compared.map(|(actual, required)| format!("{actual} against {required}")))
        .chain(key.if_enforced.map(|action| format!("{} if enforced", word(action))))
        .chain(profile.iter().map(|name| format!("under profile {name}")));
    parts.collect::<Vec<_>>().join(", ")
}

pub fn text(out: &mut impl Write, tally: &Tally) -> Result<()> {
    let rows = Vec::from_iter(&tally.rows);
    for rows in rows.chunk_by(|one, next| one.0.namespace == next.0.namespace) {
        let jobs = rows.chunk_by(|one, next| one.0.job == next.0.job).count();
        writeln!(out, "{BOLD}{}{BOLD:#}: {}", shown(&rows[0].0.namespace), counted(jobs, "job"))?;
        let mut table = Table::new("  {:<}  {:<}  {:<}  {:>}  {:<}  {:<}").with_row(headings(&[
            "JOB",
            "ACTION",
            "RULE",
            "TIMES",
            "LAST",
            "LAST VALUES",
        ]));
        for (key, row) in rows {
            let (job, values) = (key.job.as_deref().unwrap_or(NO_NAME), values(key, &row.details));
            let cells = [
                job,
                word(key.action),
                &key.rule,
                &row.times.to_string(),
                &time(row.last),
                &values,
            ];
            table.add_row(tabular::Row::from_cells(cells.map(shown)));
        }
        writeln!(out, "{table}")?;
    }
    if rows.is_empty() {
        writeln!(out, "No findings. The policy logs them at the level info.")?;
    }
    let Lines { counted, left_out, cut, other } = tally.lines;
    writeln!(
        out,
        "{DIM}Lines: {counted} counted, {left_out} left out, {cut} cut short, {other} not the policy's.{DIM:#}"
    )
}

pub fn json(out: &mut impl Write, tally: &Tally, problems: &[Problem]) -> Result<()> {
    #[derive(Serialize)]
    struct Finding<'f> {
        #[serde(flatten)]
        key: &'f Key,
        times: u64,
        requests: u64,
        last: String,
        #[serde(flatten)]
        details: &'f Details,
    }
    #[derive(Serialize)]
    struct Report<'r> {
        version: u32,
        findings: Vec<Finding<'r>>,
        lines: &'r Lines,
        errors: &'r [Problem],
    }
    let findings = tally.rows.iter().map(|(key, Row { times, requests, last, details })| Finding {
        key,
        times: *times,
        requests: *requests,
        last: time(*last),
        details,
    });
    let report =
        Report { version: 1, findings: findings.collect(), lines: &tally.lines, errors: problems };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
