//! The report for a terminal.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use tabular::{Row, Table};

use super::{COST_HEADINGS, Report, cost_rows};
use crate::recommend::advice::Verdict;
use crate::recommend::proposal::Proposal;
use crate::report::text::{self, BOLD, DIM};

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    report.proposals.iter().try_for_each(|proposal| write_proposal(out, proposal))?;
    for file in report.rewritten {
        writeln!(out, "Changed in place: {file}")?;
    }
    match report.proposals {
        [] => writeln!(out, "No runs."),
        _ => writeln!(out, "{DIM}Settings: {}.{DIM:#}", report.settings),
    }
}

fn write_proposal(out: &mut impl Write, proposal: &Proposal) -> Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}({}){DIM:#}", proposal.title(), proposal.summary())?;
    for setting in &proposal.advice.settings {
        let style = match setting.verdict {
            Verdict::Raise => AnsiColor::Red.on_default(),
            Verdict::Lower => AnsiColor::Green.on_default(),
            Verdict::Unknown => AnsiColor::Yellow.on_default(),
            Verdict::Keep => Style::new(),
        };
        writeln!(
            out,
            "  {style}{:<7}{style:#}  {}  {}",
            setting.verdict.word(),
            setting.key,
            setting.values()
        )?;
        writeln!(out, "           {DIM}{}{DIM:#}", setting.evidence)?;
    }
    let table =
        Table::new("  {:<}  {:<}  {:<}  {:>}  {:>}  {:>}").with_row(text::headings(&COST_HEADINGS));
    write!(
        out,
        "{}",
        cost_rows(&proposal.costs).map(Row::from_cells).fold(table, Table::with_row)
    )?;
    let lines =
        proposal.advice.notes.iter().map(String::as_str).chain([proposal.verdict_of_policy()]);
    lines.filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "  {line}"))?;
    proposal.denials.iter().try_for_each(|finding| text::write_finding(out, finding))?;
    writeln!(out)
}
