//! Manifests of what queues and bounds a job.

use serde_json::{Value, json};

use super::objects::*;

pub const QUEUE_NAME: &str = "kueue.x-k8s.io/queue-name";

fn named(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// Labels the object itself, even where it has a template.
pub fn in_kueue(object: &Value) -> Value {
    object.merged(json!({"metadata": {"labels": {QUEUE_NAME: "team"}}}))
}

pub fn volcano_queue(name: &str, capability: Value) -> Value {
    named("scheduling.volcano.sh/v1beta1", "Queue", name, json!({"capability": capability}))
}

/// The LocalQueue "team" and its ClusterQueue, with these quotas of CPU for its flavors.
pub fn kueue_queues(version: &str, cohort: Value, flavors: &[Value]) -> [Value; 2] {
    let api_version = format!("kueue.x-k8s.io/{version}");
    let flavor = |quota: &Value| json!({"resources": [quota.merged(json!({"name": "cpu"}))]});
    let group = json!({"flavors": flavors.iter().map(flavor).collect::<Value>()});
    [
        named(&api_version, "LocalQueue", "team", json!({"clusterQueue": "shared"})),
        named(
            &api_version,
            "ClusterQueue",
            "shared",
            json!({"resourceGroups": [group]}).merged(cohort),
        ),
    ]
}

pub fn quota(hard: Value) -> Value {
    named("v1", "ResourceQuota", "budget", json!({"hard": hard}))
}

pub fn limit_range(limit: Value) -> Value {
    let limit = json!({"type": "Container"}).merged(limit);
    named("v1", "LimitRange", "bounds", json!({"limits": [limit]}))
}

/// As Spark builds it by default.
pub fn driver() -> Value {
    let container = json!({"name": "spark-kubernetes-driver", "args": ["driver"]});
    pod(container.merged(resources(["1", "1408Mi"], ["", "1408Mi"])))
        .labelled("spark-role", "driver")
}

/// A driver of one CPU and 1408Mi, and executors of two and 4505Mi.
pub fn job_of(executors: u64) -> Value {
    let executor = json!({"cores": 2, "memory": "4g", "instances": executors});
    kubeflow(json!({"driver": {"cores": 1, "memory": "1g"}, "executor": executor}))
}

/// The same job, as a conf.
pub fn conf_of(executors: u64) -> String {
    format!(
        "spark.executor.cores=2\nspark.executor.memory=4g\nspark.executor.instances={executors}\n"
    )
}

/// A quota of which `used` is taken.
pub fn quota_using(hard: Value, used: Value) -> Value {
    quota(hard).merged(json!({"status": {"used": used}}))
}

/// A pod with no resources of its own, once LimitRanger has given it these.
pub fn defaulted(pod: &Value, requests: [&str; 2], limits: [&str; 2]) -> Value {
    let name = container(pod)["name"].as_str().unwrap();
    let note = format!(
        "LimitRanger plugin set: cpu, memory request for container {name}; cpu, memory limit for container {name}"
    );
    pod.with_container(resources(requests, limits)).annotated("kubernetes.io/limit-ranger", &note)
}
