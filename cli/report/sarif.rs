//! The report for code scanning, in SARIF 2.1.0.

use std::io::{Result, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_sarif::sarif::{
    self, ArtifactLocation, Invocation, Location, LogicalLocation, Message,
    MultiformatMessageString, Notification, PhysicalLocation, Region, ReportingDescriptor,
    ResultLevel, Run, Sarif, Tool, ToolComponent,
};
use spark_sizing_policy::{Rule, Status, rules};

use super::lines::Lines;
use super::{Checked, Report};
use crate::input::Input;
use crate::input::entry::Entry;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(
    out: &mut impl Write,
    report: &Report,
    input: &Input,
    fails: &dyn Fn(Status) -> bool,
) -> Result<()> {
    let with_findings = report.objects.iter().filter(|object| !object.findings.is_empty());
    let results = with_findings.flat_map(|it| results(it, &input.entries[it.index], fails));
    let driver = ToolComponent::builder()
        .name(crate::command::NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .rules(rules().map(descriptor).collect::<Vec<_>>());
    let errors = input.problems.iter().map(|problem| notification("error", &problem.to_string()));
    let unjudged = report.unjudged.iter().map(|it| {
        notification("warning", &format!("{}: {} is not judged: {}", it.file, it.title(), it.cause))
    });
    let invocation = Invocation::builder()
        .execution_successful(input.problems.is_empty())
        .tool_execution_notifications(errors.chain(unjudged).collect::<Vec<_>>());
    let run = Run::builder()
        .tool(Tool::builder().driver(driver.build()).build())
        .invocations([invocation.build()])
        .results(results.collect::<Vec<_>>());
    let version = sarif::Version::V2_1_0.to_string();
    let log = Sarif::builder().schema(sarif::SCHEMA_URL).version(version).runs([run.build()]);
    serde_json::to_writer_pretty(&mut *out, &log.build())?;
    writeln!(out)
}

fn descriptor(rule: Rule) -> ReportingDescriptor {
    let text = |text: &str| MultiformatMessageString::builder().text(plain(text));
    ReportingDescriptor::builder()
        .id(rule.id())
        .short_description(text(rule.summary()).build())
        .help(text(&rule.manual()).markdown(without_placeholders(&rule.manual())).build())
        .build()
}

fn results(object: &Checked, entry: &Entry, fails: &dyn Fn(Status) -> bool) -> Vec<sarif::Result> {
    let lines = Lines::of(entry);
    let result = |finding: &spark_sizing_policy::Finding| {
        let level = if fails(finding.status()) { ResultLevel::Error } else { ResultLevel::Warning };
        let place = PhysicalLocation::builder()
            .artifact_location(ArtifactLocation::builder().uri(uri(&entry.source.path)).build())
            .region(Region::builder().start_line(lines.of_finding(finding) as i64).build());
        let location = Location::builder()
            .physical_location(place.build())
            .logical_locations([LogicalLocation::builder().name(object.title()).build()]);
        let message = finding.message();
        let message = message.strip_prefix(&format!("[{}] ", finding.rule())).unwrap_or(&message);
        sarif::Result::builder()
            .rule_id(finding.rule())
            .level(level)
            .message(
                Message::builder().text(plain(&format!("{}: {message}", object.title()))).build(),
            )
            .locations([location.build()])
            .build()
    };
    object.findings.iter().map(result).collect()
}

fn notification(level: &str, text: &str) -> Notification {
    let message = Message::builder().text(plain(text)).build();
    Notification::builder().level(level).message(message).build()
}

/// In a message, square brackets make a link.
fn plain(text: &str) -> String {
    without_placeholders(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// Relative to the working directory where it can be, since that is the repository's root in CI.
fn uri(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(here).or(path.strip_prefix(".")).unwrap_or(path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED))
}
