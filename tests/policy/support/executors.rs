//! The pods of one running application.

use serde_json::{Value, json};

use super::{Edit, executor, pod, resources};

pub const HELD: &str = "spark-sizing/held";

/// Its driver's pod, which takes 1 CPU.
pub fn running_driver() -> Value {
    let container = json!({"args": ["driver"]}).merged(resources(["1", "1408Mi"], ["", "1408Mi"]));
    let labels =
        json!({"spark-role": "driver", "spark-app-selector": "spark-1", "spark-app-name": "etl"});
    let metadata = json!({"name": "etl-driver", "labels": labels, "creationTimestamp": "2026-01-10T00:00:00Z"});
    pod(container).merged(json!({"metadata": metadata}))
}

/// It takes 2 CPU, and is labelled as real Spark labels it.
pub fn numbered(id: u64) -> Value {
    let labels = json!({
        "spark-app-selector": "spark-1",
        "spark-app-name": "etl",
        "spark-exec-id": id.to_string(),
        "spark-exec-resourceprofile-id": "0",
    });
    let owners =
        json!([{"apiVersion": "v1", "kind": "Pod", "name": "etl-driver", "controller": true}]);
    let metadata =
        json!({"name": format!("etl-exec-{id}"), "labels": labels, "ownerReferences": owners});
    executor("2", "1g", ["2", "1408Mi"], ["", "1408Mi"]).merged(json!({"metadata": metadata}))
}

pub fn running(id: u64) -> Value {
    let metadata = json!({"uid": format!("uid-{id}"), "creationTimestamp": "2026-01-11T00:00:00Z"});
    numbered(id).merged(json!({"metadata": metadata, "status": {"phase": "Running"}}))
}

/// The driver, and this many executors.
pub fn application_of(executors: u64) -> Vec<Value> {
    (1..=executors).map(running).chain([running_driver()]).collect()
}
