//! The report for people. The stream drops the colours unless it is a terminal.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use spark_sizing_policy::admission::Disposition;
use spark_sizing_policy::limits;

use crate::check::{Checked, Report, Status};
use crate::sums::Reservation;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    for object in &report.objects {
        write_object(out, object)?;
    }
    let mut rows = vec![
        ["NAMESPACE", "PASSED", "FIXED", "WARNED", "DENIED", "ADDED CPU", "ADDED MEMORY"]
            .map(str::to_owned),
    ];
    rows.extend(report.namespaces.iter().map(|namespace| {
        let [passed, fixed, warned, denied] =
            [namespace.passed, namespace.fixed, namespace.warned, namespace.denied]
                .map(|count| count.to_string());
        let name = namespace.name.clone().unwrap_or_else(|| "(confs)".to_owned());
        [name, passed, fixed, warned, denied, namespace.added_cpu(), namespace.added_memory()]
    }));
    writeln!(
        out,
        "{DIM}Settings: {}. Objects that are not Spark's: {}.{DIM:#}",
        report.settings, report.others
    )?;
    if report.objects.is_empty() {
        return writeln!(out, "No Spark objects.");
    }
    write_table(out, "", &rows, |column| column > 0, |row, _| if row == 0 { BOLD } else { PLAIN })
}

fn colour(status: Status) -> (&'static str, Style) {
    let (word, colour) = match status {
        Status::Passed => ("PASSED", AnsiColor::Green),
        Status::Fixed => ("FIXED", AnsiColor::Cyan),
        Status::Warned => ("WARNED", AnsiColor::Yellow),
        Status::Denied => ("DENIED", AnsiColor::Red),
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
    writeln!(
        out,
        "{style}{word}{style:#} {BOLD}{}{name}{BOLD:#} {DIM}({}){DIM:#}",
        object.kind, object.file
    )?;
    if object.status == Status::Fixed && object.findings.is_empty() {
        writeln!(
            out,
            "  The values that the policy filled earlier are brought in line with this update."
        )?;
    }
    for judged in &object.findings {
        let (label, status) = match judged.disposition {
            Disposition::Denied => ("deny", Status::Denied),
            Disposition::Warned => ("warn", Status::Warned),
            Disposition::Fixed | Disposition::FixedLater => ("fix ", Status::Fixed),
        };
        let (_, style) = colour(status);
        writeln!(out, "  {style}{label}{style:#} {}", judged.message(limits::FINDING_BYTES))?;
    }

    let mut previous = "";
    let rows: Vec<[String; 4]> = (object.terms.iter())
        .map(|term| {
            let of =
                if std::mem::replace(&mut previous, term.of) == term.of { "" } else { term.of };
            [of.to_owned(), term.term.clone(), term.value.clone(), term.from.clone()]
        })
        .collect();
    write_table(
        out,
        "  ",
        &rows,
        |column| column == 2,
        |_, column| if column == 3 { DIM } else { PLAIN },
    )?;
    if let Some(reservation) = &object.reservation {
        write_reservation(out, reservation)?;
    }
    writeln!(out)
}

fn write_reservation(out: &mut impl Write, reservation: &Reservation) -> Result<()> {
    writeln!(
        out,
        "  Its PodGroup needs minResources: {BOLD}{}{BOLD:#}",
        reservation.plain.resources
    )?;
    if let Some(total) = &reservation.annotated {
        writeln!(out, "  To reserve the maximum, {total}: {BOLD}{}{BOLD:#}", total.resources)?;
    }
    if reservation.has_template_file {
        writeln!(out, "  Add any sidecars in its podTemplateFile, which are not counted.")?;
    }
    Ok(())
}

fn write_table<const COLUMNS: usize>(
    out: &mut impl Write,
    indent: &str,
    rows: &[[String; COLUMNS]],
    is_right_aligned: impl Fn(usize) -> bool,
    style: impl Fn(usize, usize) -> Style,
) -> Result<()> {
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for (index, row) in rows.iter().enumerate() {
        for (column, cell) in row.iter().enumerate() {
            let (style, gap) = (style(index, column), if column == 0 { indent } else { "  " });
            match widths[column] {
                width if is_right_aligned(column) => {
                    write!(out, "{gap}{style}{cell:>width$}{style:#}")?
                }
                width if column + 1 < COLUMNS => {
                    write!(out, "{gap}{style}{cell:<width$}{style:#}")?
                }
                _ if cell.is_empty() => {}
                _ => write!(out, "{gap}{style}{cell}{style:#}")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
