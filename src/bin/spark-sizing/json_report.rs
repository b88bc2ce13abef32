//! The report for programs. docs/cli.md describes its fields, which later releases only add to.

use std::io::{Result, Write};

use serde_json::{Value, json};
use spark_sizing_policy::{Finding, Status, Total};

use crate::input::Problem;
use crate::report::{Checked, Namespace, Report};

pub fn write(out: &mut impl Write, report: &Report, problems: &[Problem]) -> Result<()> {
    let report = json!({
        "settings": report.settings,
        "objects": report.objects.iter().map(object).collect::<Value>(),
        "notSpark": report.others,
        "namespaces": report.namespaces.iter().map(namespace).collect::<Value>(),
        "errors": problems,
    });
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

fn object(object: &Checked) -> Value {
    let mut json = json!({
        "file": object.file,
        "kind": object.kind,
        "namespace": object.namespace,
        "name": object.name,
        "profile": object.profile,
        "verdict": object.status,
        "findings": object.findings.iter().map(finding).collect::<Value>(),
        "sum": object.terms,
    });
    if let Some(reservation) = &object.reservation {
        json["minResources"] = resources(&reservation.plain);
        json["minResourcesAtMaximum"] = reservation.at_maximum.as_ref().map(resources).into();
    }
    json
}

fn finding(finding: &Finding) -> Value {
    json!({
        "rule": finding.rule(),
        "action": match finding.status() {
            Status::Denied => "deny",
            Status::Fixed => "fix",
            _ => "warn",
        },
        "container": finding.container(),
        "actual": finding.actual(),
        "required": finding.required(),
        "changes": finding.changes().collect::<Value>(),
        "message": finding.message(),
    })
}

fn resources(total: &Total) -> Value {
    total.resources().iter().collect()
}

fn namespace(namespace: &Namespace) -> Value {
    json!({
        "namespace": namespace.name,
        "passed": namespace.passed,
        "fixed": namespace.fixed,
        "warned": namespace.warned,
        "denied": namespace.denied,
        "addedCpu": namespace.added.cpu(),
        "addedMemory": namespace.added.memory(),
    })
}
