//! How `spark-sizing check` scales with a cluster dump, and `history` with a log. Fails if a budget is exceeded.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use policy_host::dump::{Format, write_pods};
use policy_host::fixtures;
use serde_json::Value;

const FEW: usize = 10_000;
const MANY: usize = 100_000;
/// For ten times the pods.
const MOST_GROWTH: f64 = 14.0;
const MOST_BYTES: u64 = 256_000_000;
/// Of the time in which Python loads the JSON.
const MOST_JSON_SHARE: f64 = 0.5;
const MOST_YAML_SHARE: f64 = 1.25;
const WORKERS: usize = 1_000;
/// For a ConfigMap of 20,000 keys, against one of a single key.
const MOST_SHARING_GROWTH: f64 = 3.0;
const LOG_BYTES: usize = 1_000_000_000;
const MOST_HISTORY_BYTES: u64 = 100_000_000;

struct Run {
    file_bytes: u64,
    seconds: f64,
    peak_bytes: u64,
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(Into::into).collect();
    let [command, directory] = arguments.as_slice() else {
        bail!("usage: bench-dump COMMAND SCRATCH-DIRECTORY")
    };
    let dump = directory.join("dump");
    let mut missed = Vec::new();

    println!("Format    Pods     Size     Time   Memory  Growth  x Python");
    let mut python = 0.0;
    for (name, format, most) in
        [("json", Format::Json, MOST_JSON_SHARE), ("yaml", Format::Yaml, MOST_YAML_SHARE)]
    {
        write_pods(&dump, format, FEW)?;
        let of_few = measure(command, "check", &dump)?.seconds;
        write_pods(&dump, format, MANY)?;
        if format == Format::Json {
            python = time_python(&dump)?;
        }
        let Run { file_bytes, seconds, peak_bytes } = measure(command, "check", &dump)?;
        let (growth, share) = (seconds / of_few, seconds / python);
        let [size, memory] = [file_bytes, peak_bytes].map(|bytes| bytes / 1_000_000);
        println!(
            "{name:<6} {MANY:>7} {size:>5} MB {seconds:>6.1} s {memory:>5} MB {growth:>7.1} {share:>9.2}"
        );
        missed.extend((growth > MOST_GROWTH || share > most).then(|| format!("{name} time")));
        missed.extend((peak_bytes > MOST_BYTES).then(|| format!("{name} memory")));
    }
    println!("Python's json.load takes {python:.1} s");

    let with_keys =
        |keys| write_workers(&dump, keys).and_then(|()| measure(command, "check", &dump));
    let growth = with_keys(20_000)?.seconds / with_keys(1)?.seconds;
    println!(
        "{WORKERS} workers take {growth:.1} times as long with 20,000 keys in their ConfigMap"
    );
    missed.extend((growth > MOST_SHARING_GROWTH).then(|| "shared ConfigMap".to_owned()));

    for format in ["text", "json"] {
        write_log(&dump, format)?;
        let Run { seconds, peak_bytes, .. } = measure(command, "history", &dump)?;
        println!("1 GB of {format} log: {seconds:.1} s, {} MB", peak_bytes / 1_000_000);
        missed.extend((peak_bytes > MOST_HISTORY_BYTES).then(|| format!("{format} log memory")));
    }
    ensure!(missed.is_empty(), "targets missed: {}", missed.join(", "));
    Ok(())
}

fn measure(command: &Path, verb: &str, dump: &Path) -> Result<Run> {
    let started = Instant::now();
    let mut child = Command::new(command).arg(verb).arg(dump).stdout(Stdio::null()).spawn()?;
    let mut peak_bytes = None;
    while child.try_wait()?.is_none() {
        peak_bytes = peak_of(child.id()).or(peak_bytes);
        thread::sleep(Duration::from_millis(2));
    }
    let (seconds, file_bytes) = (started.elapsed().as_secs_f64(), dump.metadata()?.len());
    fs::remove_file(dump)?;
    ensure!(child.wait()?.success(), "{verb} failed");
    Ok(Run {
        file_bytes,
        seconds,
        peak_bytes: peak_bytes.context("memory is read from Linux's /proc")?,
    })
}

/// Of the call alone, without the time in which Python starts, or frees what it has built.
fn time_python(dump: &Path) -> Result<f64> {
    let script = "import json, os, sys, time; start = time.monotonic(); kept = json.load(open(sys.argv[1])); \
        print(time.monotonic() - start, flush=True); os._exit(0)";
    let output =
        Command::new("python3").args(["-c", script]).arg(dump).output().context("python3")?;
    String::from_utf8(output.stdout)?.trim().parse().context("Python could not load the dump")
}

fn peak_of(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

fn write_workers(path: &Path, keys: usize) -> Result<()> {
    let mut objects = fixtures::example("worker-config-map")?;
    let worker = objects.pop().context("no worker")?;
    for index in 1..keys {
        objects[0]["data"][format!("file-{index}")] = "a line of some other file".into();
    }
    for index in 0..WORKERS {
        let mut worker = worker.clone();
        worker["metadata"]["name"] = format!("worker-{index}").into();
        objects.push(worker);
    }
    Ok(fs::write(path, Value::from(objects).to_string())?)
}

/// The worst case for memory: every line is a finding, and each is another job's.
fn write_log(path: &Path, format: &str) -> Result<()> {
    let log =
        fs::read_to_string(fixtures::repository(&format!("tests/captures/logs/{format}.log")))?;
    let is_fix = |line: &&str| line.contains("missing-requests");
    let line = log.lines().find(is_fix).context("no fix in the log")?;
    let mut file = BufWriter::new(File::create(path)?);
    for index in 0..LOG_BYTES / line.len() {
        writeln!(file, "{}", line.replace("worker", &format!("job-{index}")))?;
    }
    Ok(file.flush()?)
}
