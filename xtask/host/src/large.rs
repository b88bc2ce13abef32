//! Requests that can be grown to any size, each in the part that strains one reader.

use serde_json::{Value, json};

use crate::fixtures::request;

pub struct Shape {
    pub name: &'static str,
    /// The object, with this many repeated parts.
    build: fn(usize) -> Value,
}

impl Shape {
    /// A request of about this many bytes.
    pub fn request(&self, bytes: usize) -> Value {
        let size = |count| (self.build)(count).to_string().len();
        let bytes_per_thousand = size(11_000) - size(10_000);
        request(&(self.build)((bytes * 1000 / bytes_per_thousand).max(1)), None)
    }

    /// A resize of a StatefulSet of about this many bytes, which has two templates to read.
    /// `None` for a shape that is not a pod.
    pub fn resize(&self, bytes: usize) -> Option<Value> {
        let object = self.request(bytes)["object"].take();
        (object["kind"] == "Pod").then(|| resize(object))
    }
}

/// An update to the memory limit of a StatefulSet of this pod, whose CPU request was filled.
pub(crate) fn resize(mut pod: Value) -> Value {
    pod["spec"]["containers"][0]["resources"]["requests"] = json!({"cpu": "4"});
    pod["metadata"]["annotations"]["spark-sizing/filled"] =
        r#"{"version":1,"values":{"requests.cpu":"4"}}"#.into();
    let old = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": {"template": pod}});
    let mut new = old.clone();
    new["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["memory"] =
        "2Gi".into();
    request(&new, Some(&old))
}

pub const SHAPES: [Shape; 12] = [
    Shape {
        name: "env entries",
        build: |count| {
            worker(json!({"env": many(count, |i| json!({"name": format!("V{i}"), "value": "x"}))}))
        },
    },
    Shape {
        name: "chained $(VAR)",
        build: |count| {
            let link = |i: usize| json!({"name": format!("V{}", i + 1), "value": format!("$(V{i})$(V{i})")});
            let mut env = many(count, link);
            env.push(json!({"name": "SPARK_WORKER_CORES", "value": format!("$(V{count})")}));
            worker(json!({"env": env}))
        },
    },
    Shape {
        name: "envFrom sources",
        build: |count| {
            worker(
                json!({"envFrom": many(count, |i| json!({"secretRef": {"name": format!("s{i}")}}))}),
            )
        },
    },
    Shape {
        name: "arguments",
        build: |count| {
            worker(
                json!({"command": ["start-worker.sh", "spark://m"], "args": vec!["--properties-file=/etc/x"; count]}),
            )
        },
    },
    Shape {
        name: "shell script",
        build: |count| {
            let script: String =
                (0..count).map(|i| format!("export A{i}=\"${{B:-x}} $(date)\"\n")).collect();
            worker(json!({"command": ["sh", "-c", script + "start-worker.sh spark://m"]}))
        },
    },
    Shape {
        name: "tmpfs volumes",
        build: |count| {
            let mut pod = worker(
                json!({"volumeMounts": many(count, |i| json!({"name": format!("v{i}"), "mountPath": format!("/opt/spark/conf/{i}")}))}),
            );
            pod["spec"]["volumes"] =
                many(count, |i| json!({"name": format!("v{i}"), "emptyDir": {"medium": "Memory"}}))
                    .into();
            pod
        },
    },
    Shape {
        name: "sidecars",
        build: |count| {
            let mut pod = worker(json!({}));
            let sidecar =
                |i| json!({"name": format!("c{i}"), "resources": {"requests": {"cpu": "1m"}}});
            pod["spec"]["containers"]
                .as_array_mut()
                .into_iter()
                .for_each(|containers| containers.extend(many(count, sidecar)));
            pod
        },
    },
    Shape {
        name: "empty containers",
        build: |count| {
            let mut pod = worker(json!({}));
            pod["spec"]["initContainers"] =
                many(count, |_| json!({"envFrom": [{}], "env": [{}]})).into();
            pod
        },
    },
    Shape {
        name: "labels",
        build: |count| {
            let mut pod = worker(json!({}));
            (0..count).for_each(|i| pod["metadata"]["labels"][format!("l{i}")] = "".into());
            pod
        },
    },
    Shape {
        name: "unknown fields",
        build: |count| worker(json!({"ports": many(count, |_| json!({"a": 1}))})),
    },
    Shape {
        name: "PodGroup conf",
        build: |count| {
            let metadata =
                json!({"name": "etl", "annotations": {"spark-sizing/conf": properties(count)}});
            json!({"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "PodGroup", "metadata": metadata})
        },
    },
    Shape {
        name: "sparkConf keys",
        build: |count| {
            let conf: serde_json::Map<_, _> =
                (0..count).map(|i| (format!("spark.executor.k{i}"), "1".into())).collect();
            json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "spec": {"sparkConf": conf}})
        },
    },
];

pub(crate) fn many(count: usize, item: impl Fn(usize) -> Value) -> Vec<Value> {
    (0..count).map(item).collect()
}

fn properties(count: usize) -> String {
    (0..count).map(|i| format!("spark.executor.key{i}=value\n")).collect()
}

/// A worker that the policy patches, since that is the dearest path.
pub(crate) fn worker(mut container: Value) -> Value {
    container["name"] = "worker".into();
    container["resources"] = json!({"limits": {"cpu": "4", "memory": "16Gi"}});
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "worker", "labels": {"spark-role": "worker"}},
        "spec": {"containers": [container]},
    })
}
