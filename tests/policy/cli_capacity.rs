//! The command line, with the cluster's bounds in its input.

use crate::support::*;

fn checked(arguments: &str, objects: &[Value]) -> Run {
    check(&format!("{arguments} -"), &[("stdin", yaml(objects))])
}

#[rstest]
#[case(group(&conf_of(6)), vec![volcano_queue("default", json!({"cpu": 8}))])]
#[case(in_kueue(&stateful_set(&worker(&[(CORES, "6"), (POOL, "6g")], NONE, NONE))), kueue_queues("v1beta2", json!({}), &[json!({"nominalQuota": 8})]).into())]
#[case(job_of(6), vec![quota(json!({"cpu": 2}))])]
#[case(job_of(6), vec![limit_range(json!({"max": {"cpu": 1}}))])]
fn a_bound_in_the_input_gives_the_modules_denial(#[case] job: Value, #[case] bounds: Vec<Value>) {
    let capacity = json!({"capacity": {"queues": true, "quotas": true}});
    let module = create(&job).among(&bounds).with(capacity).run();
    let run = checked("--output json", &[vec![job], bounds].concat());
    let findings = &run.json()["objects"][0]["findings"];
    assert_eq!((run.status, findings[0]["message"].as_str()), (1, Some(module.denial())));
}

#[test]
fn a_policy_without_capacity_ignores_them() {
    let files = [
        ("settings.yaml", "lookups: true".to_owned()),
        ("stdin", yaml(&[job_of(6), quota(json!({"cpu": 2}))])),
    ];
    assert_eq!(check("--policy settings.yaml -", &files).status, 0);
}

fn fixed(pod: &Value, range: Value) -> Value {
    let run = checked("--fix", &[pod.clone(), range]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    serde_saphyr::from_multiple::<Value>(&run.stdout).unwrap().remove(0)
}

#[test]
fn a_default_limit_under_the_request_is_raised_as_in_a_cluster() {
    let range = limit_range(json!({"default": {"cpu": "500m", "ephemeral-storage": "1Gi"}}));
    let pod = fixed(&driver(), range.clone());
    assert_eq!(
        container(&pod)["resources"],
        resources(["1", "1408Mi"], ["1", "1408Mi"])["resources"]
    );
    assert_eq!(pod["metadata"]["annotations"]["kubernetes.io/limit-ranger"], Value::Null);

    assert_eq!(fixed(&driver(), range.in_namespace("other")), driver());
    let stored = driver().merged(json!({"metadata": {"uid": "1"}}));
    assert_eq!(fixed(&stored, range), stored);
}

#[test]
fn a_worker_is_sized_from_the_defaults_which_are_not_written() {
    let pod =
        fixed(&worker(&[], NONE, NONE), limit_range(json!({"max": {"cpu": 4, "memory": "8Gi"}})));
    let in_a_cluster = create(&worker(&[], ["4", "8Gi"], ["4", "8Gi"])).run().object;
    assert_eq!(container(&pod)["env"], container(&in_a_cluster)["env"]);
    assert_eq!(container(&pod)["resources"], Value::Null);
}

#[test]
fn a_containers_own_limit_comes_before_a_default_request() {
    let range = limit_range(json!({"defaultRequest": {"cpu": "100m", "memory": "64Mi"}}));
    let limited = worker(&[(CORES, "2"), (POOL, "2g")], NONE, ["2", "5Gi"]);
    assert_eq!(
        checked("--output json", &[limited, range]).json()["objects"][0]["verdict"],
        "passed"
    );
}
