//! The objects and settings of commit c8e4d82, which had repairs, profiles, capacity and presets.

use super::*;

const FILLED: &str = "spark-sizing/filled";
const SCHEDULE: &str = "kubeflow-schedule-capped";

#[derive(serde::Deserialize)]
struct Fixture {
    settings: Value,
    /// What else its namespace held.
    #[serde(default)]
    namespace: Vec<Value>,
    manifest: Value,
    stored: Value,
}

fn fixture(name: &str) -> Fixture {
    serde_json::from_str(&read(&format!("c8e4d82/objects/{name}.json"))).unwrap()
}

fn fixtures() -> impl Iterator<Item = (String, Fixture)> {
    let names = names("c8e4d82/objects");
    assert!(names.len() >= 16);
    names.into_iter().map(|name| (name.clone(), fixture(&name)))
}

/// Those that restart or rerun when their spec changes.
fn running() -> impl Iterator<Item = (String, Fixture)> {
    fixtures().filter(|(name, it)| name != SCHEDULE && it.stored["kind"] != "ConfigMap")
}

fn settings(name: &str) -> Value {
    serde_saphyr::from_str(&read(&format!("c8e4d82/settings/{name}.yaml"))).unwrap()
}

fn with_next_image(object: &Value) -> Value {
    let text = object.to_string().replace("report:1", "report:2");
    serde_json::from_str(&text.replace("spark:4.0.0", "spark:4.0.1")).unwrap()
}

#[test]
fn applying_the_manifest_again_rolls_and_reruns_nothing() {
    let raised = settings("repairs").merged(json!({"ceilings": {"application": {"cpu": 400}}}));
    for (name, Fixture { settings, namespace, manifest, stored }) in running() {
        for settings in [&settings, &json!({}), &raised, &json!({"enforce": false})] {
            for sent in [&manifest, &stored] {
                let again = update(&stored, sent).with(settings.clone());
                for again in [again.clone().among(&namespace), again.failing(|_| "timeout".into())]
                {
                    let outcome = again.run();
                    assert_eq!((outcome.warnings(), &outcome.object), (vec![], &stored), "{name}");
                }
            }
        }
    }
}

/// Only a record that is read whole leads back to the manifest.
#[test]
fn every_value_can_be_taken_off_and_what_it_replaced_comes_back() {
    for (name, Fixture { settings, namespace, manifest, stored }) in running() {
        let outcome = update(&stored, &with_next_image(&stored))
            .with(settings.merged(json!({"enforce": false})))
            .among(&namespace)
            .run();
        assert_eq!(outcome.response.message, None, "{name}");
        assert!(!outcome.object.to_string().contains(FILLED), "{name}: {}", outcome.object);
        assert_eq!(meaning(&outcome.object), meaning(&with_next_image(&manifest)), "{name}");
    }
}

/// Without empty maps and lists, and with task groups read from their text.
fn meaning(value: &Value) -> Value {
    let is_empty = |value: &Value| *value == json!({}) || *value == json!([]);
    match value {
        Value::Object(members) => {
            let members = members.iter().map(|(key, member)| (key.clone(), meaning(member)));
            Value::Object(members.filter(|(_, member)| !is_empty(member)).collect())
        }
        Value::Array(items) => items.iter().map(meaning).collect(),
        Value::String(text) if text.starts_with("[{") => serde_json::from_str(text).unwrap(),
        other => other.clone(),
    }
}

/// The audit scanner and a restore from backup both send a stored object as a new one.
#[test]
fn a_stored_repair_is_admitted_again_with_its_values() {
    let repaired = fixtures().filter(|(_, it)| it.stored["apiVersion"] != "apps/v1");
    for (name, Fixture { settings, stored, .. }) in repaired.filter(|(name, _)| name != SCHEDULE) {
        let outcome = create(&stored).with(settings).run();
        assert!(!outcome.rules().contains(&"record-outdated"), "{name}: {outcome:?}");
        assert_eq!(without_notices(&outcome.object), stored, "{name}");
    }
}

#[rstest]
#[case("deployment-pool-2047m", ["2", "2047m"])]
#[case("stateful-set-pool-from-request", ["4", "5248m"])]
fn the_pods_of_a_stored_worker_keep_its_pool(#[case] name: &str, #[case] variables: [&str; 2]) {
    let Fixture { settings, stored, .. } = fixture(name);
    assert_eq!(create(&replica(&stored)).with(settings).run().variables(), variables);
}

#[test]
fn a_pool_of_2047m_holds_a_2g_executor_after_its_next_restart() {
    let Fixture { settings, stored, .. } = fixture("deployment-pool-2047m");
    let outcome = update(&stored, &with_next_image(&stored)).with(settings).run();
    assert_eq!(outcome.variables(), ["2", "2048m"]);
}

/// An edit to a schedule starts nothing, and each run is repaired for itself.
#[test]
fn a_schedule_gets_its_own_maximum_back_when_it_is_applied_again() {
    let Fixture { settings, manifest, stored, .. } = fixture(SCHEDULE);
    let outcome = update(&stored, &manifest).with(settings).run();
    assert_eq!((&outcome.response.message, &outcome.object), (&None, &manifest));
}

#[test]
fn every_settings_file_is_valid() {
    let names = names("c8e4d82/settings");
    assert!(names.len() >= 9);
    for name in names {
        assert_eq!(MODULE.settings_error(&settings(&name)).unwrap(), None, "{name}");
    }
}

fn sized_worker(cores: &str, pool: &str, requests: [&str; 2], limits: [&str; 2]) -> Value {
    worker(&[(CORES, cores), (POOL, pool)], requests, limits)
}

fn worker_of(cpu: &str, memory: &str) -> Value {
    sized_worker("1", "1g", [cpu, memory], NONE)
}

fn executors(executor: Value) -> Value {
    kubeflow(json!({"executor": executor}))
}

fn gpus(instances: u64, each: u64) -> Value {
    executors(json!({"instances": instances, "gpu": {"name": "nvidia.com/gpu", "quantity": each}}))
}

fn queued(group: &Value) -> Value {
    group.merged(json!({"spec": {"queue": "small"}}))
}

fn cluster() -> Vec<Value> {
    let quota = json!({"hard": {"requests.memory": "50Gi"}});
    vec![
        namespace("default", json!({})),
        namespace("nightly", json!({"example.com/tier": "batch"})),
        json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "team", "namespace": "tight"}, "spec": quota, "status": quota}),
        json!({"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": "small"}, "spec": {"capability": {"cpu": "2"}}}),
    ]
}

#[rstest]
#[case("preset-default", sized_worker("2", "9g", NONE, ["2", "8Gi"]), "[memory-over-limit]")]
#[case("preset-strict", worker(&[], NONE, NONE), "[worker-unsized]")]
#[case("preset-strict", sized_worker("3", "1g", ["1", "4Gi"], NONE), "[oversubscription]")]
#[case("preset-reserved", bare_group("etl").annotated(RESERVE, "true"), "[gang-unsized]")]
#[case("profiles", worker_of("9", "4Gi").in_namespace("ml-vision"), "profile \"science\"")]
#[case("profiles", worker_of("17", "4Gi").in_namespace("nightly"), "ceilings.pod.cpu of 16")]
#[case("capacity", worker_of("8", "100Gi"), "[never-fits]")]
#[case("capacity", queued(&group("spark.executor.instances 4")), "Queue \"small\"")]
#[case("capacity", executors(json!({"memory": "48g"})).in_namespace("tight"), "\"team\"")]
#[case("ceilings", gpus(1, 3), "ceilings.pod.resources")]
#[case("ceilings", gpus(5, 2), "ceilings.application.resources")]
#[case("ceilings", stateful_set(&worker_of("11", "4Gi")), "ceilings.cluster.cpu of 20")]
#[case("ceilings", stateful_set(&worker_of("1", "51Gi")), "ceilings.cluster.memory")]
fn the_settings_still_deny(#[case] name: &str, #[case] object: Value, #[case] expected: &str) {
    let outcome = create(&object).with(settings(name)).among(&cluster()).run();
    assert!(outcome.denial().contains(expected), "{}", outcome.denial());
}

#[rstest]
#[case("preset-safe", sized_worker("2", "9g", NONE, ["2", "8Gi"]))]
#[case("profiles", worker_of("9", "4Gi"))]
#[case("profiles", worker_of("16", "64Gi").in_namespace("nightly"))]
#[case("capacity", worker_of("7", "100Gi"))]
fn the_settings_still_admit(#[case] name: &str, #[case] object: Value) {
    let outcome = create(&object).with(settings(name)).among(&cluster()).run();
    assert_eq!(outcome.response.message, None);
}

#[rstest]
fn the_settings_for_repairs_still_write_what_they_wrote(
    #[values(
        "kubeflow-application-repaired",
        "kubeflow-application-queued",
        "kubeflow-task-groups",
        "apache-application-repaired",
        "apache-task-groups",
        "driver-config-map-repaired"
    )]
    name: &str,
) {
    let Fixture { settings, manifest, stored, .. } = fixture(name);
    assert_eq!(without_notices(&create(&manifest).with(settings).run().object), stored);
}

#[test]
fn lookups_that_were_turned_off_stay_off() {
    let mounting = worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf");
    assert_eq!(create(&mounting).with(settings("lookups-off")).run().lookups, [""; 0]);
}
