//! Manifests applied one after another: a person's value stays, and nothing rolls or is blocked.

mod kubectl;
mod random;
mod repairs;

use kubectl::{Live, Method};

use crate::support::*;

const FILLED: &str = "spark-sizing/filled";
const QUEUE: &str = "kueue.x-k8s.io/queue-name";
const SIZES: &[(&str, &str)] = &[(CORES, "2"), (POOL, "2g")];
const NEEDED: [&str; 2] = ["2", "4224Mi"];

fn set(variables: &[(&str, &str)], requests: [&str; 2], limits: [&str; 2]) -> Value {
    stateful_set(&worker(variables, requests, limits))
}

fn wrapped(manifest: &Value) -> Value {
    manifest.with_container(json!({"command": ["/usr/local/bin/run"]}))
}

fn queued(manifest: &Value) -> Value {
    manifest.merged(json!({"metadata": {"labels": {QUEUE: "batch"}}}))
}

fn cores_from_the_limit(manifest: &Value) -> Value {
    let source = json!({"resourceFieldRef": {"resource": "limits.cpu"}});
    manifest.with_container(json!({"env": [{"name": CORES, "valueFrom": source}]}))
}

#[rstest]
fn a_stated_value_stays_though_it_equals_the_filled_one(
    #[values(Method::ClientSide, Method::ServerSide, Method::Replace)] method: Method,
    #[values(false, true)] is_stated_beforehand: bool,
) {
    let mut live = Live::default();
    let first = live.apply(method, &set(&[], NONE, ["3", "3Gi"]));
    if is_stated_beforehand {
        let pinned = live.apply(method, &set(&[(CORES, "3")], NONE, ["3", "3Gi"]));
        assert_eq!(pod_of(&pinned.object), pod_of(&first.object));
    }
    let manifest = set(&[(CORES, "3")], NONE, ["16", "3Gi"]);
    assert_eq!(live.apply(method, &manifest).variables(), ["3", "1280m"]);
    live.assert_settled(&manifest);
}

#[rstest]
fn a_stated_value_outlasts_an_edit_by_other_means(
    #[values(Method::ClientSide, Method::ServerSide)] method: Method,
) {
    let mut live = Live::default();
    live.apply(method, &set(SIZES, NONE, NONE));
    live.apply(method, &set(SIZES, ["2000m", ""], NONE));
    let edited = live.edit(|it| it.with_container(env(&[(CORES, "1"), (POOL, "2g")])));
    assert_eq!(edited.requests(), ["2000m", "3840Mi"]);
}

#[test]
fn a_manifest_names_its_container_wherever_that_stands() {
    let manifest = set(&[(CORES, "3")], NONE, ["16", "3Gi"]);
    let behind_a_sidecar = |object: &Value| {
        object.with_pod(json!({"spec": {"containers": [{"name": "proxy"}, container(object)]}}))
    };
    let old = create(&set(&[], NONE, ["3", "3Gi"])).run().object;
    let new = behind_a_sidecar(&old.with_container(resources(NONE, ["16", "3Gi"]))).merged(
        json!({"metadata": {"annotations": {kubectl::LAST_APPLIED: manifest.to_string()}}}),
    );
    let stored = update(&behind_a_sidecar(&old), &new).run().object;
    assert_eq!(pod_of(&stored)["spec"]["containers"][1]["env"][0]["value"], "3");
}

#[rstest]
#[case::an_update_owns_what_it_brought_back("Update", "kubectl", "1")]
#[case::an_apply_owns_what_it_states("Apply", "argocd", "2")]
fn only_an_apply_states_what_it_owns(
    #[case] operation: &str,
    #[case] manager: &str,
    #[case] cpu: &str,
) {
    let old = create(&set(SIZES, NONE, NONE)).run().object;
    let fields = kubectl::fields(&set(&[], ["2", ""], NONE));
    let owner = json!({"manager": manager, "operation": operation, "fieldsV1": fields});
    let new = old
        .with_container(env(&[(CORES, "1"), (POOL, "2g")]))
        .merged(json!({"metadata": {"managedFields": [owner]}}));
    assert_eq!(update(&old, &new).run().requests(), [cpu, "3840Mi"]);
}

#[test]
fn an_applier_does_not_state_the_value_that_replaced_its_own() {
    let raising = || Live::under(json!({"rules": {"memory-headroom": "fix"}}));
    let smaller = [(CORES, "1"), (POOL, "2g")];
    let (mut edited, mut pinned) = (raising(), raising());
    for live in [&mut edited, &mut pinned] {
        let first = live.apply(Method::ServerSide, &set(SIZES, NONE, ["2", "3Gi"]));
        assert_eq!(first.limits(), NEEDED);
    }
    assert_eq!(edited.edit(|it| it.with_container(env(&smaller))).limits(), ["2", "3840Mi"]);
    assert_eq!(pinned.apply(Method::ServerSide, &set(&smaller, NONE, NEEDED)).limits(), NEEDED);
}

#[rstest]
fn a_manifest_that_holds_the_record_leaves_those_values_to_the_policy(
    #[values(Method::ClientSide, Method::ServerSide, Method::Replace)] method: Method,
) {
    let saved = create(&set(SIZES, NONE, NONE)).run().object;
    let mut live = Live::default();
    live.apply(method, &saved).assert_untouched();
    let smaller = saved.with_container(env(&[(CORES, "1"), (POOL, "2g")]));
    assert_eq!(live.apply(method, &smaller).requests(), ["1", "3840Mi"]);
    live.assert_settled(&smaller);
}

#[rstest]
#[case::all(NEEDED)]
#[case::some(["2", ""])]
fn a_replacement_that_states_filled_values_rolls_nothing(#[case] requests: [&str; 2]) {
    let mut live = Live::default();
    live.apply(Method::ClientSide, &set(SIZES, NONE, NONE));
    live.assert_settled(&set(SIZES, requests, NONE));
}

#[test]
fn variables_that_a_secret_file_hides_are_copied_back_too() {
    let volumes = json!([{"name": "conf", "secret": {"secretName": "conf"}}]);
    let manifest = set(&[], NONE, ["3", "3Gi"]);
    let hidden =
        manifest.mounting_conf("/opt/spark/conf").with_pod(json!({"spec": {"volumes": volumes}}));
    let mut live = Live::default();
    live.apply(Method::Replace, &manifest);
    assert_eq!(live.apply(Method::Replace, &hidden).variables(), ["3", "1280m"]);
    live.assert_settled(&hidden);
}

#[rstest]
fn a_reference_takes_the_place_of_a_filled_variable(
    #[values(Method::ClientSide, Method::ServerSide, Method::Replace)] method: Method,
    #[values(Value::clone, wrapped)] shown: fn(&Value) -> Value,
    #[values("3", "5")] cpu: &str,
) {
    let mut live = Live::default();
    live.apply(method, &set(&[], NONE, ["3", "3Gi"]));
    let manifest = shown(&cores_from_the_limit(&set(&[], NONE, [cpu, "3Gi"])));
    let outcome = live.apply(method, &manifest);
    assert_eq!(container(&outcome.object)["env"][0], container(&manifest)["env"][0]);
    assert_eq!(outcome.variables(), ["", "1280m"]);
    live.assert_settled(&manifest);
}

#[rstest]
#[case::nothing_else_changes(set(SIZES, NONE, NONE), NEEDED)]
#[case::under_a_new_limit(set(SIZES, NONE, ["1", ""]), ["", "4224Mi"])]
#[case::under_two(set(SIZES, NONE, ["1", "3Gi"]), NONE)]
#[case::another_pool(set(&[(CORES, "2"), (POOL, "9g")], NONE, NONE), ["2", ""])]
#[case::another_heap(set(&[SIZES[0], SIZES[1], ("SPARK_DAEMON_MEMORY", "2g")], NONE, NONE), ["2", ""])]
#[case::stated(set(SIZES, ["2", ""], ["4", ""]), NEEDED)]
fn an_unrecognised_template_loses_only_what_is_now_wrong(
    #[case] manifest: Value,
    #[case] requests: [&str; 2],
    #[values(Method::ClientSide, Method::Replace)] method: Method,
    #[values(false, true)] is_wrapped_beforehand: bool,
) {
    let mut live = Live::default();
    live.apply(method, &set(SIZES, NONE, NONE));
    if is_wrapped_beforehand {
        live.apply(method, &wrapped(&set(SIZES, NONE, NONE)));
    }
    assert_eq!(live.apply(method, &wrapped(&manifest)).requests(), requests);
    live.assert_settled(&wrapped(&manifest));
}

#[test]
fn an_unrecognised_template_keeps_what_kueue_has_counted() {
    let mut live = Live::default();
    live.apply(Method::Replace, &queued(&set(SIZES, NONE, NONE)));
    let larger = queued(&wrapped(&set(&[(CORES, "4"), (POOL, "9g")], NONE, NONE)));
    assert_eq!(live.apply(Method::Replace, &larger).requests(), NEEDED);
}

#[test]
fn a_hidden_size_leaves_no_request_above_a_new_limit() {
    let mut live = Live::default();
    live.apply(Method::ClientSide, &set(SIZES, NONE, NONE));
    live.apply(Method::ClientSide, &wrapped(&set(SIZES, NONE, NONE)));
    let hidden = set(SIZES, NONE, ["1", ""]).mounting_conf("/opt/spark/conf");
    assert_eq!(live.apply(Method::ClientSide, &hidden).requests(), ["", "4224Mi"]);
}

#[rstest]
fn leaving_kueue_warns_of_requests_that_it_held_short(
    #[values(Method::ClientSide, Method::Replace)] method: Method,
) {
    let mut live = Live::default();
    live.apply(method, &queued(&set(SIZES, NONE, NONE)));
    assert!(live.apply(method, &set(SIZES, NONE, NONE)).warnings().is_empty());

    let larger = set(&[(CORES, "8"), (POOL, "8g")], NONE, NONE);
    live.apply(method, &queued(&set(SIZES, NONE, NONE)));
    let held = live.apply(method, &queued(&larger));
    let released = live.apply(method, &larger);
    assert_eq!(pod_of(&released.object), pod_of(&held.object));
    assert_eq!(released.rules(), ["missing-requests"]);
    assert!(released.warnings()[0].ends_with("Set requests.cpu=8 and requests.memory=12672Mi."));
}

#[test]
fn a_record_that_an_update_makes_up_is_not_stored() {
    let old = set(&[(CORES, "1"), (POOL, "1g")], NONE, ["1", "2Gi"]);
    let forged = old.annotated(FILLED, r#"{"version":1,"values":{"SPARK_WORKER_MEMORY":"1g"}}"#);
    let stored = update(&old, &forged).run().object;
    assert_eq!(container(&stored), container(&old));
    assert_eq!(pod_of(&stored)["metadata"]["annotations"], json!({}));
}

/// Unfilled, both objects would have an unreadable request, which would hide the limit.
#[test]
fn a_forged_record_gets_no_resize_past_the_rules() {
    let record =
        r#"{"version":1,"values":{"requests.memory":"1Gi"},"replaced":{"requests.memory":"x"}}"#;
    let old = set(SIZES, ["2", "1Gi"], ["", "8Gi"]).annotated(FILLED, record);
    let new = old.with_container(resources(NONE, ["", "1Gi"]));
    assert!(!update(&old, &new).run().response.accepted);
}
