//! The report for programs. docs/cli.md describes its fields, which later releases only add to.

use std::io::{Result, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use spark_sizing_policy::{Finding, Reservation, Resources, Status, Total};

use super::amounts::{Growth, Pods};
use super::{Application, Checked, Namespace, Report, Restart, action};
use crate::problem::Problem;

/// An array whose items are made one at a time, as a cluster's would not fit in memory at once.
struct Each<I>(I);

impl<I: Clone + Iterator<Item = Value>> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// A brief report leaves out the objects that pass.
pub fn write(
    out: &mut impl Write,
    report: &Report,
    problems: &[Problem],
    is_brief: bool,
) -> Result<()> {
    let objects = report.objects.iter().filter(|it| !is_brief || it.status != Status::Passed);
    let mut serializer = serde_json::Serializer::pretty(&mut *out);
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("settings", &report.settings)?;
    map.serialize_entry("objects", &Each(objects.map(|it| object(it, report))))?;
    map.serialize_entry("notSpark", &report.others)?;
    map.serialize_entry("notSelected", &report.unselected)?;
    map.serialize_entry("notJudged", &report.unjudged)?;
    map.serialize_entry("namespaces", &Each(report.namespaces.iter().map(namespace)))?;
    map.serialize_entry("applications", &Each(report.applications.iter().map(application)))?;
    map.serialize_entry(
        "nextRestart",
        &Each(report.restarts.iter().map(|it| restart(it, report))),
    )?;
    map.serialize_entry("rewritten", &report.rewritten)?;
    map.serialize_entry("errors", problems)?;
    map.end()?;
    writeln!(out)
}

fn object(object: &Checked, report: &Report) -> Value {
    let mut json = json!({
        "file": object.file,
        "line": object.line,
        "kind": object.kind,
        "namespace": object.namespace,
        "name": object.name,
        "application": report.applications[object.application].name,
        "profile": object.profile,
        "verdict": object.status,
        "findings": findings(&object.findings),
        "sum": *object.terms,
        "filled": object.filled,
    });
    if let Some(reservation) = &object.reservation {
        add_reservation(&mut json, reservation);
    }
    json
}

pub fn add_reservation(json: &mut Value, reservation: &Reservation) {
    json["minResources"] = reserved(&reservation.plain);
    json["minResourcesAtMaximum"] = reservation.at_maximum.as_ref().map(reserved).into();
}

fn reserved(total: &Total) -> Value {
    total.resources().iter().collect()
}

pub fn findings<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Value {
    let finding = |finding: &Finding| {
        json!({
            "rule": finding.rule(),
            "action": action(finding.status()),
            "container": finding.container(),
            "actual": finding.actual(),
            "required": finding.required(),
            "changes": finding.changes().collect::<Value>(),
            "withheld": finding.withheld().collect::<Value>(),
            "message": finding.message(),
        })
    };
    findings.into_iter().map(finding).collect()
}

pub fn amounts(resources: &Resources) -> Value {
    json!({
        "cpu": resources.cpu(),
        "memory": resources.memory(),
        "millicores": resources.millicores(),
        "bytes": resources.bytes(),
    })
}

pub fn pods(pods: &Pods) -> Value {
    let mut json = amounts(&pods.resources);
    json["executors"] = pods.executors.into();
    json
}

fn namespace(namespace @ Namespace { name, added, with_room, withheld, .. }: &Namespace) -> Value {
    let [passed, fixed, warned, denied] = namespace.counts();
    let Growth { requests: added, limits } = added;
    json!({
        "namespace": name,
        "passed": passed,
        "fixed": fixed,
        "warned": warned,
        "denied": denied,
        "addedCpu": added.cpu(),
        "addedMemory": added.memory(),
        "addedMillicores": added.millicores(),
        "addedBytes": added.bytes(),
        "addedLimits": amounts(limits),
        "withheld": withheld,
        "withRoom": {"requests": amounts(&with_room.requests), "limits": amounts(&with_room.limits)},
    })
}

fn application(application: &Application) -> Value {
    let size = application.size.as_ref();
    json!({
        "namespace": application.namespace,
        "name": application.name,
        "verdict": application.status,
        "objects": application.members.len(),
        "start": size.map(|size| pods(&size.start)),
        "peak": size.and_then(|size| size.peak.as_ref()).map(pods),
    })
}

fn restart(restart: &Restart, report: &Report) -> Value {
    json!({
        "namespace": report.objects[restart.object].namespace,
        "workload": restart.workload,
        "verdict": restart.status,
        "findings": findings(report.findings_at(restart)),
    })
}
