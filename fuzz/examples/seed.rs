//! Writes each target's starting corpus, from the examples, the captures and objects.yaml.

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const SETTINGS: &str = r#"{"mutate": true, "lookups": true, "repairConf": true,
    "rules": {"ceiling": "fix", "reservation-mismatch": "fix", "missing-limits": "fix", "memory-headroom": "fix", "worker-unsized": "fix"},
    "oversubscription": {"maxCpuRatio": 4, "maxMemoryRatio": 1.5},
    "dynamicAllocation": {"reserve": "max", "reserveAnnotations": ["a/b"]},
    "headroom": {"factor": 0.2, "minimum": "512Mi"},
    "standalone": {"executorMemory": "2Gi", "defaultWorker": {"cores": 2, "memory": "4Gi"}},
    "ceilings": {"pod": {"cpu": 64, "memory": "1Ti"}, "application": {"executors": 4}}}"#;

const PROFILES: &str = r#"{"lookups": true, "ceilings": {"pod": {"cpu": 2, "memory": "4Gi"}},
    "profiles": [
        {"name": "a", "namespaces": ["etl", "*-prod"], "settings": {"enforce": false}},
        {"name": "b", "namespaceLabels": {"tier": "web"}, "settings": {"ceilings": null}},
        {"name": "c", "namespaceLabels": {"tier": "batch"}, "namespaces": ["ml-*"],
            "settings": {"repairConf": true, "ceilings": {"pod": {"cpu": null, "memory": "8Gi"}}}}]}"#;

const SCRIPTS: [&str; 6] = [
    r#"su app -c 'exec "$@"' -- sh java -Xmx$A org.apache.spark.deploy.worker.Worker spark://m~~1g"#,
    "pyspark --driver-java-options -Xmx2g -c spark.task.cpus=2 -c spark.executor.memroy=1g",
    "spark-submit --master local --driver-memory $A a.py & spark-sql --driver-memory $B~~2g~4g",
    r#"export N=${A:-2}; start-worker.sh spark://m -c "$N" -m $(B) >log 2>&1~X=`id`~4~$(A)g~"#,
    r#"spark-submit --driver-memory $A --conf 'spark.master=k8s://x' a.jar~~2g~~{"version":1,"values":{"requests.memory":"2Gi"}}"#,
    "if [ -z $S ]; then cat <<E\nx\nE\nfi; exec start-worker.sh m~SPARK_WORKER_MEMORY=${L}\n",
];

fn main() -> Result<(), Box<dyn Error>> {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR"));
    let settings: Value = serde_json::from_str(SETTINGS)?;
    let mut seeds = vec![("settings", SETTINGS.to_owned()), ("settings", PROFILES.to_owned())];
    seeds.extend(["1.5Gi", "500m", "4gb", "1e3"].map(|size| ("sizes", size.to_owned())));
    seeds.extend(SCRIPTS.map(|script| ("shell", script.to_owned())));

    let mut requests = Vec::new();
    for entry in fs::read_dir(fuzz.join("../tests/captures"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let capture: Value = serde_json::from_slice(&fs::read(path)?)?;
            requests.extend(capture["requests"].as_array().into_iter().flatten().cloned());
        }
    }
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(include_str!("objects.yaml"))?;
    for entry in fs::read_dir(fuzz.join("../examples"))? {
        let text = fs::read_to_string(entry?.path())?;
        objects.extend(serde_saphyr::from_multiple::<Value>(&text).unwrap_or_default());
    }
    for object in objects {
        let group = object["apiVersion"].as_str().and_then(|version| version.split_once('/'));
        let kind = json!({"group": group.map_or("", |(group, _)| group), "kind": object["kind"]});
        requests.push(json!({"kind": kind, "operation": "CREATE", "object": object}));
        requests.push(
            json!({"kind": kind, "operation": "UPDATE", "object": object, "oldObject": object}),
        );
        if object["kind"] == "Pod" {
            let mut resized = object.clone();
            resized["spec"]["containers"][0]["resources"]["limits"]["memory"] = "1Gi".into();
            requests.push(json!({"kind": kind, "subResource": "resize", "operation": "UPDATE", "object": resized, "oldObject": object}));
        }
    }
    for mut request in requests {
        if let Some(conf) = request["object"]["data"]["spark.properties"].as_str() {
            seeds.push(("properties", conf.to_owned()));
        }
        // Mutations there would only exercise serde_json.
        request.pointer_mut("/object/metadata/managedFields").map(Value::take);
        let payload = json!({"request": request, "settings": settings});
        seeds.push(("validate", format!("{payload}\n{}", request["object"])));
    }

    for (index, (target, seed)) in seeds.iter().enumerate() {
        let corpus = fuzz.join("corpus").join(target);
        fs::create_dir_all(&corpus)?;
        fs::write(corpus.join(format!("seed-{index}")), seed)?;
    }
    Ok(())
}
