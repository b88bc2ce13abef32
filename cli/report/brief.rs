//! The report for those who run a cluster: by namespace and job, with only what needs action.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{Result, Write};

use spark_sizing_policy::{Filled, Finding, Status};
use tabular::{Row, Table};

use super::amounts::Pods;
use super::text::{self, BOLD, CONFS, DIM};
use super::{Application, Checked, Report, Restart, counted};

/// One namespace's share of the report.
#[derive(Default)]
struct Section<'r> {
    jobs: Vec<&'r Application>,
    objects: Vec<&'r Checked>,
    restarts: Vec<&'r Restart>,
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let mut sections = BTreeMap::<_, Section>::new();
    for job in &report.applications {
        sections.entry(&job.namespace).or_default().jobs.push(job);
    }
    for object in &report.objects {
        sections.entry(&object.namespace).or_default().objects.push(object);
    }
    for restart in &report.restarts {
        let namespace = &report.objects[restart.object].namespace;
        sections.entry(namespace).or_default().restarts.push(restart);
    }
    let mut sections: Vec<_> = sections.into_iter().collect();
    sections.sort_by_key(|(_, section)| Reverse(section.jobs.iter().map(|job| job.status).max()));

    for (namespace, mut section) in sections {
        section.jobs.sort_by_key(|job| (Reverse(job.status), &job.name));
        write_heading(out, namespace.as_deref().unwrap_or(CONFS), &section.jobs)?;
        write_jobs(out, &section.jobs, report)?;
        write_findings(out, &section.objects, report)?;
        write_restarts(out, &section.restarts, report)?;
        write_filled(out, &section.objects)?;
        writeln!(out)?;
    }
    text::write_summary(out, report)
}

fn write_heading(out: &mut impl Write, namespace: &str, jobs: &[&Application]) -> Result<()> {
    let words = [
        (Status::Denied, "denied"),
        (Status::Fixed, "fixed"),
        (Status::Warned, "warned"),
        (Status::Passed, "passed"),
    ];
    let count = |(status, word)| match jobs.iter().filter(|job| job.status == status).count() {
        0 => None,
        count => Some(format!("{count} {word}")),
    };
    let counts = words.into_iter().filter_map(count).collect::<Vec<_>>().join(", ");
    writeln!(out, "{BOLD}{namespace}{BOLD:#}: {} ({counts})", counted(jobs.len(), "job"))
}

pub fn pods(Pods { executors, resources }: &Pods) -> String {
    format!("{} CPU, {}, {}", resources.cpu(), resources.memory(), counted(executors, "executor"))
}

fn write_jobs(out: &mut impl Write, jobs: &[&Application], report: &Report) -> Result<()> {
    let headings = text::headings(&["VERDICT", "JOB", "START", "PEAK", "RULES"]);
    let mut table = Table::new("  {:<}  {:<}  {:<}  {:<}  {:<}").with_row(headings);
    let mut jobs = jobs.iter().filter(|job| job.status != Status::Passed).peekable();
    if jobs.peek().is_none() {
        return Ok(());
    }
    for job in jobs {
        let [start, peak] = match &job.size {
            Some(it) => [pods(&it.start), it.peak.as_ref().map_or("unbounded".to_owned(), pods)],
            None => ["unknown"; 2].map(str::to_owned),
        };
        let findings = job.members.iter().flat_map(|index| &report.objects[*index].findings);
        let rules = Vec::from_iter(findings.map(Finding::rule).collect::<BTreeSet<_>>());
        let rules = if rules.is_empty() { "none".to_owned() } else { rules.join(", ") };
        let row = Row::new().with_ansi_cell(text::verdict(job.status));
        table.add_row([&job.name, &start, &peak, &rules].into_iter().fold(row, Row::with_cell));
    }
    write!(out, "{table}")
}

/// Things that are alike, in the order in which each kind first comes.
fn alike<T, K: Eq + std::hash::Hash>(
    things: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for thing in things {
        let place = *places.entry(key(&thing)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(thing);
    }
    groups
}

/// Findings that differ only in their container's name are equal.
fn write_findings(out: &mut impl Write, objects: &[&Checked], report: &Report) -> Result<()> {
    let findings = objects.iter().flat_map(|it| it.findings.iter().map(move |found| (found, *it)));
    let mut groups = alike(findings, |(finding, _)| {
        let container = format!("container \"{}\"", finding.container().unwrap_or_default());
        (super::action(finding.status()), finding.message().replacen(&container, "", 1))
    });
    groups.sort_by_key(|group| Reverse((group[0].0.status(), group.len())));
    for group in groups {
        let (finding, example) = group[0];
        text::write_finding(out, finding)?;
        let jobs = group.iter().map(|(_, it)| it.application).collect::<BTreeSet<_>>().len();
        let times = match (group.len(), jobs) {
            (1, _) => "In".to_owned(),
            (times, 1) => format!("{times} times, in"),
            (times, jobs) => format!("{times} times in {jobs} jobs, such as"),
        };
        let job = &report.applications[example.application].name;
        let Checked { file, line, .. } = example;
        writeln!(out, "       {DIM}{times} {job}: {} ({file}:{line}){DIM:#}", example.title())?;
    }
    Ok(())
}

fn write_restarts(out: &mut impl Write, restarts: &[&Restart], report: &Report) -> Result<()> {
    if !restarts.is_empty() {
        writeln!(out, "  {BOLD}At the next restart{BOLD:#}")?;
    }
    for restart in restarts {
        let findings = report.findings_at(restart);
        let changes = findings.iter().flat_map(Finding::changes);
        let changes: Vec<_> = changes.map(|(field, value)| format!("{field}={value}")).collect();
        let rules = Vec::from_iter(findings.iter().map(Finding::rule).collect::<BTreeSet<_>>());
        let what = match restart.status {
            Status::Denied => format!("denied by {}", rules.join(", ")),
            _ if changes.is_empty() => "changed".to_owned(),
            _ => format!("changed to {}", changes.join(", ")),
        };
        writeln!(out, "    {} would be {}", restart.workload, crate::problem::shown(what))?;
    }
    Ok(())
}

fn write_filled(out: &mut impl Write, objects: &[&Checked]) -> Result<()> {
    let spell = |Filled { field, value, replaced, .. }: &Filled| match replaced {
        Some(replaced) => format!("{field}={value} (was {replaced})"),
        None => format!("{field}={value}"),
    };
    let values = |object: &Checked| object.filled.iter().map(spell).collect::<Vec<_>>().join(", ");
    let groups = alike(objects.iter().filter(|it| !it.filled.is_empty()), |it| values(it));
    if !groups.is_empty() {
        writeln!(out, "  {BOLD}Already filled by the policy{BOLD:#}")?;
    }
    for group in groups {
        let example = group.iter().find(|object| object.kind != "Pod").unwrap_or(&group[0]);
        let more = match group.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        writeln!(out, "    {} {}{more}: {}", example.kind, example.name, values(example))?;
    }
    Ok(())
}
