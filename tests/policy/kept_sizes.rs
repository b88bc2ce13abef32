//! A worker that may have run keeps its size. Spark's `WorkerArguments` offers the cores that the JVM
//! sees, and its memory less 1 GiB.

use crate::support::*;

fn limited() -> Value {
    stateful_set(&worker(&[], ["2", "16Gi"], ["6", "16Gi"]))
}

#[rstest]
#[case(["2", "4Gi"], "2048m", "3072Mi")]
#[case(["8", "12Gi"], "8192m", "11264Mi")]
fn a_derived_pool_holds_a_whole_executor_and_is_never_denied_for_it(
    #[case] limits: [&str; 2],
    #[case] pool: &str,
    #[case] unfixed: &str,
) {
    let admit = |object: &Value| create(object).rule("memory-headroom", "deny").run();
    let outcome = admit(&stateful_set(&worker(&[], NONE, limits)));
    assert_eq!((outcome.variables()[1], outcome.rules()), (pool, vec!["worker-env"]));
    assert!(outcome.warning("worker-env").contains(unfixed), "{:?}", outcome.warnings());
    admit(&replica(&outcome.object)).assert_untouched();
}

#[rstest]
fn a_replica_with_requests_alone_is_left_with_a_warning(
    #[values("StatefulSet", "ReplicaSet", "DaemonSet", "ReplicationController")] owner: &str,
    #[values(json!({}), json!({"missing-limits": "fix", "worker-unsized": "fix"}))] rules: Value,
) {
    let pod = replica(&holding(owner, &worker(&[], ["3", "6Gi"], NONE)));
    let outcome = create(&pod).with(json!({"rules": rules})).run();
    assert_eq!(outcome.object["spec"], pod["spec"]);
    let noted = outcome.object["metadata"]["annotations"]["spark-sizing/warnings"].as_str();
    assert!(noted.unwrap().contains("[worker-env]"));
}

#[test]
fn an_unsized_replica_does_not_get_the_default_size() {
    let pod = replica(&stateful_set(&worker(&[], NONE, NONE)));
    assert_eq!(create(&pod).rule("worker-unsized", "fix").run().object["spec"], pod["spec"]);
}

#[test]
fn a_replica_under_limits_gets_what_spark_gave_it() {
    assert_eq!(create(&replica(&limited())).run().variables(), ["6", "15360m"]);
}

#[test]
fn only_a_set_ratio_caps_a_replica() {
    let pod = replica(&stateful_set(&worker(&[], ["3", "6Gi"], NONE)));
    let ratios = json!({"oversubscription": {"maxCpuRatio": 2, "maxMemoryRatio": 1.5}});
    assert_eq!(create(&pod).with(ratios).run().variables(), ["6", "9216m"]);
}

#[rstest]
#[case::the_image(json!({"image": "example.com/app:2"}), NONE)]
#[case::the_cpu_request(resources(["3", ""], NONE), NONE)]
#[case::the_cpu_limit(resources(NONE, ["8", ""]), ["8", ""])]
#[case::the_memory_limit(resources(NONE, ["", "20Gi"]), ["", "14080m"])]
fn an_edit_derives_for_the_first_time_only_what_it_edits(
    #[case] edit: Value,
    #[case] variables: [&str; 2],
) {
    assert_eq!(update(&limited(), &limited().with_container(edit)).run().variables(), variables);
}

#[test]
fn more_cores_do_not_lower_a_pool_and_less_memory_does() {
    let stored = create(&limited()).run();
    assert_eq!(stored.variables(), ["6", "12672m"]);
    let edited = |edit| update(&stored.object, &stored.object.with_container(edit)).run();
    assert_eq!(edited(resources(NONE, ["12", ""])).variables(), ["12", "12672m"]);
    assert_eq!(edited(resources(["", "12Gi"], ["", "12Gi"])).variables(), ["6", "8576m"]);
}

#[test]
fn a_connect_server_comes_back_whatever_its_executors_may_take() {
    let line = "/opt/spark/sbin/start-connect-server.sh --master k8s://https://api \
        --conf spark.driver.memory=4g --conf spark.dynamicAllocation.enabled=true \
        --conf spark.dynamicAllocation.shuffleTracking.enabled=true";
    let server = scripted(line).with_container(resources(["1", "5Gi"], ["", "5Gi"]));
    let servers = holding("Deployment", &server);
    let ceilings = json!({"ceilings": {"application": {"cpu": 40}}});
    assert!(create(&servers).with(ceilings.clone()).run().denial().starts_with("[ceiling]"));
    let pod = replica(&holding("ReplicaSet", &server));
    assert!(create(&pod).with(ceilings.clone()).run().rules().contains(&"ceiling"));
    assert!(update(&servers, &restarted(&servers)).with(ceilings).run().response.accepted);
}
