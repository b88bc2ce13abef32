//! The fields that are read, of all the kinds of event. Sizes are in bytes, and times in milliseconds.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::value::RawValue;

/// Each kind has a few of these.
#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(rename = "Event", borrow)]
    pub kind: Cow<'a, str>,
    #[serde(rename = "Timestamp")]
    pub time: Option<i64>,
    #[serde(rename = "Spark Version")]
    pub version: Option<String>,
    #[serde(rename = "JVM Information")]
    pub jvm: Option<Jvm>,
    #[serde(rename = "Spark Properties")]
    pub properties: Option<HashMap<String, Text>>,
    #[serde(rename = "App Name")]
    pub name: Option<Text>,
    #[serde(rename = "App ID")]
    pub id: Option<String>,
    #[serde(rename = "ExitCode")]
    pub exit_code: Option<i64>,
    #[serde(rename = "Resource Profile Id")]
    pub profile: Option<u32>,
    #[serde(rename = "Executor Resource Requests")]
    pub requests: Option<HashMap<String, Request>>,
    #[serde(rename = "Executor ID")]
    pub executor: Option<String>,
    #[serde(rename = "Executor Info")]
    pub executor_info: Option<ExecutorInfo>,
    #[serde(rename = "Removed Reason")]
    pub removal: Option<Text>,
    #[serde(rename = "Block Manager ID")]
    pub block_manager: Option<BlockManager>,
    #[serde(rename = "Maximum Onheap Memory")]
    pub pool: Option<i64>,
    #[serde(rename = "Block Updated Info")]
    pub block: Option<Block>,
    #[serde(rename = "Job Result")]
    pub job_result: Option<JobResult>,
    #[serde(rename = "errorMessage")]
    pub query_error: Option<Text>,
    #[serde(rename = "sparkPlanInfo", borrow)]
    pub plan: Option<&'a RawValue>,
    #[serde(rename = "accumUpdates")]
    pub driver_updates: Option<Vec<(u64, i64)>>,
    #[serde(rename = "Stage Info")]
    pub stage_info: Option<Box<StageInfo>>,
    #[serde(rename = "Stage ID")]
    pub stage: Option<i64>,
    #[serde(rename = "Stage Attempt ID")]
    pub attempt: Option<i64>,
    #[serde(rename = "Task Type", borrow)]
    pub task_type: Option<&'a str>,
    #[serde(rename = "Task Info", borrow)]
    pub task: Option<TaskInfo<'a>>,
    #[serde(rename = "Task End Reason", borrow)]
    pub task_end: Option<TaskEnd<'a>>,
    #[serde(rename = "Task Metrics")]
    pub task_metrics: Option<TaskMetrics>,
    #[serde(rename = "Task Executor Metrics", alias = "Executor Metrics")]
    pub peaks: Option<Peaks>,
    #[serde(rename = "Executor Metrics Updated")]
    pub heartbeat: Option<Vec<Heartbeat>>,
}

/// Users' text. Java may have cut it inside a character, which a `String` would refuse.
#[derive(Default, Deserialize)]
pub struct Text(ByteBuf);

impl From<Text> for String {
    fn from(text: Text) -> Self {
        Self::from_utf8_lossy(&text.0).into_owned()
    }
}

#[derive(Deserialize)]
pub struct Jvm {
    #[serde(rename = "Java Version", default)]
    version: String,
}

impl Jvm {
    /// Java 8 and older give 1.
    pub fn major_version(&self) -> Option<u32> {
        self.version.split(['.', ' ', '-']).next()?.parse().ok()
    }
}

#[derive(Deserialize)]
pub struct Request {
    #[serde(rename = "Amount")]
    pub amount: f64,
}

#[derive(Deserialize)]
pub struct ExecutorInfo {
    #[serde(rename = "Total Cores")]
    pub cores: u32,
    #[serde(rename = "Resource Profile Id", default)]
    pub profile: u32,
}

#[derive(Deserialize)]
pub struct BlockManager {
    #[serde(rename = "Executor ID")]
    pub executor: String,
}

#[derive(Deserialize)]
pub struct Block {
    #[serde(rename = "Block ID")]
    pub id: String,
    #[serde(rename = "Disk Size")]
    pub disk_bytes: i64,
}

#[derive(Deserialize)]
pub struct JobResult {
    #[serde(rename = "Result")]
    pub result: String,
    #[serde(rename = "Exception")]
    pub exception: Option<Exception>,
}

#[derive(Deserialize)]
pub struct Exception {
    #[serde(rename = "Message")]
    pub message: Option<Text>,
}

#[derive(Deserialize)]
pub struct StageInfo {
    #[serde(rename = "Stage ID")]
    pub id: i64,
    #[serde(rename = "Stage Attempt ID", default)]
    pub attempt: i64,
    #[serde(rename = "Submission Time")]
    pub submitted: Option<i64>,
    #[serde(rename = "Completion Time")]
    pub completed: Option<i64>,
    #[serde(rename = "RDD Info", default)]
    pub datasets: Vec<Dataset>,
}

#[derive(Deserialize)]
pub struct Dataset {
    #[serde(rename = "Name", default)]
    pub name: String,
    #[serde(rename = "Scope", default)]
    pub scope: String,
    #[serde(rename = "Barrier", default)]
    pub is_barrier: bool,
    #[serde(rename = "Storage Level")]
    pub level: StorageLevel,
}

#[derive(Deserialize)]
pub struct StorageLevel {
    #[serde(rename = "Use Memory")]
    pub is_in_memory: bool,
}

#[derive(Deserialize)]
pub struct TaskInfo<'a> {
    #[serde(rename = "Executor ID", borrow)]
    pub executor: Cow<'a, str>,
    #[serde(rename = "Launch Time")]
    pub launched: i64,
    #[serde(rename = "Finish Time")]
    pub finished: i64,
}

#[derive(Deserialize)]
pub struct TaskEnd<'a> {
    #[serde(rename = "Reason", borrow)]
    pub reason: Cow<'a, str>,
    #[serde(rename = "Class Name")]
    pub class: Option<String>,
    #[serde(rename = "Description")]
    pub description: Option<Text>,
    #[serde(rename = "Full Stack Trace", alias = "Loss Reason")]
    pub details: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TaskMetrics {
    #[serde(rename = "Executor Run Time")]
    pub run_time: i64,
    #[serde(rename = "Executor CPU Time")]
    pub cpu_nanoseconds: i64,
    #[serde(rename = "JVM GC Time")]
    pub gc_time: i64,
    #[serde(rename = "Peak Execution Memory")]
    pub execution: i64,
    #[serde(rename = "Result Size")]
    pub result: i64,
    #[serde(rename = "Memory Bytes Spilled")]
    pub spilled: i64,
}

#[derive(Deserialize)]
pub struct Heartbeat {
    #[serde(rename = "Executor Metrics")]
    pub peaks: Peaks,
}

/// Zero and -1 mean unmeasured. The report gives them under Spark's own names.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Peaks {
    #[serde(rename = "JVMHeapMemory")]
    pub heap: i64,
    #[serde(rename = "JVMOffHeapMemory")]
    pub non_heap: i64,
    #[serde(rename = "OnHeapExecutionMemory")]
    pub execution: i64,
    #[serde(rename = "OnHeapStorageMemory")]
    pub storage: i64,
    #[serde(rename = "OnHeapUnifiedMemory")]
    pub unified: i64,
    #[serde(rename = "OffHeapUnifiedMemory")]
    pub off_heap: i64,
    #[serde(rename = "DirectPoolMemory")]
    pub direct: i64,
    #[serde(rename = "ProcessTreeJVMRSSMemory")]
    pub jvm_resident: i64,
    #[serde(rename = "ProcessTreePythonRSSMemory")]
    pub python_resident: i64,
    #[serde(rename = "ProcessTreePythonVMemory")]
    pub python_virtual: i64,
    #[serde(rename = "ProcessTreeOtherRSSMemory")]
    pub other_resident: i64,
}

impl Peaks {
    pub fn max(self, other: Self) -> Self {
        Self {
            heap: self.heap.max(other.heap),
            non_heap: self.non_heap.max(other.non_heap),
            execution: self.execution.max(other.execution),
            storage: self.storage.max(other.storage),
            unified: self.unified.max(other.unified),
            off_heap: self.off_heap.max(other.off_heap),
            direct: self.direct.max(other.direct),
            jvm_resident: self.jvm_resident.max(other.jvm_resident),
            python_resident: self.python_resident.max(other.python_resident),
            python_virtual: self.python_virtual.max(other.python_virtual),
            other_resident: self.other_resident.max(other.other_resident),
        }
    }
}
