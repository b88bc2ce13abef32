//! Event logs in the shape that Spark writes, which e2e-tests/tests/test_event_logs.py has for real.

use serde_json::{Value, json};

use super::Folder;

pub const MIB: u64 = 1 << 20;
pub const EXECUTOR_HEAP: &str = "spark.executor.memory";

/// A run of one stage. Its first `busy` executors each have one task, of a minute.
#[derive(Clone)]
pub struct EventLog {
    pub name: String,
    pub java: &'static str,
    pub conf: Value,
    pub executors: u64,
    pub busy: u64,
    /// After the stage.
    pub idle_minutes: u64,
    pub peaks: Value,
    pub metrics: Value,
    /// They come just before the stage's end.
    pub more: Vec<Value>,
    pub has_failed: bool,
    pub is_barrier: bool,
}

impl EventLog {
    /// With no memory figures, as by default.
    pub fn of(heap: &str) -> Self {
        Self {
            name: "etl".into(),
            java: "17.0.15 (Debian)",
            conf: json!({"spark.master": "k8s://api", EXECUTOR_HEAP: heap, "spark.executor.instances": "1"}),
            executors: 1,
            busy: 1,
            idle_minutes: 0,
            peaks: json!({"JVMHeapMemory": 0}),
            metrics: json!({"Executor Run Time": 60_000}),
            more: Vec::new(),
            has_failed: false,
            is_barrier: false,
        }
    }

    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.conf[key] = value.into();
        self
    }

    pub fn peak(mut self, metric: &str, mebibytes: u64) -> Self {
        self.peaks[metric] = (mebibytes * MIB).into();
        self.set("spark.executor.metrics.pollingInterval", "1s")
    }

    pub fn heap_peak(self, mebibytes: u64) -> Self {
        self.peak("JVMHeapMemory", mebibytes).peak("ProcessTreeJVMRSSMemory", mebibytes + 200)
    }

    pub fn executors(self, executors: u64, busy: u64) -> Self {
        Self { executors, busy, ..self }.set("spark.executor.instances", &executors.to_string())
    }

    /// It fails, as its executor is lost with this text.
    pub fn lost(mut self, reason: &str) -> Self {
        self.more.push(json!({"Event": "SparkListenerExecutorRemoved", "Executor ID": "0", "Removed Reason": reason}));
        Self { has_failed: true, ..self }
    }

    pub fn text(&self, day: u64) -> String {
        let (start, end) = (day * 86_400_000, day * 86_400_000 + 60_000);
        let heap = spark_sizing_policy::conf_mebibytes(self.conf[EXECUTOR_HEAP].as_str().unwrap());
        let pool = (heap.unwrap() - 300) * MIB * 6 / 10;
        let cores: u64 =
            self.conf["spark.executor.cores"].as_str().map_or(1, |it| it.parse().unwrap());
        let event = |kind: &str, mut fields: Value| {
            fields["Event"] = format!("SparkListener{kind}").into();
            fields
        };
        let stage = json!({"Stage Info": {"Stage ID": 0, "Submission Time": start, "Completion Time": end, "RDD Info": [
            {"Name": "ParallelCollectionRDD", "Barrier": self.is_barrier, "Storage Level": {"Use Memory": self.peaks["OnHeapStorageMemory"].is_number()}},
        ]}});
        let mut events = vec![
            event("LogStart", json!({"Spark Version": "4.0.1"})),
            event(
                "EnvironmentUpdate",
                json!({"JVM Information": {"Java Version": self.java}, "Spark Properties": self.conf}),
            ),
            event(
                "ApplicationStart",
                json!({"App Name": self.name, "App ID": format!("spark-{day}"), "Timestamp": start}),
            ),
            event("StageSubmitted", stage.clone()),
        ];
        for id in (0..self.executors).map(|id| id.to_string()) {
            events.push(event(
                "ExecutorAdded",
                json!({"Timestamp": start, "Executor ID": id, "Executor Info": {"Total Cores": cores}}),
            ));
            events.push(event(
                "BlockManagerAdded",
                json!({"Block Manager ID": {"Executor ID": id}, "Maximum Onheap Memory": pool}),
            ));
        }
        events.extend((0..self.busy).map(|id| {
            event("TaskEnd", json!({
                "Stage ID": 0, "Stage Attempt ID": 0, "Task End Reason": {"Reason": "Success"},
                "Task Info": {"Executor ID": id.to_string(), "Launch Time": start, "Finish Time": end},
                "Task Executor Metrics": self.peaks, "Task Metrics": self.metrics,
            }))
        }));
        events.extend(self.more.iter().cloned().map(|mut it| {
            it["Timestamp"] = end.into();
            it
        }));
        let result = if self.has_failed { "JobFailed" } else { "JobSucceeded" };
        events.extend([
            event("StageCompleted", stage),
            event("JobEnd", json!({"Job Result": {"Result": result}})),
            event(
                "ApplicationEnd",
                json!({"Timestamp": end + self.idle_minutes * 60_000, "ExitCode": 0}),
            ),
        ]);
        events.iter().map(|event| format!("{event}\n")).collect()
    }
}

/// They are in logs/, the oldest first, beside the other files.
pub fn with_logs(logs: &[EventLog], others: &[(&str, &str)]) -> Folder {
    let logs =
        Vec::from_iter(logs.iter().zip(1..).map(|(it, day)| (format!("logs/{day}"), it.text(day))));
    let logs = logs.iter().map(|(name, text)| (&**name, &**text));
    Folder::of(&Vec::from_iter(logs.chain(others.iter().copied())))
}

pub fn thrice(log: EventLog) -> Vec<EventLog> {
    vec![log; 3]
}
