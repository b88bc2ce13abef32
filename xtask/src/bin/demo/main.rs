//! Runs the built module on example manifests and on requests captured from real Spark.

mod interpreter;

use anyhow::Result;
use serde_json::{Value, json};
use xtask::fixtures::{self, Capture};

use crate::interpreter::Interpreter;

const EXAMPLES: [(&str, &str); 5] = [
    ("worker-sized", "A worker offers 8 cores and 8g, and requests nothing"),
    ("worker-limited", "A worker has limits, and no size"),
    ("worker-unsized", "A worker has neither"),
    ("worker-over-limit", "A worker offers more than its limit"),
    ("podgroup-dynamic", "A PodGroup is to hold room for dynamic allocation"),
];

const CAPTURES: [(&str, &str, &str); 4] = [
    ("jvm-defaults", "Pod", "A healthy driver"),
    ("limitrange-default", "Pod", "A driver in a namespace with a default CPU limit"),
    ("limit-below-request", "Pod", "A driver whose conf sets too low a limit"),
    ("initial-above-max", "ConfigMap", "A job that would start above its maximum"),
];

fn main() -> Result<()> {
    let policy = Interpreter::load(&fixtures::repository("policy.wasm"))?;
    for (name, story) in EXAMPLES {
        println!("{story} (examples/{name}.yaml)");
        for object in fixtures::example(name)? {
            show(&policy, &fixtures::request(&object, None))?;
        }
    }
    for (name, kind, story) in CAPTURES {
        println!("{story} (tests/captures/{name}.json)");
        show(&policy, &Capture::load(name)?.first(kind)?)?;
    }
    Ok(())
}

fn show(policy: &Interpreter, request: &Value) -> Result<()> {
    let response = policy.validate(&fixtures::payload(request, &json!({})))?;
    let response: Value = serde_json::from_slice(&response)?;
    let mut changes = Vec::new();
    if let Some(patched) = response.get("mutated_object").filter(|it| !it.is_null()) {
        differences("", &request["object"], patched, &mut changes);
    }
    let warnings = response["warnings"].as_array();
    let verdict = match warnings {
        _ if response["accepted"] != true => "DENIED",
        _ if !changes.is_empty() => "FIXED",
        Some(_) => "WARNED",
        None => "PASSED",
    };
    println!("  {verdict}");
    let findings = warnings.into_iter().flatten().chain([&response["message"]]);
    for line in findings.filter_map(Value::as_str).chain(changes.iter().map(String::as_str)) {
        println!("    {line}");
    }
    println!();
    Ok(())
}

/// Each value that the patch adds or changes, apart from the policy's annotations.
fn differences(path: &str, before: &Value, after: &Value, lines: &mut Vec<String>) {
    match after {
        _ if before == after || path.ends_with(".annotations") => {}
        Value::Object(members) if !path.contains(".env[") => {
            for (key, member) in members {
                differences(&format!("{path}.{key}"), &before[key], member, lines);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                differences(&format!("{path}[{index}]"), &before[index], item, lines);
            }
        }
        _ if before.is_null() => lines.push(format!("+ {path}: {after}")),
        _ => lines.push(format!("~ {path}: {before} -> {after}")),
    }
}
