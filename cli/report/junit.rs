//! The report for a CI system's test view: a suite for each file, and a case for each object.

use std::collections::BTreeMap;
use std::io::{Error, Result, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use spark_sizing_policy::{Finding, Status};

use super::{Checked, Report, action};
use crate::problem::Problem;

pub fn write(
    out: &mut impl Write,
    report: &Report,
    problems: &[Problem],
    fails: &dyn Fn(Status) -> bool,
) -> Result<()> {
    let cases = report.objects.iter().map(|object| (object.file.as_str(), case(object, fails)));
    let errors = problems.iter().map(|Problem { file, cause }| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(text(cause));
        (&**file, TestCase::new("input", status))
    });
    let unjudged = report.unjudged.iter().map(|it| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(text(&it.cause));
        (&*it.file, TestCase::new(text(&it.title()), status))
    });
    let mut suites = BTreeMap::new();
    for (file, mut case) in cases.chain(unjudged).chain(errors) {
        case.set_classname(text(file));
        suites.entry(file).or_insert_with(|| TestSuite::new(text(file))).add_test_case(case);
    }
    let mut junit = quick_junit::Report::new(crate::command::NAME);
    junit.add_test_suites(suites.into_values());
    junit.serialize(out).map_err(Error::other)
}

fn case(object: &Checked, fails: &dyn Fn(Status) -> bool) -> TestCase {
    let line = |it: &Finding| format!("{} {}\n", action(it.status()), it.message());
    let lines = text(&object.findings.iter().map(line).collect::<String>());
    let mut case = TestCase::new(text(&object.title()), TestCaseStatus::success());
    if fails(object.status) {
        let gravest = object.findings.iter().find(|finding| finding.status() == object.status);
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_type(action(object.status)).set_description(lines);
        case.status.set_message(text(&gravest.map(Finding::message).unwrap_or_default()));
    } else if !lines.is_empty() {
        case.set_system_out(lines);
    }
    case
}

/// XML has no way to write these two, and the library lets them through.
fn text(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "?")
}
