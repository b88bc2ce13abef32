//! What another webhook adds to a pod never gets it denied. Its job or its template was admitted without.

use crate::support::*;

fn proxy() -> Value {
    json!({"name": "istio-proxy", "args": ["proxy", "sidecar"]})
        .merged(resources(["100m", "128Mi"], NONE))
}

fn at_the_ceiling() -> Value {
    executor("4", "4096m", ["4", "4505Mi"], ["", "4505Mi"])
}

fn with_proxy(pod: &Value) -> Value {
    pod.with_pod(json!({"spec": {"containers": [proxy(), container(pod)]}}))
}

/// As the API server notes the containers that a request had, before any webhook is called.
fn sent_with(pod: &Value, names: &[&str]) -> Value {
    let containers: Value =
        names.iter().map(|name| (format!("k:{}", json!({"name": name})), json!({}))).collect();
    let manager = json!({"manager": "fabric8", "operation": "Update", "fieldsV1": {"f:spec": {"f:containers": containers}}});
    pod.merged(json!({"metadata": {"managedFields": [manager]}}))
}

fn as_built(pod: &Value, changed: Value) -> Value {
    sent_with(&changed, &[container(pod)["name"].as_str().unwrap()])
}

fn under_ceiling(pod: &Value) -> Outcome {
    create(pod).with(json!({"ceilings": {"pod": {"cpu": 4}}})).run()
}

#[rstest]
#[case::sidecar(with_proxy(&at_the_ceiling()))]
#[case::init_container(at_the_ceiling().with_pod(json!({"spec": {"initContainers": [proxy().merged(json!({"restartPolicy": "Always"}))]}})))]
#[case::runtime_class(at_the_ceiling().with_pod(json!({"spec": {"overhead": {"cpu": "100m"}}})))]
fn an_addition_only_warns(#[case] pod: Value) {
    let pod = as_built(&at_the_ceiling(), pod);
    assert!(
        under_ceiling(&pod)
            .warning("ceiling")
            .contains("with what a webhook may have added, the pod would request cpu=4100m")
    );
    let on_nodes = create(&pod).with(json!({"capacity": {"nodes": [{"cpu": 4}]}})).run();
    assert_eq!(on_nodes.rules(), ["never-fits"]);
}

#[test]
fn a_replica_comes_back_with_its_proxy() {
    let pod = replica(&stateful_set(&worker(&[(CORES, "4"), (POOL, "4g")], ["4", "8Gi"], NONE)));
    assert_eq!(under_ceiling(&as_built(&pod, with_proxy(&pod))).rules(), ["ceiling"]);
}

#[test]
fn a_sidecar_that_its_author_sent_still_counts() {
    let pod = at_the_ceiling().labelled("spark-app-selector", "spark-1");
    let names = [container(&pod)["name"].as_str().unwrap(), "istio-proxy"];
    assert!(under_ceiling(&sent_with(&with_proxy(&pod), &names)).denial().starts_with("[ceiling]"));
}

#[test]
fn an_addition_excuses_no_other_fault() {
    let large = executor("5", "4096m", ["5", "4505Mi"], ["", "4505Mi"]);
    assert!(under_ceiling(&as_built(&large, with_proxy(&large))).denial().starts_with("[ceiling]"));
}

#[test]
fn in_a_file_only_a_submitted_jobs_executor_gets_the_doubt() {
    let pod = with_proxy(&at_the_ceiling());
    assert!(under_ceiling(&pod).denial().starts_with("[ceiling]"));
    assert_eq!(under_ceiling(&pod.labelled("spark-app-selector", "spark-1")).rules(), ["ceiling"]);
}

#[test]
fn a_placeholder_with_a_proxy_is_still_one() {
    let pause = pod(json!({"name": "pause"}).merged(resources(["4", "4505Mi"], ["4", "4505Mi"])));
    let marked = |pod: &Value| {
        pod.labelled("spark-role", "executor").annotated("yunikorn.apache.org/placeholder", "true")
    };
    under_ceiling(&marked(&with_proxy(&pause))).assert_untouched();

    let beside_spark =
        json!({"spec": {"containers": [container(&pause), container(&at_the_ceiling())]}});
    assert!(
        under_ceiling(&marked(&pause.with_pod(beside_spark))).denial().starts_with("[ceiling]")
    );
}
