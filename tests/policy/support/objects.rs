//! Manifests for the tests.

use serde_json::{Value, json};

pub const CORES: &str = "SPARK_WORKER_CORES";
pub const POOL: &str = "SPARK_WORKER_MEMORY";
pub const RESERVE: &str = "spark-sizing/reserve-max-executors";
pub const DYNAMIC: &str = "spark.driver.memory 2g\nspark.executor.memory 4g\nspark.executor.cores 2\n\
    spark.dynamicAllocation.enabled true\nspark.dynamicAllocation.maxExecutors 6\n";
/// A 2432Mi driver with one core, and any number of 4505Mi executors with two.
pub const UNBOUNDED: &str = "spark.driver.memory=2g\nspark.executor.memory=4g\nspark.executor.cores=2\n\
    spark.dynamicAllocation.enabled=true\n";
pub const MAXIMUM: &str = "spark.dynamicAllocation.maxExecutors";

/// Every repair on, under a ceiling that leaves the unbounded job 10 executors.
pub fn repairing() -> Value {
    let rules = ["ceiling", "reservation-mismatch", "memory-headroom"].map(|rule| (rule, "fix"));
    let rules: Value = rules.into_iter().collect();
    json!({"repairConf": true, "rules": rules, "ceilings": {"application": {"cpu": 21}}})
}

/// Lines of `key=value`, as a `sparkConf`.
pub fn spark_conf(lines: &str) -> Value {
    lines.lines().map(|line| line.split_once('=').unwrap()).collect()
}

/// The object's own `spark-sizing/filled`, or null.
pub fn record(object: &Value) -> Value {
    let text = object["metadata"]["annotations"]["spark-sizing/filled"].as_str();
    text.map_or(Value::Null, |text| serde_json::from_str(text).unwrap())
}

/// As a JSON merge patch: `null` removes.
pub fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(members) => {
            if !target.is_object() {
                *target = json!({});
            }
            for (key, member) in members {
                match member {
                    Value::Null => _ = target.as_object_mut().unwrap().remove(&key),
                    member => merge(&mut target[key], member),
                }
            }
        }
        other => *target = other,
    }
}

pub trait Edit {
    fn merged(&self, patch: Value) -> Value;
    /// Merges into the Pod, or into the template.
    fn with_pod(&self, patch: Value) -> Value;
    fn with_container(&self, patch: Value) -> Value;

    fn annotated(&self, key: &str, value: &str) -> Value {
        self.with_pod(json!({"metadata": {"annotations": {key: value}}}))
    }

    fn labelled(&self, key: &str, value: &str) -> Value {
        self.with_pod(json!({"metadata": {"labels": {key: value}}}))
    }

    fn in_namespace(&self, name: &str) -> Value {
        self.merged(json!({"metadata": {"namespace": name}}))
    }

    /// Mounts the ConfigMap "conf".
    fn mounting_conf(&self, path: &str) -> Value {
        let volumes =
            json!({"spec": {"volumes": [{"name": "conf", "configMap": {"name": "conf"}}]}});
        self.with_pod(volumes)
            .with_container(json!({"volumeMounts": [{"name": "conf", "mountPath": path}]}))
    }
}

impl Edit for Value {
    fn merged(&self, patch: Value) -> Value {
        let mut merged = self.clone();
        merge(&mut merged, patch);
        merged
    }

    fn with_pod(&self, patch: Value) -> Value {
        self.merged(if self["spec"]["template"].is_null() {
            patch
        } else {
            json!({"spec": {"template": patch}})
        })
    }

    fn with_container(&self, patch: Value) -> Value {
        let mut containers = pod_of(self)["spec"]["containers"].clone();
        merge(&mut containers[0], patch);
        self.with_pod(json!({"spec": {"containers": containers}}))
    }
}

pub fn pod_of(object: &Value) -> &Value {
    object.pointer("/spec/template").unwrap_or(object)
}

pub fn container(object: &Value) -> &Value {
    &pod_of(object)["spec"]["containers"][0]
}

pub fn env(variables: &[(&str, &str)]) -> Value {
    json!({"env": variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Value>()})
}

/// Each side is CPU and memory, with "" for none.
pub fn resources(requests: [&str; 2], limits: [&str; 2]) -> Value {
    let side = |amounts: [&str; 2]| {
        ["cpu", "memory"]
            .into_iter()
            .zip(amounts)
            .filter(|(_, amount)| !amount.is_empty())
            .collect::<Value>()
    };
    json!({"resources": {"requests": side(requests), "limits": side(limits)}})
}

pub const NONE: [&str; 2] = ["", ""];

pub fn pod(container: Value) -> Value {
    let container = json!({"name": "app", "image": "example.com/app"}).merged(container);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"containers": [container]}})
}

pub fn worker(variables: &[(&str, &str)], requests: [&str; 2], limits: [&str; 2]) -> Value {
    let command =
        ["/opt/spark/bin/spark-class", "org.apache.spark.deploy.worker.Worker", "spark://m:7077"];
    pod(json!({"name": "worker", "command": command})
        .merged(env(variables))
        .merged(resources(requests, limits)))
}

pub fn scripted(script: &str) -> Value {
    pod(json!({"name": "spark", "command": ["bash", "-c", script]}))
}

pub fn executor(cores: &str, heap: &str, requests: [&str; 2], limits: [&str; 2]) -> Value {
    let variables = env(&[("SPARK_EXECUTOR_CORES", cores), ("SPARK_EXECUTOR_MEMORY", heap)]);
    let container = json!({"name": "executor", "args": ["executor"]})
        .merged(variables)
        .merged(resources(requests, limits));
    pod(container).labelled("spark-role", "executor")
}

pub fn holding(kind: &str, pod: &Value) -> Value {
    let template =
        pod.merged(json!({"apiVersion": null, "kind": null, "metadata": {"name": null}}));
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "s"}, "spec": {"replicas": 2, "template": template}})
}

pub fn stateful_set(pod: &Value) -> Value {
    holding("StatefulSet", pod)
}

/// The pod that a controller makes from the template.
pub fn replica(holder: &Value) -> Value {
    let owner = json!({"apiVersion": "apps/v1", "kind": holder["kind"], "name": holder["metadata"]["name"]});
    pod_of(holder).merged(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "s-0", "ownerReferences": [owner]}}))
}

pub fn namespace(name: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

pub fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "conf"}, "data": data})
}

pub fn driver_config_map(conf: &str) -> Value {
    let metadata = json!({"name": "spark-drv-0123456789abcdef-conf-map", "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "p"}]});
    config_map(json!({"spark.properties": conf})).merged(json!({"metadata": metadata}))
}

pub fn bare_group(name: &str) -> Value {
    json!({"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "PodGroup", "metadata": {"name": name}, "spec": {"minMember": 1}})
}

pub fn group(conf: &str) -> Value {
    bare_group("etl").annotated("spark-sizing/conf", conf)
}

pub fn kubeflow(spec: Value) -> Value {
    let spec = json!({"type": "Scala", "mode": "cluster", "sparkVersion": "4.0.0"}).merged(spec);
    json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "metadata": {"name": "app"}, "spec": spec})
}

pub fn apache(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "spark.apache.org/v1", "kind": kind, "metadata": {"name": "app"}, "spec": spec})
}

pub fn group_owned_by(application: &Value) -> Value {
    let owner =
        json!({"apiVersion": application["apiVersion"], "kind": "SparkApplication", "name": "app"});
    bare_group("spark-app-pg").merged(json!({"metadata": {"ownerReferences": [owner]}}))
}

pub const CAPTURES: [&str; 17] = [
    "explicit-overhead",
    "fractional-cpu",
    "gpu",
    "initial-above-max",
    "jvm-defaults",
    "limit-below-request",
    "limitrange-default",
    "min-overhead",
    "python-3.5",
    "python-4g",
    "python-offheap",
    "sidecars",
    "statefulset-allocator",
    "tmpfs-local-dirs",
    "unitless-memory",
    "volcano-dynamic",
    "volcano-no-template",
];

/// A quantity in thousandths, in any spelling that these tests use.
pub fn millis(quantity: &str) -> u128 {
    let unit = quantity.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let each: u128 = match unit {
        "m" => 1,
        "" => 1000,
        "Ki" => 1000 << 10,
        "Mi" => 1000 << 20,
        "Gi" => 1000 << 30,
        "G" => 1_000_000_000_000,
        _ => panic!("{quantity} has an unusual unit"),
    };
    (quantity.strip_suffix(unit).unwrap().parse::<f64>().unwrap() * each as f64) as u128
}

/// Needs 3 CPU and 7680Mi, and requests nothing.
pub fn sized_worker() -> Value {
    worker(&[(CORES, "3"), (POOL, "5g")], NONE, NONE)
}

/// As `kubectl rollout restart` leaves it.
pub fn restarted(holder: &Value) -> Value {
    holder.annotated("kubectl.kubernetes.io/restartedAt", "2026-03-01T09:00:00Z")
}

pub fn schedule_of(application: &Value) -> Value {
    let spec = json!({"schedule": "@daily", "template": application["spec"]});
    application
        .merged(json!({"kind": "ScheduledSparkApplication", "spec": null}))
        .merged(json!({"spec": spec}))
}

/// The job of `UNBOUNDED`, with a maximum.
pub fn dynamic_job(most_executors: u64) -> Value {
    kubeflow(json!({
        "image": "example.com/job:1",
        "driver": {"cores": 1, "memory": "2g"},
        "executor": {"cores": 2, "memory": "4g"},
        "dynamicAllocation": {"enabled": true, "maxExecutors": most_executors},
    }))
}

pub fn batch_job(pod: &Value) -> Value {
    holding("Job", pod).merged(json!({"apiVersion": "batch/v1", "spec": {"replicas": null}}))
}

pub fn cron_job(pod: &Value) -> Value {
    let spec = json!({"schedule": "@daily", "jobTemplate": {"spec": batch_job(pod)["spec"]}});
    json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "s"}, "spec": spec})
}

pub const NOTICES: [&str; 2] =
    ["spark.sizing.notice", "spark.kubernetes.executor.annotation.spark-sizing/notice"];

/// A capped object with only its sizes: the notices are out of its conf and its record.
pub fn without_notices(object: &Value) -> Value {
    let (mut object, gone) = (object.clone(), json!({NOTICES[0]: null, NOTICES[1]: null}));
    if let Some(Value::String(file)) = object.pointer_mut("/data/spark.properties") {
        let end = file.find(NOTICES[0]).and_then(|notice| file[..notice].rfind("\n#"));
        file.truncate(end.unwrap_or(file.len()));
    }
    if let Some(conf) = object.pointer_mut("/spec/sparkConf") {
        merge(conf, gone.clone());
    }
    if object["spec"]["sparkConf"] == json!({}) {
        merge(&mut object, json!({"spec": {"sparkConf": null}}));
    }
    if let Some(Value::String(text)) =
        object.pointer_mut("/metadata/annotations/spark-sizing~1filled")
    {
        let notices = text.find(&format!(",\"{}", NOTICES[0]));
        notices.into_iter().for_each(|start| {
            text.replace_range(start..start + text[start..].find('}').unwrap(), "")
        });
    }
    object
}
