//! Filling in either side of a worker's books.

use crate::support::*;

const EIGHT: &[(&str, &str)] = &[(CORES, "8"), (POOL, "8g")];

#[rstest]
#[case::eight_cores(EIGHT, NONE, ["8", "8g"], ["8", "12672Mi"], &["missing-requests"])]
#[case::one_core(&[(CORES, "1"), (POOL, "2G")], NONE, ["1", "2G"], ["1", "3840Mi"], &["missing-requests"])]
#[case::small_limits(&[], ["3", "3Gi"], ["3", "1280m"], NONE, &["worker-env"])]
#[case::large_limits(&[], ["16", "64Gi"], ["16", "57984m"], NONE, &["worker-env"])]
#[case::at_the_floor(&[], ["2", "2Gi"], ["2", "1024m"], NONE, &["worker-env", "memory-headroom"])]
#[case::fraction_rounds_up(&[], ["1500m", "4Gi"], ["2", "2048m"], NONE, &["worker-env"])]
#[case::one_of_each(&[(CORES, "4")], ["", "8Gi"], ["4", "5248m"], ["4", ""], &["worker-env", "missing-requests"])]
#[case::cores_unknown(&[(POOL, "8g")], NONE, ["", "8g"], ["", "12672Mi"], &["missing-requests", "worker-unsized"])]
#[case::larger_daemon(&[(CORES, "1"), (POOL, "1g"), ("SPARK_DAEMON_MEMORY", "8g")], NONE, ["1", "1g"], ["1", "10419Mi"], &["missing-requests"])]
fn fills_the_missing_side(
    #[case] given: &[(&str, &str)],
    #[case] limits: [&str; 2],
    #[case] variables: [&str; 2],
    #[case] requests: [&str; 2],
    #[case] rules: &[&str],
    #[values("Pod", "StatefulSet", "Deployment", "DaemonSet")] kind: &str,
) {
    let pod = worker(given, NONE, limits);
    let outcome = create(&if kind == "Pod" { pod } else { holding(kind, &pod) }).run();
    assert_eq!(
        (outcome.variables(), outcome.requests(), outcome.limits()),
        (variables, requests, limits)
    );
    assert_eq!(outcome.rules(), rules);
}

#[test]
fn each_fix_is_a_warning_and_an_audit_annotation() {
    let outcome = create(&worker(&[], NONE, ["2", "2Gi"])).run();
    let fix = "[worker-env] container \"worker\": not sized to its CPU limit of 2 and its memory limit of 2Gi, the worker would offer 2 cores and 1024Mi. \
        The policy set SPARK_WORKER_CORES=2 and SPARK_WORKER_MEMORY=1024m.";
    let left = "[memory-headroom] container \"worker\": with SPARK_WORKER_MEMORY=1024m it needs 2816Mi, more than its memory \
        limit of 2Gi. Set limits.memory=2816Mi.";
    assert_eq!(outcome.warnings(), [fix, left]);
    assert_eq!(outcome.response.audit_annotations.as_ref().unwrap()["worker-env"], fix);
    assert_eq!(outcome.object["metadata"]["annotations"]["spark-sizing/warnings"], left);
}

#[test]
fn only_pods_carry_the_warnings_annotation_and_only_with_mutate() {
    let pod = worker(&[], NONE, NONE);
    assert!(create(&pod).run().is_patched());
    assert!(!create(&stateful_set(&pod)).run().is_patched());
    assert!(!create(&pod).with(json!({"mutate": false})).run().is_patched());
    let copied = worker(EIGHT, ["8", "16Gi"], NONE).annotated("spark-sizing/warnings", "stale");
    assert_eq!(create(&copied).run().object["metadata"]["annotations"], json!({}));
}

#[test]
fn without_mutate_a_fix_is_a_denial_that_states_the_change() {
    assert_eq!(
        create(&worker(EIGHT, NONE, NONE)).with(json!({"mutate": false})).run().denial(),
        "[missing-requests] container \"worker\": its requests do not account for SPARK_WORKER_CORES=8 and \
         SPARK_WORKER_MEMORY=8g. Set requests.cpu=8 and requests.memory=12672Mi."
    );
}

#[test]
fn a_request_feeds_the_variables_where_there_is_no_limit() {
    assert_eq!(create(&worker(&[], ["3", "3Gi"], NONE)).run().variables(), ["3", "1280m"]);
}

#[rstest]
#[case::caps_both(json!({"maxCpuRatio": 2, "maxMemoryRatio": 1.5}), ["2", "4Gi"], ["4", "6144m"])]
#[case::never_under_one(json!({"maxCpuRatio": 1, "maxMemoryRatio": 1}), ["100m", "256Mi"], ["1", "1024m"])]
#[case::exact_in_decimal(json!({"maxCpuRatio": 1.15}), ["20", "64Gi"], ["23", "55296m"])]
fn a_ratio_caps_what_is_derived(
    #[case] ratios: Value,
    #[case] requests: [&str; 2],
    #[case] variables: [&str; 2],
) {
    let outcome = create(&worker(&[], requests, ["32", "64Gi"]))
        .with(json!({"oversubscription": ratios}))
        .run();
    assert_eq!(outcome.variables(), variables);
}

#[test]
fn the_sites_headroom_and_executor_size_apply() {
    let settings = json!({"headroom": {"factor": 0.25, "minimum": "512Mi"}, "standalone": {"executorMemory": "4Gi"}});
    // 1024 + 512 + 8192 + max(2048, 2 x 512)
    assert_eq!(
        create(&worker(EIGHT, NONE, NONE)).with(settings).run().requests(),
        ["8", "11776Mi"]
    );
}

fn apache_operator(role: &str) -> Value {
    let class = format!(
        "org.apache.spark.deploy.{role}.{}",
        if role == "master" { "Master" } else { "Worker" }
    );
    let script = format!(
        "/opt/spark/sbin/start-{role}.sh spark://c-master-svc:7077 && while /opt/spark/sbin/spark-daemon.sh status {class} 1; do sleep 1; done"
    );
    stateful_set(
        &pod(json!({"name": role, "command": ["bash"], "args": ["-c", script]}))
            .labelled("spark-role", role),
    )
}

#[test]
fn the_apache_operators_default_cluster() {
    assert_eq!(create(&apache_operator("master")).run().requests(), ["1", "1408Mi"]);

    let unsized_worker = create(&apache_operator("worker"));
    let message = "[worker-unsized] container \"worker\": the worker is unsized, so it offers all its node's cores and memory. \
        Set SPARK_WORKER_CORES=1, requests.cpu=1, SPARK_WORKER_MEMORY=1024m and requests.memory=2816Mi.";
    assert_eq!(unsized_worker.run().warnings(), [message]);
    assert_eq!(unsized_worker.clone().rule("worker-unsized", "deny").run().denial(), message);
    unsized_worker.clone().rule("worker-unsized", "ignore").run().assert_untouched();
    let default_worker = json!({"standalone": {"defaultWorker": {"cores": 2, "memory": "4Gi"}}});
    let fixed = unsized_worker.rule("worker-unsized", "fix").with(default_worker).run();
    assert_eq!((fixed.variables(), fixed.requests()), (["2", "4096m"], ["2", "6272Mi"]));
}

#[rstest]
#[case::master("master", &["memory-headroom"])]
#[case::worker("worker", &["worker-env", "memory-headroom"])]
fn bitnamis_defaults_are_warned_about_but_never_denied(#[case] role: &str, #[case] rules: &[&str]) {
    let variables = env(&[("SPARK_MODE", role), ("SPARK_DAEMON_MEMORY", "")]);
    let set = stateful_set(&pod(variables.merged(resources(["500m", "512Mi"], ["750m", "768Mi"]))));
    let stored = create(&set).run();
    assert_eq!(stored.rules(), rules);
    let orphan = replica(&stored.object).merged(json!({"metadata": {"ownerReferences": null}}));
    assert_eq!(create(&orphan).run().rules(), ["memory-headroom"]);
}

#[test]
fn a_pool_at_the_floor_never_causes_a_denial() {
    let strict =
        json!({"rules": {"memory-headroom": "deny"}, "oversubscription": {"maxMemoryRatio": 1}});
    let outcome = create(&worker(&[], NONE, ["1", "512Mi"])).with(strict).run();
    assert_eq!(outcome.rules(), ["worker-env", "memory-headroom", "oversubscription"]);
}

#[test]
fn the_filled_annotation_exempts_nothing_above_the_floor() {
    let forged = worker(EIGHT, NONE, ["8", "4Gi"])
        .annotated("spark-sizing/filled", r#"{"version":1,"values":{"SPARK_WORKER_MEMORY":"8g"}}"#);
    assert!(create(&forged).run().denial().starts_with("[memory-over-limit]"));
}

#[rstest]
#[case::options(env(&[(CORES, "8"), (POOL, "8g"), ("SPARK_WORKER_OPTS", "-Dx=1 -Dspark.executor.memory=\"4g\" ")]), "")]
#[case::annotation(json!({}), "spark.executor.memory=4g")]
fn a_declared_executor_size_replaces_the_assumed_one(#[case] container: Value, #[case] conf: &str) {
    let pod =
        worker(EIGHT, NONE, NONE).with_container(container).annotated("spark-sizing/conf", conf);
    // 1408 + 8192 + max(819, 2 x 384)
    assert_eq!(create(&pod).run().requests(), ["8", "10419Mi"]);
}

#[test]
fn executor_too_large() {
    let conf = "spark.executor.memory=16g\nspark.executor.cores=9";
    assert_eq!(
        create(&worker(EIGHT, ["8", "16Gi"], NONE).annotated("spark-sizing/conf", conf))
            .run()
            .warnings(),
        [
            "[executor-too-large] container \"worker\": spark.executor.cores=9 is more than the worker's SPARK_WORKER_CORES=8, \
             so that executor never starts. Lower the one or raise the other.",
            "[executor-too-large] container \"worker\": spark.executor.memory=16g is more than the worker's \
             SPARK_WORKER_MEMORY=8g, so that executor never starts. Lower the one or raise the other.",
        ]
    );
}

#[test]
fn a_slip_in_the_executors_settings_does_not_stop_the_worker() {
    let pod = worker(
        &[(CORES, "1"), (POOL, "1g"), ("SPARK_WORKER_OPTS", "-Dspark.executor.memory=1.5g")],
        ["1", "4Gi"],
        NONE,
    );
    assert_eq!(create(&pod).run().rules(), ["size-syntax"]);
}

#[rstest]
#[case::kueue_replica(replica(&stateful_set(&worker(EIGHT, NONE, NONE).labelled("kueue.x-k8s.io/queue-name", "q"))), "delete the StatefulSet and apply it again.")]
#[case::yunikorn(worker(EIGHT, NONE, NONE).annotated("yunikorn.apache.org/task-group-name", "workers"), "YuniKorn has already counted this pod, so set requests.cpu=8 and requests.memory=12672Mi yourself.")]
fn requests_that_a_scheduler_has_counted_are_not_raised(#[case] pod: Value, #[case] advice: &str) {
    let outcome = create(&pod).run();
    assert_eq!(outcome.requests(), NONE);
    assert!(outcome.warnings()[0].ends_with(advice), "{outcome:?}");
}

#[test]
fn kueue_sees_a_new_stateful_set_or_bare_pod_after_the_fix() {
    let queued = json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}});
    let pod = worker(EIGHT, NONE, NONE);
    for object in [stateful_set(&pod), pod] {
        assert_eq!(create(&object.merged(queued.clone())).run().requests(), ["8", "12672Mi"]);
    }
}

#[test]
fn pod_level_resources_size_a_worker_and_are_never_outgrown() {
    let pod_level = json!({"spec": resources(NONE, ["3", "3Gi"])});
    let bare = worker(&[], NONE, NONE).with_pod(pod_level.clone());
    assert_eq!(create(&bare).run().variables(), ["3", "1280m"]);
    let sized = create(&worker(&[(CORES, "8"), (POOL, "2g")], NONE, NONE).with_pod(pod_level))
        .rule("memory-headroom", "fix")
        .run();
    assert_eq!(
        (sized.requests(), sized.limits(), sized.rules()),
        (NONE, NONE, vec!["memory-headroom"])
    );
}

#[test]
fn a_pool_at_the_floor_does_not_raise_the_pod_over_a_ceiling() {
    let outcome = create(&worker(&[], NONE, ["2", "2Gi"]))
        .rule("memory-headroom", "fix")
        .with(json!({"ceilings": {"pod": {"memory": "2Gi"}}}))
        .run();
    assert_eq!(
        (outcome.limits(), outcome.rules()),
        (["2", "2Gi"], vec!["worker-env", "memory-headroom"])
    );
}
