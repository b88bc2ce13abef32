//! What would deny a job's pods is said at the first object that shows it, and what runs comes back.

use crate::support::*;

fn thin() -> Value {
    kubeflow(json!({"executor": {"cores": 2, "memory": "16g", "memoryOverhead": "512m"}}))
}

fn thin_executor() -> Value {
    executor("2", "16384m", ["2", "16896Mi"], ["", "16896Mi"])
}

const THIN_CONF: &str = "spark.executor.memory=16g\nspark.executor.memoryOverhead=512m\n";

#[test]
fn a_thin_overhead_denies_every_stage() {
    let denial = |object| create(&object).rule("memory-headroom", "deny").run().denial().to_owned();
    assert_eq!(
        denial(thin()),
        "[memory-headroom] with spec.executor.memory=16g the executor needs 18022Mi, more than its \
         memory limit of 16896Mi. Raise spec.executor.memoryOverhead to 1638m."
    );
    for object in [group(THIN_CONF), driver_config_map(THIN_CONF), thin_executor()] {
        assert!(denial(object).ends_with("Raise spark.executor.memoryOverhead to 1638m."));
    }
}

#[rstest]
#[case::off_heap(
    json!({"executor": {"memory": "8g", "memoryOverhead": "100m"}, "sparkConf": {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "4g"}}),
    "with spec.executor.memory=8g the executor needs 819Mi beside its heap, off-heap and PySpark memory, but has 100Mi. Raise spec.executor.memoryOverhead to 819m."
)]
#[case::driver(
    json!({"driver": {"memory": "8g", "memoryOverhead": "100m"}}),
    "with spec.driver.memory=8g the driver needs 819Mi beside its heap, but has 100Mi. Raise spec.driver.memoryOverhead to 819m."
)]
fn what_no_pod_shows_only_warns(#[case] spec: Value, #[case] message: &str) {
    for action in ["warn", "fix", "deny"] {
        let outcome = create(&kubeflow(spec.clone())).rule("memory-headroom", action).run();
        assert_eq!(outcome.warnings(), [format!("[memory-headroom] {message}")]);
    }
}

#[rstest]
#[case::thin_only_if_newer("100m", json!({}))]
#[case::thin_only_if_older("1g", json!({"minimum": "1Gi"}))]
fn an_overhead_that_depends_on_an_unseen_version_only_warns(
    #[case] minimum: &str,
    #[case] headroom: Value,
) {
    let conf =
        format!("spark.driver.memoryOverhead=1g\nspark.executor.minMemoryOverhead={minimum}");
    let admission = create(&driver_config_map(&conf)).rule("memory-headroom", "deny");
    assert_eq!(admission.with(json!({"headroom": headroom})).run().rules(), ["memory-headroom"]);
}

#[rstest]
#[case::operators_field(json!({"batchScheduler": "yunikorn"}))]
#[case::annotation(json!({"executor": {"annotations": {"yunikorn.apache.org/task-group-name": "e"}}}))]
#[case::conf(json!({"sparkConf": {"spark.kubernetes.executor.annotation.yunikorn.apache.org/task-group-name": "e"}}))]
fn an_executor_that_will_not_be_raised_is_not_over_the_ceiling(#[case] yunikorn: Value) {
    let settings = json!({"rules": {"memory-headroom": "fix", "task-group-mismatch": "ignore"}, "ceilings": {"pod": {"memory": "17Gi"}}});
    let run = |application: Value| create(&application).with(settings.clone()).run();
    assert!(run(thin()).denial().contains("would request memory=18022Mi"));
    assert_eq!(run(thin().merged(json!({"spec": yunikorn}))).rules(), ["memory-headroom"]);
}

#[test]
fn a_fix_that_a_template_file_may_prevent_denies_nothing() {
    let conf = format!("{THIN_CONF}spark.kubernetes.executor.podTemplateFile=/t.yaml");
    let settings =
        json!({"rules": {"memory-headroom": "fix"}, "ceilings": {"pod": {"memory": "17Gi"}}});
    assert_eq!(create(&driver_config_map(&conf)).with(settings).run().rules(), ["ceiling"]);
}

#[test]
fn kubeflows_memory_limit_is_the_executors_headroom() {
    let limited = |limit| thin().merged(json!({"spec": {"executor": {"memoryLimit": limit}}}));
    assert_eq!(
        create(&limited("17g")).rule("memory-headroom", "fix").run().warnings(),
        [
            "[memory-headroom] with spec.executor.memory=16g the executor needs 18022Mi, more than its memory \
          limit of 17408Mi. Raise spec.executor.memoryOverhead to 1638m, and spec.executor.memoryLimit to 18022m."
        ]
    );
    create(&limited("18022Mi")).rule("memory-headroom", "deny").run().assert_untouched();
}

#[test]
fn what_may_yet_be_supplied_only_warns() {
    assert_eq!(
        create(&kubeflow(json!({"driver": {"coreLimit": "1"}})))
            .rule("missing-limits", "deny")
            .run()
            .warnings(),
        ["[missing-limits] the executor has no CPU limit. Set spec.executor.coreLimit."]
    );
    let twin = json!({"mutate": false, "rules": {"memory-headroom": "fix"}});
    assert_eq!(create(&thin()).with(twin.clone()).run().rules(), ["memory-headroom"]);
    let cluster = create(&apache("SparkCluster", json!({}))).with(twin).run();
    assert_eq!(cluster.rules(), ["missing-requests", "worker-unsized"]);
}

#[test]
fn sparks_own_tmpfs_is_foreseen_unless_a_local_directory_replaces_it() {
    let on_tmpfs = kubeflow(json!({"sparkConf": {"spark.kubernetes.local.dirs.tmpfs": "true"}}));
    let run = |application: &Value| create(application).rule("memory-headroom", "deny").run();
    assert!(run(&on_tmpfs).denial().contains("the executor's tmpfs scratch \"spark-local-dir-1\""));
    let mounts = json!({"volumeMounts": [{"name": "spark-local-dir-a", "mountPath": "/scratch"}]});
    let volumes = json!([{"name": "spark-local-dir-a", "hostPath": {"path": "/ssd"}}]);
    run(&on_tmpfs
        .merged(json!({"spec": {"volumes": volumes, "driver": mounts, "executor": mounts}})))
    .assert_untouched();
}

#[test]
fn a_replica_is_warned_where_its_template_is_denied() {
    let template = stateful_set(&worker(&[(CORES, "4"), (POOL, "7g")], NONE, ["4", "8Gi"]));
    let run = |object: &Value| create(object).rule("memory-headroom", "deny").run();
    assert!(run(&template).denial().starts_with("[memory-headroom]"));
    assert_eq!(run(&replica(&template)).rules(), ["memory-headroom"]);
}

#[rstest]
#[case::role("spark-sizing/role", "wroker")]
#[case::container("spark-sizing/container", "gone")]
#[case::conf("spark-sizing/conf", "--executor-memory 1g")]
fn a_slip_in_our_annotations_neither_stops_a_replica_nor_hides_it(
    #[case] key: &str,
    #[case] slip: &str,
) {
    let pod = worker(&[(CORES, "4"), (POOL, "4g")], ["4", "8Gi"], NONE).annotated(key, slip);
    let admission = create(&replica(&stateful_set(&pod)));
    assert_eq!(admission.run().rules(), ["size-syntax"]);
    assert!(
        admission
            .with(json!({"ceilings": {"pod": {"cpu": 2}}}))
            .run()
            .denial()
            .starts_with("[ceiling]")
    );
}

#[test]
fn a_replica_keeps_the_pool_that_spark_gave_it() {
    let pod = replica(&stateful_set(&worker(&[], ["2", "1536Mi"], ["2", "3Gi"])));
    let kept = create(&pod).run();
    assert_eq!(
        (kept.variables(), kept.rules()),
        (["2", "2048m"], vec!["worker-env", "memory-headroom"])
    );

    let ratio = json!({"oversubscription": {"maxMemoryRatio": 1}});
    let capped = create(&pod).with(ratio.clone()).run();
    assert_eq!(capped.variables(), ["2", "1536m"]);
    assert!(
        capped.warnings()[0].contains("maxMemoryRatio, the worker would offer 2 cores and 2048Mi")
    );
    // The same holds of a pool that the policy filled before the ratio was set.
    assert_eq!(create(&kept.object).with(ratio).run().variables(), ["2", "1536m"]);
}

#[test]
fn only_a_size_that_the_author_declared_denies_a_conf() {
    let conf = "spark.executor.instances=3\n\
        spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=spark-app-pg";
    let (before, after) = (kubeflow(json!({})), kubeflow(json!({"executor": {"instances": 3}})));
    let stale = create(&group_owned_by(&before)).among(&[before]).run().object;
    let run = |cluster: &[Value]| create(&driver_config_map(conf)).among(cluster).run();
    assert_eq!(run(&[after, stale.clone()]).rules(), ["reservation-mismatch"]);
    assert!(
        run(&[stale.annotated("spark-sizing/conf", "")])
            .denial()
            .starts_with("[reservation-mismatch]")
    );
}
