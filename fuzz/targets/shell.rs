//! Scripts, spark-env.sh, `$(VAR)` and the `spark-sizing/filled` annotation, parted by `~`.
#![no_main]

use serde_json::json;
use spark_sizing_fuzz::{Answer, create};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.split('~');
    let [script, spark_env, a, b, filled] =
        std::array::from_fn(|_| parts.next().unwrap_or_default());
    let pod = json!({
        "metadata": {"annotations": {"spark-sizing/filled": filled}},
        "spec": {
            "containers": [{
                "name": "spark",
                "command": ["sh", "-c", script],
                "env": [
                    {"name": "L", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory"}}},
                    {"name": "S", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
                    {"name": "A", "value": a},
                    {"name": "B", "value": b},
                ],
                "resources": {"requests": {"memory": "2Gi"}},
                "volumeMounts": [{"name": "conf", "mountPath": "/opt/spark/conf"}],
            }],
            "volumes": [{"name": "conf", "configMap": {"name": "conf"}}],
        },
    });
    let config_map = json!({"data": {"spark-env.sh": spark_env}}).to_string();
    create("", "Pod", &pod, &Answer(&config_map));
    create("apps", "StatefulSet", &json!({"spec": {"template": pod}}), &Answer(&config_map));
});
