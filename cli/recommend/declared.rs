//! The settings that bear on a job's size. No other is kept, since a log holds secrets.

use std::collections::{BTreeMap, HashMap};

use spark_sizing_policy::{NoCluster, Policy, Submission, conf_mebibytes};

use super::java_options::JavaOptions;

pub const CORES: &str = "spark.executor.cores";
pub const INSTANCES: &str = "spark.executor.instances";
pub const PYSPARK: &str = "spark.executor.pyspark.memory";
pub const OFF_HEAP: &str = "spark.memory.offHeap.size";
pub const DYNAMIC: &str = "spark.dynamicAllocation.enabled";
pub const MINIMUM: &str = "spark.dynamicAllocation.minExecutors";
pub const INITIAL: &str = "spark.dynamicAllocation.initialExecutors";
pub const MAXIMUM: &str = "spark.dynamicAllocation.maxExecutors";
pub const IDLE_TIMEOUT: &str = "spark.dynamicAllocation.executorIdleTimeout";
pub const POLLING: &str = "spark.executor.metrics.pollingInterval";
const HEARTBEAT: &str = "spark.executor.heartbeatInterval";
const DRIVER_POLLING: &str = "spark.driver.metrics.pollingInterval";
const FRACTION: &str = "spark.memory.fraction";
const TASK_CPUS: &str = "spark.task.cpus";
const HAS_OFF_HEAP: &str = "spark.memory.offHeap.enabled";
pub const FACTOR: &str = "spark.kubernetes.memoryOverheadFactor";
const LANGUAGE: &str = "spark.kubernetes.resource.type";
/// Apache's operator ends an application that has fewer executors than these fields of its own.
pub const REQUIRED: [&str; 2] = ["instanceConfig.initExecutors", "instanceConfig.minExecutors"];

const KEYS: [&str; 32] = [
    REQUIRED[0],
    REQUIRED[1],
    CORES,
    INSTANCES,
    PYSPARK,
    OFF_HEAP,
    HAS_OFF_HEAP,
    DYNAMIC,
    MINIMUM,
    INITIAL,
    MAXIMUM,
    IDLE_TIMEOUT,
    POLLING,
    HEARTBEAT,
    DRIVER_POLLING,
    FRACTION,
    TASK_CPUS,
    FACTOR,
    Role::EXECUTOR.heap,
    Role::EXECUTOR.overhead,
    Role::DRIVER.heap,
    Role::DRIVER.overhead,
    "spark.driver.cores",
    "spark.driver.memoryOverheadFactor",
    "spark.driver.minMemoryOverhead",
    "spark.executor.memoryOverheadFactor",
    "spark.executor.minMemoryOverhead",
    "spark.kubernetes.driver.request.cores",
    "spark.kubernetes.executor.request.cores",
    "spark.testing.reservedMemory",
    "spark.yarn.driver.memoryOverhead",
    "spark.yarn.executor.memoryOverhead",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    pub name: &'static str,
    pub heap: &'static str,
    pub overhead: &'static str,
    /// The administrator's, and the job's own.
    pub java_options: [&'static str; 2],
}

impl Role {
    pub const EXECUTOR: Self = Self {
        name: "executor",
        heap: "spark.executor.memory",
        overhead: "spark.executor.memoryOverhead",
        java_options: ["spark.executor.defaultJavaOptions", "spark.executor.extraJavaOptions"],
    };
    pub const DRIVER: Self = Self {
        name: "driver",
        heap: "spark.driver.memory",
        overhead: "spark.driver.memoryOverhead",
        java_options: ["spark.driver.defaultJavaOptions", "spark.driver.extraJavaOptions"],
    };
}

#[derive(Clone, Default)]
pub struct Declared {
    values: BTreeMap<&'static str, String>,
    java_options: BTreeMap<&'static str, JavaOptions>,
    pub version: Option<String>,
    pub java_version: Option<u32>,
    /// Its tasks run in the driver.
    pub is_local: bool,
    /// Spark sized a pod or a container for its driver.
    pub has_driver_pod: bool,
    is_python: bool,
    /// Kubernetes adds `pyspark.memory` to a pod only for a Python application in cluster mode.
    is_on_kubernetes: bool,
    /// Spark's image overrides an executor's `-Xms`. A worker and YARN do not.
    passes_initial_heap: bool,
}

/// One pod, as the policy works it out. Sizes are in MiB.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pod {
    pub cores: f64,
    pub memory: u64,
    pub heap: u64,
    pub overhead: u64,
    /// What it has for Python alone.
    pub python: u64,
}

impl Declared {
    pub fn take_from(&mut self, properties: &HashMap<String, String>) {
        properties.iter().for_each(|(key, value)| self.set(key, value));
        let get = |key: &str| properties.get(key).map_or("", String::as_str);
        let master = get("spark.master");
        self.is_local = master == "local" || master.starts_with("local[");
        self.is_on_kubernetes = master.starts_with("k8s");
        self.passes_initial_heap = master == "yarn" || master.starts_with("spark://");
        self.has_driver_pod = get("spark.kubernetes.submitInDriver") == "true"
            || get("spark.submit.deployMode") == "cluster";
        self.is_python = get(LANGUAGE) == "python";
    }

    pub fn set(&mut self, key: &str, value: &str) {
        if let Some(key) = KEYS.into_iter().find(|it| *it == key).filter(|_| is_plain(value)) {
            self.values.insert(key, value.trim().to_owned());
        }
        let mut options = [Role::EXECUTOR, Role::DRIVER].into_iter().flat_map(|it| it.java_options);
        if let Some(key) = options.find(|it| *it == key) {
            self.java_options.insert(key, JavaOptions::of(value));
        }
    }

    pub fn java_options(&self, role: Role) -> JavaOptions {
        let [defaults, own] =
            role.java_options.map(|key| self.java_options.get(key).copied().unwrap_or_default());
        let mut options = defaults.and(own);
        if role == Role::EXECUTOR && !self.passes_initial_heap {
            options.initial_heap = 0;
        }
        options
    }

    /// Such as a variable.
    pub fn is_unreadable(key: &str, value: &str) -> bool {
        KEYS.contains(&key) && !is_plain(value)
    }

    /// A variable may have set it, which only the default resource profile shows.
    pub fn fall_back_on_heap(&mut self, mebibytes: u64) {
        self.values.entry(Role::EXECUTOR.heap).or_insert(format!("{mebibytes}m"));
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    pub fn count(&self, key: &str) -> Option<u32> {
        self.get(key)?.parse().ok().filter(|count| *count < i32::MAX as u32)
    }

    pub fn mebibytes(&self, key: &str) -> Option<u64> {
        conf_mebibytes(self.get(key)?).filter(|size| *size > 0)
    }

    /// `None` while off-heap memory is off.
    pub fn off_heap(&self) -> Option<u64> {
        mebibytes_of_bytes(self.get(OFF_HEAP).filter(|_| self.is_on(HAS_OFF_HEAP))?)
    }

    /// `unit` is that of a bare number.
    pub fn milliseconds(&self, key: &str, unit: &str) -> Option<i64> {
        let text = self.get(key)?;
        let time = humantime::parse_duration(text)
            .or_else(|_| humantime::parse_duration(&format!("{text}{unit}")));
        Some(time.ok()?.as_millis() as i64)
    }

    pub fn polling(&self) -> Option<i64> {
        self.milliseconds(POLLING, "ms").filter(|interval| *interval > 0)
    }

    pub fn driver_polling(&self) -> i64 {
        self.milliseconds(DRIVER_POLLING, "ms").unwrap_or(self.heartbeat())
    }

    pub fn heartbeat(&self) -> i64 {
        self.milliseconds(HEARTBEAT, "ms").unwrap_or(10_000).min(i64::from(u32::MAX))
    }

    fn fraction(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok().filter(|it| *it > 0.0)
    }

    pub fn task_cpus(&self) -> f64 {
        self.fraction(TASK_CPUS).unwrap_or(1.0)
    }

    /// Of the heap above Spark's reserve, the share that its pool has.
    pub fn pool_share(&self) -> f64 {
        self.fraction(FRACTION).unwrap_or(0.6)
    }

    /// In spark-defaults.conf format, for a submission in cluster mode that gives the same pods.
    pub fn conf(&self) -> String {
        let counts_python =
            self.is_python || (!self.is_on_kubernetes && self.get(PYSPARK).is_some());
        let language = counts_python.then_some((LANGUAGE, "python"));
        // Only such a driver gives Python a larger factor, and it then states that.
        let factor = (!self.is_python).then_some((FACTOR, "0.1"));
        let values = self.values.iter().map(|(key, value)| (*key, &**value));
        factor
            .into_iter()
            .chain(language)
            .chain(values)
            .map(|(key, value)| format!("{key}={value}\n"))
            .collect()
    }

    /// The executor's and the driver's. One whose size Spark would refuse is empty.
    pub fn pods(&self) -> [Pod; 2] {
        let conf = self.conf();
        let mut submission = Submission::new(&conf, "default");
        submission.spark_version = self.version.as_deref();
        let policy = Policy::new(r#"{"lookups": false}"#).expect("they are valid");
        let verdict =
            policy.review_submission(&submission, &NoCluster).expect("it has no template");
        let (size, sum) = (verdict.size(), verdict.sum());
        [(Role::EXECUTOR, size.executor), (Role::DRIVER, size.driver)].map(|(role, requests)| {
            let term = |name| {
                sum.iter()
                    .find(|it| it.of == role.name && it.term == name)
                    .and_then(|it| conf_mebibytes(&it.value))
                    .unwrap_or(0)
            };
            let requests = requests.unwrap_or_default();
            let (cores, memory) = (requests.millicores() as f64 / 1000.0, requests.bytes() >> 20);
            Pod {
                cores,
                memory,
                heap: term("heap"),
                overhead: term("overhead"),
                python: term("PySpark"),
            }
        })
    }
}

/// For a size whose bare number is in bytes, as Java's options and `offHeap.size` are.
pub fn mebibytes_of_bytes(size: &str) -> Option<u64> {
    let with_unit = || conf_mebibytes(size).filter(|size| *size > 0);
    size.parse().map(|bytes: u64| bytes >> 20).ok().or_else(with_unit)
}

/// A switch, or a number with its unit, which can be no secret.
fn is_plain(value: &str) -> bool {
    let value = value.trim();
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_amount = (1..=12).contains(&(value.len() - unit.len()))
        && unit.len() <= 3
        && unit.chars().all(|c| c.is_ascii_alphabetic());
    is_amount || value.to_lowercase().parse::<bool>().is_ok()
}
