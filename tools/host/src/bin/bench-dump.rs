//! How long `spark-sizing check` takes on a cluster dump, and how that grows with its size.

use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use policy_host::fixtures::{self, Capture};
use serde_json::{Value, json};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [command, directory] = arguments.as_slice() else {
        bail!("usage: bench-dump COMMAND SCRATCH-DIRECTORY")
    };
    println!("{:<8} {:>7} {:>8} {:>8} {:>7}", "Format", "Pods", "Size", "Time", "Growth");
    for format in ["yaml", "json"] {
        let mut smaller = None;
        for pods in [1_000, 10_000] {
            let list = dump(pods)?;
            let text = if format == "yaml" {
                serde_saphyr::to_string(&list)?
            } else {
                format!("{list:#}")
            };
            let path = format!("{directory}/dump.{format}");
            fs::write(&path, &text)?;
            let started = Instant::now();
            let status =
                Command::new(command).args(["check", &path]).stdout(Stdio::null()).status()?;
            let seconds = started.elapsed().as_secs_f64();
            fs::remove_file(path)?;
            ensure!(status.success(), "the check failed: {status}");
            let growth = smaller
                .replace(seconds)
                .map(|smaller| format!("{:.1}", seconds / smaller))
                .unwrap_or_default();
            println!(
                "{format:<8} {pods:>7} {:>5} MB {seconds:>6.2} s {growth:>7}",
                text.len() / 1_000_000
            );
        }
    }
    Ok(())
}

/// Real executors, every tenth pod a worker to fix, without the managed fields that kubectl hides.
fn dump(pods: usize) -> Result<Value> {
    let mut executor =
        Capture::load("jvm-defaults")?.requests.pop().context("no executor")?["object"].take();
    executor["metadata"]["managedFields"].take();
    let worker = json!({"apiVersion": "v1", "kind": "Pod", "spec": fixtures::example("worker-sized")?[0]["spec"]["template"]["spec"]});
    let items = (0..pods).map(|index| {
        let mut pod = if index % 10 == 0 { worker.clone() } else { executor.clone() };
        pod["metadata"]["name"] = format!("pod-{index}").into();
        pod["metadata"]["namespace"] = format!("team-{}", index % 49).into();
        pod
    });
    Ok(json!({"apiVersion": "v1", "kind": "List", "items": items.collect::<Value>()}))
}
