//! The report for people: every object, with its sum.

use std::collections::HashMap;
use std::io::{Result, Write};
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use spark_sizing_policy::{Finding, Reservation, Status, Term};
use tabular::{Row, Table};

use super::amounts::Growth;
use super::{Checked, Namespace, Report, Unjudged, action};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const CONFS: &str = "(confs)";

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    // Pods that are alike share their terms.
    let mut tables = HashMap::<_, Vec<u8>>::new();
    for object in &report.objects {
        let table = tables.entry(Arc::as_ptr(&object.terms)).or_default();
        if table.is_empty() {
            write_terms(table, &*object.terms)?;
        }
        write_object(out, object, table)?;
    }
    write_summary(out, report)
}

pub fn write_summary(out: &mut impl Write, report: &Report) -> Result<()> {
    for file in &report.rewritten {
        writeln!(out, "Fixed in place: {file}")?;
    }
    for it @ Unjudged { file, line, cause, .. } in &report.unjudged {
        writeln!(
            out,
            "Spark's, and not judged: {BOLD}{}{BOLD:#} {DIM}({file}:{line}){DIM:#}: {cause}.",
            it.title()
        )?;
    }
    let Report { settings, others, unselected, .. } = report;
    writeln!(out, "{DIM}Settings: {settings}. Objects that are not Spark's: {others}.{DIM:#}")?;
    if *unselected > 0 {
        writeln!(
            out,
            "Spark's objects that no policy selects, and so are not judged: {unselected}."
        )?;
    }
    if report.objects.is_empty() {
        return if *unselected == 0 && report.unjudged.is_empty() {
            writeln!(out, "No Spark objects.")
        } else {
            Ok(())
        };
    }
    let names = [
        "NAMESPACE",
        "PASSED",
        "FIXED",
        "WARNED",
        "DENIED",
        "ADDED CPU",
        "ADDED MEMORY",
        "TO LIMITS: CPU",
        "MEMORY",
        "WITHHELD",
    ];
    let mut table = Table::new(&format!("{{:<}}{}", "  {:>}".repeat(names.len() - 1)))
        .with_row(headings(&names));
    for namespace @ Namespace { name, added, withheld, .. } in &report.namespaces {
        let row = Row::new().with_cell(name.as_deref().unwrap_or(CONFS));
        let row = namespace.counts().into_iter().fold(row, Row::with_cell);
        let amounts =
            [&added.requests, &added.limits].into_iter().flat_map(|it| [it.cpu(), it.memory()]);
        table.add_row(amounts.fold(row, Row::with_cell).with_cell(withheld));
    }
    write!(out, "{table}")?;
    for Namespace { name, with_room, .. } in
        report.namespaces.iter().filter(|it| it.with_room != it.added)
    {
        let (name, Growth { requests, limits }) = (name.as_deref().unwrap_or(CONFS), with_room);
        writeln!(
            out,
            "{name}: with room in its quotas, the fixes would add {requests} to requests, and {limits} to limits."
        )?;
    }
    Ok(())
}

pub fn headings(names: &[&str]) -> Row {
    names.iter().fold(Row::new(), |row, name| row.with_ansi_cell(format!("{BOLD}{name}{BOLD:#}")))
}

fn colour(status: Status) -> (&'static str, Style) {
    let (word, colour) = match status {
        Status::Passed => ("PASSED", AnsiColor::Green),
        Status::Fixed => ("FIXED", AnsiColor::Cyan),
        Status::Warned => ("WARNED", AnsiColor::Yellow),
        _ => ("DENIED", AnsiColor::Red),
    };
    (word, colour.on_default())
}

/// The word for a verdict, in its colour.
pub fn verdict(status: Status) -> String {
    let (word, style) = colour(status);
    let style = style.bold();
    format!("{style}{word}{style:#}")
}

pub fn under(profile: Option<&str>) -> String {
    profile.map(|name| format!(" under profile {name}")).unwrap_or_default()
}

fn write_object(out: &mut impl Write, object: &Checked, terms: &[u8]) -> Result<()> {
    let (word, title) = (verdict(object.status), object.title());
    let profile = under(object.profile.as_deref());
    writeln!(out, "{word} {BOLD}{title}{BOLD:#}{profile} {DIM}({}){DIM:#}", object.file)?;
    if object.status == Status::Fixed && object.findings.is_empty() {
        writeln!(
            out,
            "  The values that the policy filled earlier are brought in line with this update."
        )?;
    }
    object.findings.iter().try_for_each(|finding| write_finding(out, finding))?;
    out.write_all(terms)?;
    if let Some(reservation) = &object.reservation {
        write_reservation(out, reservation)?;
    }
    writeln!(out)
}

pub fn write_finding(out: &mut impl Write, finding: &Finding) -> Result<()> {
    let (_, style) = colour(finding.status());
    writeln!(out, "  {style}{:<4}{style:#} {}", action(finding.status()), finding.message())
}

pub fn write_terms<'t>(
    out: &mut impl Write,
    terms: impl IntoIterator<Item = &'t Term>,
) -> Result<()> {
    let mut previous = "";
    let mut table = Table::new("  {:<}  {:<}  {:>}{:<}");
    for term in terms {
        let of = if std::mem::replace(&mut previous, term.of) == term.of { "" } else { term.of };
        let from = Some(&term.from).filter(|from| !from.is_empty());
        let from = from.map(|from| format!("  {DIM}{from}{DIM:#}")).unwrap_or_default();
        table.add_row(Row::from_cells([of, &term.term, &term.value, &from]));
    }
    write!(out, "{table}")
}

pub fn write_reservation(out: &mut impl Write, reservation: &Reservation) -> Result<()> {
    writeln!(
        out,
        "  Its PodGroup needs minResources: {BOLD}{}{BOLD:#}",
        reservation.plain.resources()
    )?;
    if let Some(total) = &reservation.at_maximum {
        writeln!(out, "  To reserve the maximum, {total}: {BOLD}{}{BOLD:#}", total.resources())?;
    }
    if reservation.has_template_file {
        writeln!(out, "  Add any sidecars in its podTemplateFile, which are not counted.")?;
    }
    Ok(())
}
