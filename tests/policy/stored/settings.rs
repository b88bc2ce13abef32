//! Every released key and rule, and its effect.

use super::*;

fn settings(name: &str) -> Value {
    serde_saphyr::from_str(&read(&format!("settings/{name}.yaml"))).unwrap()
}

#[test]
fn every_file_is_valid() {
    let names = names("settings");
    assert!(names.len() >= 7);
    for name in names {
        assert_eq!(MODULE.settings_error(&settings(&name)).unwrap(), None, "{name}");
    }
}

fn sized_worker(cores: &str, pool: &str, requests: [&str; 2], limits: [&str; 2]) -> Value {
    worker(&[(CORES, cores), (POOL, pool)], requests, limits)
}

fn executors(count: u64, cores: u64, heap: &str) -> Value {
    kubeflow(json!({"executor": {"instances": count, "cores": cores, "memory": heap}}))
}

/// The file has `mutate: false`, so a fix shows as a denial that states the change.
#[rstest]
#[case::headroom_minimum(sized_worker("1", "1g", NONE, NONE), "requests.memory=3072Mi")]
#[case::headroom_factor(sized_worker("1", "8g", NONE, NONE), "requests.memory=11776Mi")]
#[case::executor_memory(worker(&[], NONE, ["1", "3Gi"]), "SPARK_WORKER_MEMORY=2048m")]
#[case::default_cores(worker(&[], NONE, NONE), "SPARK_WORKER_CORES=3")]
#[case::default_memory(worker(&[], NONE, NONE), "SPARK_WORKER_MEMORY=6144m")]
#[case::cpu_ratio(sized_worker("3", "1g", ["1", "4Gi"], NONE), "more than 2 times the CPU")]
#[case::memory_ratio(sized_worker("1", "7g", ["1", "4Gi"], NONE), "more than 1.5 times the memory")]
#[case::reserve_annotations(group(DYNAMIC).annotated("example.com/reserve", "true"), "cpu=13")]
#[case::pod_cpu(executors(1, 17, "1g"), "ceilings.pod.cpu of 16")]
#[case::pod_memory(executors(1, 1, "64g"), "ceilings.pod.memory of 6")]
#[case::application_cpu(executors(10, 10, "1g"), "ceilings.application.cpu of 100")]
#[case::application_memory(executors(20, 1, "30g"), "ceilings.application.memory of 5")]
#[case::executors(executors(51, 1, "1g"), "ceilings.application.executors of 50")]
fn each_key_has_its_effect(#[case] object: Value, #[case] expected: &str) {
    let outcome = create(&object).with(settings("every-key")).run();
    assert!(outcome.denial().contains(expected), "{}", outcome.denial());
}

#[test]
fn lookups_has_its_effect() {
    let mounting = worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf");
    assert_eq!(create(&mounting).with(settings("every-key")).run().lookups, ["ConfigMap conf"]);
}

#[rstest]
#[case("reserve-max", "false", "13")]
#[case("reserve-initial", "true", "3")]
fn reserve_overrides_the_annotation(#[case] name: &str, #[case] asks: &str, #[case] cpu: &str) {
    let outcome = create(&group(DYNAMIC).annotated(RESERVE, asks)).with(settings(name)).run();
    assert_eq!(outcome.min_resources()[0], cpu);
}

/// A request in which the rule has something to find.
fn breaking(rule: &str) -> Admission {
    let sound = sized_worker("2", "2g", ["2", "8Gi"], NONE);
    let unbounded = "spark.dynamicAllocation.enabled true";
    let object = match rule {
        "size-syntax" => sized_worker("2", "4096", ["2", "8Gi"], NONE),
        "heap-too-small" => executors(1, 1, "300m"),
        "worker-env" => worker(&[], NONE, ["2", "8Gi"]),
        "missing-requests" => sized_worker("2", "2g", NONE, NONE),
        "worker-unsized" => worker(&[], NONE, NONE),
        "size-hidden" => worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf"),
        "limit-below-request" => sized_worker("2", "2g", ["2", "8Gi"], ["1", ""]).annotated(
            "kubernetes.io/limit-ranger",
            "LimitRanger plugin set: cpu limit for container worker",
        ),
        "missing-limits" => sound,
        "memory-over-limit" => sized_worker("2", "9g", NONE, ["2", "8Gi"]),
        "memory-headroom" => sized_worker("2", "7g", NONE, ["2", "8Gi"]),
        "oversubscription" => {
            let pod = sized_worker("8", "2g", ["2", "8Gi"], NONE);
            return create(&pod).with(json!({"oversubscription": {"maxCpuRatio": 1}}));
        }
        "ceiling" => return create(&sound).with(json!({"ceilings": {"pod": {"cpu": 1}}})),
        "executor-too-large" => sound.annotated("spark-sizing/conf", "spark.executor.memory 4g"),
        "conf-ignored" => {
            let conf = config_map(json!({"spark.executor.memory": "1g"}));
            return create(&sound.mounting_conf("/opt/spark/conf")).among(&[conf]);
        }
        "executor-bounds" => driver_config_map(&format!("{DYNAMIC}spark.executor.instances 7")),
        "reservation-too-small" => group(""),
        "reservation-unbounded" => group(unbounded).annotated(RESERVE, "true"),
        "reservation-mismatch" => {
            let joining = "spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name etl";
            let sized = create(&group("spark.executor.instances 1")).run().object;
            return create(&driver_config_map(joining)).among(&[sized]);
        }
        "dynamic-allocation-unreserved" => group(DYNAMIC),
        "gang-unsized" => bare_group("etl").annotated(RESERVE, "true"),
        "autoscaled-in-queue" => {
            let workers = json!({"instanceConfig": {"minWorkers": 1, "maxWorkers": 3}});
            let queued =
                json!({"statefulSetMetadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}});
            apache("SparkCluster", json!({"clusterTolerations": workers, "workerSpec": queued}))
        }
        "gang-deadlock" => group("").merged(json!({"spec": {"minMember": 3}})),
        _ => panic!("{rule} was not released"),
    };
    create(&object)
}

#[rstest]
#[case("ignore", 22)]
#[case("warn", 22)]
#[case("deny", 22)]
#[case("fix", 7)]
fn each_rule_takes_its_action(#[case] action: &str, #[case] count: usize) {
    let settings = settings(&format!("rules-{action}"));
    let rules = settings["rules"].as_object().unwrap();
    assert_eq!(rules.len(), count);
    for rule in rules.keys() {
        let response = breaking(rule).with(settings.clone()).run().response;
        let id = format!("[{rule}]");
        let warning = response.warnings.iter().flatten().find(|warning| warning.starts_with(&id));
        let taken = match warning {
            _ if response.message.as_ref().is_some_and(|message| message.contains(&id)) => "deny",
            Some(warning) if warning.contains("The policy set") => "fix",
            Some(_) => "warn",
            None => "ignore",
        };
        assert_eq!(taken, action, "{rule}: {response:?}");
    }
}
