//! The report for people. The stream drops the colours unless it is a terminal.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use spark_sizing_policy::{Reservation, Status};
use tabular::{Row, Table};

use crate::report::{Checked, Report};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    for object in &report.objects {
        write_object(out, object)?;
    }
    writeln!(
        out,
        "{DIM}Settings: {}. Objects that are not Spark's: {}.{DIM:#}",
        report.settings, report.others
    )?;
    if report.objects.is_empty() {
        return writeln!(out, "No Spark objects.");
    }
    let headings =
        ["NAMESPACE", "PASSED", "FIXED", "WARNED", "DENIED", "ADDED CPU", "ADDED MEMORY"];
    let headings = headings
        .iter()
        .fold(Row::new(), |row, it| row.with_ansi_cell(format!("{BOLD}{it}{BOLD:#}")));
    let mut table = Table::new("{:<}  {:>}  {:>}  {:>}  {:>}  {:>}  {:>}").with_row(headings);
    for namespace in &report.namespaces {
        let row = Row::new().with_cell(namespace.name.as_deref().unwrap_or("(confs)"));
        let counts = [namespace.passed, namespace.fixed, namespace.warned, namespace.denied];
        let row = counts.into_iter().fold(row, Row::with_cell);
        table.add_row(row.with_cell(namespace.added.cpu()).with_cell(namespace.added.memory()));
    }
    write!(out, "{table}")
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

fn write_object(out: &mut impl Write, object: &Checked) -> Result<()> {
    let (word, style) = colour(object.status);
    let style = style.bold();
    let name = object
        .namespace
        .as_ref()
        .map(|namespace| format!(" {namespace}/{}", object.name))
        .unwrap_or_default();
    let profile =
        object.profile.as_ref().map(|name| format!(" under profile {name}")).unwrap_or_default();
    writeln!(
        out,
        "{style}{word}{style:#} {BOLD}{}{name}{BOLD:#}{profile} {DIM}({}){DIM:#}",
        object.kind, object.file
    )?;
    if object.status == Status::Fixed && object.findings.is_empty() {
        writeln!(
            out,
            "  The values that the policy filled earlier are brought in line with this update."
        )?;
    }
    for finding in &object.findings {
        let label = match finding.status() {
            Status::Denied => "deny",
            Status::Fixed => "fix ",
            _ => "warn",
        };
        let (_, style) = colour(finding.status());
        writeln!(out, "  {style}{label}{style:#} {}", finding.message())?;
    }

    let mut previous = "";
    let mut table = Table::new("  {:<}  {:<}  {:>}{:<}");
    for term in &object.terms {
        let of = if std::mem::replace(&mut previous, term.of) == term.of { "" } else { term.of };
        let from = Some(&term.from).filter(|from| !from.is_empty());
        let from = from.map(|from| format!("  {DIM}{from}{DIM:#}")).unwrap_or_default();
        table.add_row(Row::from_cells([of, &term.term, &term.value, &from]));
    }
    write!(out, "{table}")?;
    if let Some(reservation) = &object.reservation {
        write_reservation(out, reservation)?;
    }
    writeln!(out)
}

fn write_reservation(out: &mut impl Write, reservation: &Reservation) -> Result<()> {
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
