//! The report for programs. docs/cli.md describes its fields, which later releases only add to.

use std::io::{Result, Write};

use serde_json::{Map, Value, json};
use spark_sizing_policy::admission::{Disposition, Judged};
use spark_sizing_policy::limits;
use spark_sizing_policy::rules::plan::Total;

use crate::check::{Checked, Report};
use crate::input::Problem;
use crate::summary::Namespace;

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
        "verdict": object.status,
        "findings": object.findings.iter().map(finding).collect::<Value>(),
        "sum": object.terms,
    });
    if let Some(reservation) = &object.reservation {
        json["minResources"] = resources(&reservation.plain);
        json["minResourcesAtMaximum"] = reservation.annotated.as_ref().map(resources).into();
    }
    json
}

fn finding(judged: &Judged) -> Value {
    let finding = &judged.finding;
    let changes: Map<_, _> = finding
        .changes()
        .iter()
        .map(|change| (change.field.to_string(), change.value.as_str().into()))
        .collect();
    json!({
        "rule": judged.rule.id(),
        "action": match judged.disposition {
            Disposition::Denied => "deny",
            Disposition::Warned => "warn",
            Disposition::Fixed | Disposition::FixedLater => "fix",
        },
        "container": finding.container,
        "actual": finding.actual,
        "required": finding.required,
        "changes": changes,
        "message": judged.message(limits::FINDING_BYTES),
    })
}

fn resources(total: &Total) -> Value {
    total.resources.iter().map(|(name, amount)| (name, amount.spelled(name))).collect()
}

fn namespace(namespace: &Namespace) -> Value {
    json!({
        "namespace": namespace.name,
        "passed": namespace.passed,
        "fixed": namespace.fixed,
        "warned": namespace.warned,
        "denied": namespace.denied,
        "addedCpu": namespace.added_cpu(),
        "addedMemory": namespace.added_memory(),
    })
}
