//! A cluster's pods, as `kubectl get pods -A` prints them.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value, json};

use crate::fixtures::{self, Capture};

const EXECUTORS_PER_JOB: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Yaml,
}

/// Real executors, and every tenth pod a worker to fix. All are running, and have ids of their own.
pub fn write_pods(path: &Path, format: Format, pods: usize) -> Result<()> {
    let executor =
        Capture::load("jvm-defaults")?.requests.pop().context("no executor")?["object"].take();
    let application =
        executor["metadata"]["labels"]["spark-app-selector"].as_str().context("no id")?.to_owned();
    let spec = fixtures::example("worker-sized")?[0]["spec"]["template"]["spec"].take();
    let worker =
        as_item(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {}, "spec": spec}), format)?;
    let executor = as_item(executor, format)?;
    let [start, between, end] = match format {
        Format::Json => [
            "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
            ",\n",
            "\n    ],\n    \"kind\": \"List\"\n}\n",
        ],
        Format::Yaml => ["apiVersion: v1\nitems:\n", "", "kind: List\n"],
    };

    let id = |of: (&str, usize)| {
        format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(of))
    };
    let mut file = BufWriter::new(File::create(path)?);
    for index in 0..pods {
        let job = index / EXECUTORS_PER_JOB;
        let pod = if index % 10 == 0 { &worker } else { &executor }
            .replace(&application, &format!("spark-{}{}", id(("a", job)), id(("b", job))))
            .replace("OWNER", &format!("job-{job}-driver"))
            .replace("SPACE", &format!("team-{}", job % 49))
            .replace("TITLE", &format!("pod-{index}"))
            .replace("RANDOM", &format!("x{}{}", id(("a", index)), id(("b", index))));
        write!(file, "{}{pod}", if index == 0 { start } else { between })?;
    }
    write!(file, "{end}")?;
    Ok(file.into_inner()?.sync_all()?)
}

/// With capitals where each pod has a value of its own.
fn as_item(mut pod: Value, format: Format) -> Result<String> {
    let metadata = pod["metadata"].as_object_mut().context("no metadata")?;
    metadata.remove("managedFields");
    metadata.extend(
        [("name", "TITLE"), ("namespace", "SPACE"), ("uid", "RANDOM")]
            .map(|(key, it)| (key.into(), it.into())),
    );
    if let Some(owner) = pod.pointer_mut("/metadata/ownerReferences/0/name") {
        *owner = "OWNER".into();
    }
    let time = "2026-01-02T03:04:05Z";
    let conditions = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]
        .map(|name| json!({"lastProbeTime": null, "lastTransitionTime": time, "status": "True", "type": name}));
    let container = &pod["spec"]["containers"][0];
    let running = json!({
        "containerID": "containerd://RANDOM", "image": container["image"], "name": container["name"],
        "ready": true, "restartCount": 0, "state": {"running": {"startedAt": time}},
    });
    pod["status"] = json!({"conditions": conditions, "containerStatuses": [running], "phase": "Running", "startTime": time});
    if format == Format::Yaml {
        return Ok(serde_saphyr::to_string(&[pod])?);
    }
    let mut json = Vec::new();
    pod.serialize(&mut Serializer::with_formatter(
        &mut json,
        PrettyFormatter::with_indent(b"    "),
    ))?;
    Ok(String::from_utf8(json)?
        .lines()
        .map(|line| format!("        {line}"))
        .collect::<Vec<_>>()
        .join("\n"))
}
