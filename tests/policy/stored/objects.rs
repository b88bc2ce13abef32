//! Objects with `spark-sizing/filled` version 1.

use std::collections::BTreeSet;

use super::*;

const FILLED: &str = "spark-sizing/filled";

#[derive(serde::Deserialize)]
struct Fixture {
    settings: Value,
    manifest: Value,
    stored: Value,
}

fn fixture(name: &str) -> Fixture {
    serde_json::from_str(&read(&format!("objects/{name}.json"))).unwrap()
}

fn fixtures() -> impl Iterator<Item = Fixture> {
    let names = names("objects");
    assert!(names.len() >= 10);
    names.into_iter().map(|name| fixture(&name))
}

fn record(object: &Value) -> Value {
    let text = pod_of(object)["metadata"]["annotations"][FILLED].as_str();
    serde_json::from_str(text.unwrap()).unwrap()
}

#[test]
fn the_fixtures_hold_every_field_of_version_1() {
    let names = |section: &str| -> BTreeSet<String> {
        let sections = fixtures().map(|fixture| record(&fixture.stored)[section].take());
        let members = sections.filter_map(|section| section.as_object().cloned()).flatten();
        members.map(|(name, _)| name).collect()
    };
    let replaced = "limits.cpu limits.memory requests.memory minMember minResources.cpu \
        minResources.memory";
    let others = "requests.cpu minResources.nvidia.com/gpu SPARK_WORKER_CORES SPARK_WORKER_MEMORY";
    let set = |names: &str| names.split(' ').map(str::to_owned).collect::<BTreeSet<_>>();
    assert_eq!(names("replaced"), set(replaced));
    assert_eq!(names("values"), &set(replaced) | &set(others));
}

#[test]
fn applying_the_manifest_again_changes_nothing() {
    // Under these nothing would be filled, so the values can only come from the record.
    let rules = ["worker-env", "missing-requests", "reservation-too-small"];
    let filling_nothing =
        json!({"rules": rules.map(|rule| (rule, "ignore")).into_iter().collect::<Value>()});
    for Fixture { settings, manifest, stored } in fixtures().filter(|it| it.stored["kind"] != "Pod")
    {
        for settings in [&settings, &filling_nothing] {
            let outcome = update(&stored, &manifest).with(settings.clone()).run();
            assert_eq!((outcome.warnings(), &outcome.object), (vec![], &stored));
            update(&stored, &stored).with(settings.clone()).run().assert_untouched();
        }
    }
}

/// The audit scanner and a restore from backup both send a stored object as a new one.
#[test]
fn a_stored_object_is_admitted_again_with_its_values() {
    let without_warnings = |object: &Value| {
        object.with_pod(json!({"metadata": {"annotations": {"spark-sizing/warnings": null}}}))
    };
    for Fixture { settings, stored, .. } in fixtures() {
        for mutate in [true, false] {
            let outcome =
                create(&stored).with(settings.clone()).with(json!({"mutate": mutate})).run();
            assert_eq!(outcome.response.message, None);
            assert_eq!(without_warnings(&outcome.object), without_warnings(&stored));
        }
    }
}

#[test]
fn the_pods_of_a_stored_template_keep_its_values() {
    for Fixture { settings, stored, .. } in
        fixtures().filter(|it| it.stored["apiVersion"] == "apps/v1")
    {
        create(&replica(&stored)).with(settings).run().assert_untouched();
    }
}

#[rstest]
#[case::requests(
    "stateful-set-requests",
    env(&[(CORES, "1"), (POOL, "2g")]),
    json!({"requests.cpu": "1", "requests.memory": "3840Mi"})
)]
#[case::variables(
    "stateful-set-variables",
    resources(NONE, ["3", "3Gi"]),
    json!({CORES: "3", POOL: "1280m"})
)]
#[case::replaced(
    "stateful-set-replaced",
    env(&[(CORES, "4"), (POOL, "6g")]),
    json!({"limits.memory": "9088Mi", "requests.memory": "9088Mi"})
)]
#[case::limits(
    "deployment-limits",
    env(&[("SPARK_DAEMON_MEMORY", "1g")]),
    json!({"requests.cpu": "1", "requests.memory": "1408Mi", "limits.cpu": "1", "limits.memory": "1408Mi"})
)]
#[case::default_worker(
    "daemon-set-default-worker",
    resources(NONE, ["3", "3Gi"]),
    json!({CORES: "3", POOL: "1280m"})
)]
fn a_resized_template_is_derived_again(
    #[case] name: &str,
    #[case] edit: Value,
    #[case] values: Value,
) {
    let Fixture { settings, stored, .. } = fixture(name);
    let outcome = update(&stored, &stored.with_container(edit)).with(settings).run();
    assert_eq!(outcome.response.message, None);
    assert_eq!(record(&outcome.object)["values"], values);
    let [requests, limits, variables] = [outcome.requests(), outcome.limits(), outcome.variables()];
    let names =
        [["requests.cpu", "requests.memory"], ["limits.cpu", "limits.memory"], [CORES, POOL]];
    for (name, value) in names.concat().into_iter().zip([requests, limits, variables].concat()) {
        assert!(values.get(name).is_none_or(|filled| filled == value), "{name} is {value}");
    }
}

#[test]
fn a_replaced_value_comes_back_once_it_is_enough() {
    let Fixture { settings, stored, .. } = fixture("stateful-set-replaced");
    let smaller = stored.with_container(env(&[(CORES, "4"), (POOL, "2g")]));
    let outcome = update(&stored, &smaller).with(settings).run();
    assert_eq!((outcome.requests(), outcome.limits()), (["4", "8Gi"], ["", "8Gi"]));
}

/// Each shrinks, which a value that the policy took for a person's would not.
#[rstest]
#[case::back_to_what_was_replaced("volcano-group-replaced", json!({"cpu": "2", "memory": "3Gi"}))]
#[case::without_its_gpus("volcano-group-gpu", json!({"cpu": "2", "memory": "2816Mi"}))]
#[case::coscheduling("coscheduling-group", json!({"cpu": "2", "memory": "2816Mi"}))]
fn a_resized_group_is_derived_again(#[case] name: &str, #[case] min_resources: Value) {
    let Fixture { settings, stored, .. } = fixture(name);
    let smaller = stored.annotated("spark-sizing/conf", "spark.executor.instances 1");
    let outcome = update(&stored, &smaller).with(settings).run();
    assert_eq!(outcome.object["spec"]["minResources"], min_resources);
    assert_eq!(outcome.object["spec"]["minMember"], 1);
}

#[test]
fn a_pods_record_still_shows_that_the_policy_chose_its_pool() {
    let stored = fixture("pod-smallest-pool").stored;
    let strictly = |pod: &Value| create(pod).rule("memory-headroom", "deny").run();
    assert_eq!(strictly(&stored).rules(), ["memory-headroom"]);
    assert!(strictly(&stored.annotated(FILLED, "")).denial().starts_with("[memory-headroom]"));
}
