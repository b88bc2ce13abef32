//! A random job, and the objects that Spark and the operators make for it.
//!
//! The pods come from Spark's arithmetic as tests/captures shows it, and owe nothing to the library.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

const QUEUE: &str = "kueue.x-k8s.io/queue-name";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launcher {
    Kubeflow,
    Apache,
    SparkSubmit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheduler {
    Volcano,
    Coscheduling,
    YuniKorn,
    Kueue,
}

/// One role's settings. Memory is in MiB, and a request or limit of CPU in thousandths.
#[derive(Clone, Debug)]
pub struct Size {
    role: &'static str,
    heap: u64,
    overhead: Option<u64>,
    factor: Option<f64>,
    min_overhead: Option<u64>,
    pub cores: u64,
    cpu_request: Option<u64>,
    cpu_limit: Option<u64>,
}

impl Size {
    /// Whether an older Spark, which ignores some of these settings, builds another pod.
    pub fn depends_on_version(&self) -> bool {
        self.overhead.is_none() && (self.factor.is_some() || self.min_overhead.is_some())
    }

    pub fn requested_cpu(&self) -> u64 {
        self.cpu_request.unwrap_or(self.cores * 1000)
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    pub launcher: Launcher,
    pub scheduler: Option<Scheduler>,
    pub driver: Size,
    pub executor: Size,
    instances: u64,
    max_executors: Option<u64>,
    is_annotated: bool,
    is_python: bool,
    has_off_heap: bool,
    has_tmpfs: bool,
    has_sidecar: bool,
    /// Kubeflow's `executor.memoryLimit`, as MiB over the request that Spark makes.
    memory_limit: Option<i64>,
}

fn sizes(role: &'static str, heaps: Vec<u64>) -> impl Strategy<Value = Size> {
    let memory = (
        select(heaps),
        weighted(0.4, select(vec![100, 384, 512, 2048])),
        weighted(0.15, select(vec![0.05, 0.3])),
        weighted(0.1, select(vec![128, 1024])),
    );
    let cpu = (
        select(vec![1, 1, 2, 4]),
        weighted(0.15, select(vec![500, 1500])),
        weighted(0.2, select(vec![1000, 4000, 4000, 8000])),
    );
    (memory, cpu).prop_map(
        move |((heap, overhead, factor, min_overhead), (cores, cpu_request, cpu_limit))| Size {
            role,
            heap,
            overhead,
            factor,
            min_overhead,
            cores,
            cpu_request,
            cpu_limit,
        },
    )
}

pub fn jobs() -> impl Strategy<Value = Job> {
    use Scheduler::*;
    let launcher = select(vec![Launcher::Kubeflow, Launcher::Apache, Launcher::SparkSubmit]);
    let scheduler = weighted(0.85, select(vec![Volcano, Volcano, Coscheduling, YuniKorn, Kueue]));
    let roles = (
        sizes("driver", vec![512, 1024, 4096]),
        sizes("executor", vec![400, 1024, 1024, 2048, 4096, 4096, 7000, 8192, 8192, 16384]),
    );
    let counts = (1..5_u64, weighted(0.35, 3..12_u64));
    let flags = [0.5, 0.3, 0.15, 0.04, 0.25].map(prop::bool::weighted);
    let memory_limit = weighted(0.4, select(vec![-64, 0, 0, 300, 8192]));
    (launcher, scheduler, roles, counts, flags, memory_limit).prop_map(
        |(launcher, scheduler, (driver, executor), (instances, max_executors), flags, limit)| {
            let [is_annotated, is_python, has_off_heap, has_tmpfs, has_sidecar] = flags;
            Job {
                launcher,
                scheduler,
                driver,
                executor,
                instances,
                max_executors,
                is_annotated,
                is_python,
                has_off_heap,
                has_tmpfs,
                // Plain spark-submit takes a sidecar from a file, which no earlier object shows.
                has_sidecar: has_sidecar && launcher != Launcher::SparkSubmit,
                memory_limit: limit.filter(|_| launcher == Launcher::Kubeflow),
            }
        },
    )
}

fn mebibytes(size: u64) -> String {
    format!("{size}m")
}

fn millicores(cpu: u64) -> String {
    format!("{cpu}m")
}

fn sidecar() -> Value {
    json!({"name": "logs"}).merged(resources(["100m", "600Mi"], NONE))
}

fn properties(conf: &Value) -> String {
    let line = |(key, value): (&String, &Value)| format!("{key}={}\n", value.as_str().unwrap());
    conf.as_object().unwrap().iter().map(line).collect()
}

impl Job {
    /// How many executors its PodGroup is to hold, under this `dynamicAllocation.reserve`.
    pub fn reserved_executors(&self, reserve: &Value) -> u64 {
        let reserves = self.scheduler == Some(Scheduler::Volcano)
            && (reserve == "max" || (reserve == "annotated" && self.is_annotated));
        self.max_executors.filter(|_| reserves).unwrap_or(self.instances)
    }

    /// The job as Spark runs it once this object's repairs are in its conf.
    pub fn repaired_as(&self, object: &Value) -> Self {
        let mut job = self.clone();
        for (name, value) in record(object)["values"].as_object().into_iter().flatten() {
            let text = value.as_str().unwrap();
            let size = if name.contains("driver") { &mut job.driver } else { &mut job.executor };
            match name.rsplit('.').next().unwrap() {
                "maxExecutors" => job.max_executors = Some(text.parse().unwrap()),
                "memoryOverhead" => size.overhead = Some(super::amount(value)),
                "cores" | "coreLimit" => size.cpu_limit = Some(super::amount(value)),
                _ if NOTICES.contains(&&**name) => {}
                other => panic!("{other} was repaired"),
            }
        }
        job
    }

    pub fn most_executors(&self) -> u64 {
        self.max_executors.unwrap_or(self.instances)
    }

    fn default_factor(&self) -> f64 {
        if self.is_python { 0.4 } else { 0.1 }
    }

    fn memory(&self, size: &Size) -> u64 {
        let share = (size.factor.unwrap_or(self.default_factor()) * size.heap as f64) as u64;
        let overhead = size.overhead.unwrap_or(share.max(size.min_overhead.unwrap_or(384)));
        let off_heap = if self.has_off_heap && size.role == "executor" { 1024 } else { 0 };
        size.heap + overhead + off_heap
    }

    fn memory_limit(&self) -> Option<String> {
        let limit = self.memory(&self.executor).strict_add_signed(self.memory_limit?);
        Some(format!("{limit}Mi"))
    }

    fn group_name(&self) -> String {
        match self.launcher {
            Launcher::Kubeflow => "spark-app-pg".to_owned(),
            Launcher::Apache => "app-0-podgroup".to_owned(),
            Launcher::SparkSubmit => format!("spark-{}-podgroup", "a".repeat(32)),
        }
    }

    fn operators_label(&self) -> &'static str {
        match self.launcher {
            Launcher::Kubeflow => "sparkoperator.k8s.io/app-name",
            _ => "spark.operator/spark-app-name",
        }
    }

    /// The label or annotation by which a pod joins its scheduler.
    fn membership(&self, role: &str) -> Option<(&str, &str, String)> {
        Some(match self.scheduler? {
            Scheduler::Volcano => ("annotation", "scheduling.k8s.io/group-name", self.group_name()),
            Scheduler::Coscheduling => {
                ("label", "scheduling.x-k8s.io/pod-group", self.group_name())
            }
            Scheduler::YuniKorn => {
                ("annotation", "yunikorn.apache.org/task-group-name", format!("spark-{role}"))
            }
            Scheduler::Kueue => ("label", QUEUE, "q".to_owned()),
        })
    }

    /// The settings for which Kubeflow has no field.
    fn untyped_conf(&self) -> Value {
        let mut conf = json!({}).merged(json!({
            "spark.dynamicAllocation.enabled": self.max_executors.map(|_| "true"),
            "spark.dynamicAllocation.maxExecutors": self.max_executors.map(|most| most.to_string()),
            "spark.memory.offHeap.enabled": self.has_off_heap.then_some("true"),
            "spark.memory.offHeap.size": self.has_off_heap.then_some("1g"),
            "spark.kubernetes.local.dirs.tmpfs": self.has_tmpfs.then_some("true"),
        }));
        for Size { role, factor, min_overhead, .. } in [&self.driver, &self.executor] {
            conf = conf.merged(json!({
                format!("spark.{role}.memoryOverheadFactor"): factor.map(|it| it.to_string()),
                format!("spark.{role}.minMemoryOverhead"): min_overhead.map(mebibytes),
            }));
        }
        conf
    }

    fn conf(&self) -> Value {
        let mut conf = self.untyped_conf().merged(json!({
            "spark.executor.instances": self.instances.to_string(),
            "spark.kubernetes.resource.type": if self.is_python { "python" } else { "java" },
        }));
        for size @ Size { role, .. } in [&self.driver, &self.executor] {
            conf = conf.merged(json!({
                format!("spark.{role}.memory"): mebibytes(size.heap),
                format!("spark.{role}.memoryOverhead"): size.overhead.map(mebibytes),
                format!("spark.{role}.cores"): size.cores.to_string(),
                format!("spark.kubernetes.{role}.request.cores"): size.cpu_request.map(millicores),
                format!("spark.kubernetes.{role}.limit.cores"): size.cpu_limit.map(millicores),
            }));
            if let Some((place, key, value)) = self.membership(role) {
                conf[format!("spark.kubernetes.{role}.{place}.{key}")] = value.into();
            }
        }
        if self.scheduler == Some(Scheduler::Volcano) {
            conf["spark.kubernetes.scheduler.name"] = "volcano".into();
        }
        conf
    }

    /// `None` under plain spark-submit.
    pub fn application(&self) -> Option<Value> {
        let application = match self.launcher {
            Launcher::Kubeflow => self.kubeflow_application(),
            Launcher::Apache => self.apache_application(),
            Launcher::SparkSubmit => return None,
        };
        let queue = (self.scheduler == Some(Scheduler::Kueue)).then_some("q");
        let queued = application.merged(json!({"metadata": {"labels": {QUEUE: queue}}}));
        Some(queued.annotated(RESERVE, &self.is_annotated.to_string()))
    }

    fn kubeflow_application(&self) -> Value {
        let fields = |size: &Size| {
            json!({
                "cores": size.cores,
                "coreRequest": size.cpu_request.map(millicores),
                "coreLimit": size.cpu_limit.map(millicores),
                "memory": mebibytes(size.heap),
                "memoryOverhead": size.overhead.map(mebibytes),
            })
        };
        let scheduler = self.scheduler.and_then(|scheduler| match scheduler {
            Scheduler::Volcano => Some("volcano"),
            Scheduler::Coscheduling => Some("kube-scheduler"),
            Scheduler::YuniKorn => Some("yunikorn"),
            Scheduler::Kueue => None,
        });
        kubeflow(json!({
            "type": if self.is_python { "Python" } else { "Scala" },
            "sparkConf": self.untyped_conf(),
            "batchScheduler": scheduler,
            "driver": fields(&self.driver),
            "executor": fields(&self.executor).merged(json!({
                "instances": self.instances,
                "memoryLimit": self.memory_limit(),
                "sidecars": self.has_sidecar.then(|| [sidecar()]),
            })),
        }))
    }

    fn apache_application(&self) -> Value {
        let template = json!({"spec": {"containers": [{"name": "spark"}, sidecar()]}});
        let spec = json!({}).merged(json!({
            if self.is_python { "pyFiles" } else { "jars" }: "local:///job",
            "runtimeVersions": {"sparkVersion": "4.0.0"},
            "sparkConf": self.conf(),
            "executorSpec": self.has_sidecar.then(|| json!({"podTemplateSpec": template})),
        }));
        apache("SparkApplication", spec)
    }

    /// With no `minResources`, so that the policy's figure is the only one.
    pub fn pod_group(&self) -> Option<Value> {
        let api_version = match self.scheduler? {
            Scheduler::Volcano => "scheduling.volcano.sh/v1beta1",
            Scheduler::Coscheduling => "scheduling.x-k8s.io/v1alpha1",
            Scheduler::YuniKorn | Scheduler::Kueue => return None,
        };
        let group = match self.launcher {
            Launcher::Kubeflow => group_owned_by(&self.kubeflow_application()),
            Launcher::Apache => bare_group(&self.group_name()),
            Launcher::SparkSubmit => bare_group(&self.group_name())
                .annotated("spark-sizing/conf", &properties(&self.conf()))
                .annotated(RESERVE, &self.is_annotated.to_string()),
        };
        Some(group.merged(json!({"apiVersion": api_version})))
    }

    pub fn config_map(&self) -> Value {
        let has_file = self.has_sidecar && self.launcher == Launcher::Apache;
        let is_operators = self.launcher != Launcher::SparkSubmit;
        let label = self.operators_label();
        driver_config_map(&properties(&self.conf().merged(json!({
            "spark.master": "k8s://https://cluster",
            "spark.submit.deployMode": "cluster",
            format!("spark.kubernetes.driver.label.{label}"): is_operators.then_some("app"),
            format!("spark.kubernetes.executor.label.{label}"): is_operators.then_some("app"),
            "spark.kubernetes.memoryOverheadFactor": self.default_factor().to_string(),
            "spark.kubernetes.executor.podTemplateFile": has_file.then_some("/tmp/executor.yaml"),
        }))))
    }

    /// As it reaches the policy.
    pub fn pod(&self, size: &Size) -> Value {
        let role = size.role;
        let memory = format!("{}Mi", self.memory(size));
        let limit = size.cpu_limit.map(millicores).unwrap_or_default();
        let scratch = json!({"medium": self.has_tmpfs.then_some("Memory")});
        let volume = json!({"name": "spark-local-dir-1"}).merged(json!({"emptyDir": scratch}));
        let container = json!({
            "name": format!("spark-kubernetes-{role}"),
            "args": [role],
            "volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/var/data/spark-1"}],
        });
        let sized = resources([&millicores(size.requested_cpu()), &memory], [&limit, &memory]);
        let mut pod = pod(container.merged(sized))
            .merged(json!({"spec": {"volumes": [volume]}}))
            .labelled("spark-role", role)
            .labelled("spark-version", "4.0.0");
        if let Some((place, key, value)) = self.membership(role) {
            pod = pod.merged(json!({"metadata": {format!("{place}s"): {key: value}}}));
        }
        if self.launcher != Launcher::SparkSubmit {
            pod = pod.labelled(self.operators_label(), "app");
        }
        if role == "executor" {
            let owners = json!([{"apiVersion": "v1", "kind": "Pod", "name": "p"}]);
            pod = pod.merged(json!({"metadata": {"name": "exec-1", "ownerReferences": owners}}));
            pod = pod.with_container(env(&[
                ("SPARK_EXECUTOR_CORES", &size.cores.to_string()),
                ("SPARK_EXECUTOR_MEMORY", &mebibytes(size.heap)),
            ]));
            if self.launcher == Launcher::Apache {
                self.add_sidecar(&mut pod);
            }
        }
        pod
    }

    /// What Kubeflow's webhook, which runs after the policy, makes of a pod.
    pub fn completed(&self, mut pod: Value) -> Value {
        if self.launcher == Launcher::Kubeflow
            && pod["metadata"]["labels"]["spark-role"] == "executor"
        {
            self.add_sidecar(&mut pod);
            if let Some(limit) = self.memory_limit() {
                pod = pod.with_container(resources(NONE, ["", &limit]));
            }
        }
        pod
    }

    fn add_sidecar(&self, pod: &mut Value) {
        pod["spec"]["containers"].as_array_mut().unwrap().extend(self.has_sidecar.then(sidecar));
    }
}
