//! The rules on limits, ratios and ceilings.

use crate::support::*;

const EIGHT: &[(&str, &str)] = &[(CORES, "8"), (POOL, "8g")];

fn defaulted(pod: &Value, what: &str) -> Value {
    let name = container(pod)["name"].as_str().unwrap();
    pod.annotated("kubernetes.io/limit-ranger", &format!("LimitRanger plugin set: cpu request for init container {name}; {what} for container {name}"))
}

fn with_tmpfs(pod: &Value, path: &str, size_limit: Option<&str>) -> Value {
    let volume = json!({"name": "fast", "emptyDir": {"medium": "Memory", "sizeLimit": size_limit}});
    pod.with_pod(json!({"spec": {"volumes": [volume]}}))
        .with_container(json!({"volumeMounts": [{"name": "fast", "mountPath": path}]}))
}

#[test]
fn heap_too_small() {
    assert_eq!(
        create(&executor("1", "449m", ["1", "1Gi"], NONE)).run().denial(),
        "[heap-too-small] container \"executor\": SPARK_EXECUTOR_MEMORY=449m is under the 450m that Spark needs to start. Raise it to 512m or more."
    );
    create(&executor("1", "450m", ["1", "1Gi"], NONE)).run().assert_untouched();
}

#[test]
fn a_filled_request_raises_the_default_limits_that_it_meets() {
    let stored = create(&stateful_set(&worker(EIGHT, NONE, NONE))).run().object;
    let pod = defaulted(
        &replica(&stored).with_container(resources(NONE, ["500m", "512Mi"])),
        "cpu, memory limit",
    );
    let outcome = create(&pod).run();
    assert_eq!(
        (outcome.limits(), outcome.rules()),
        (["8", "12672Mi"], vec!["limit-below-request"; 2])
    );
}

#[test]
fn a_defaulted_value_stands_and_feeds_the_variables_unless_it_is_invalid() {
    let outcome =
        create(&defaulted(&worker(&[], ["4", "3Gi"], ["500m", "3Gi"]), "cpu, memory limit")).run();
    assert_eq!((outcome.variables(), outcome.limits()), (["4", "1280m"], ["4", "3Gi"]));

    let small = defaulted(&worker(EIGHT, ["1", "1Gi"], ["1", "1Gi"]), "cpu, memory limit");
    let outcome = create(&small).rule("memory-headroom", "fix").run();
    assert_eq!(
        (outcome.limits(), outcome.rules()),
        (["1", "1Gi"], vec!["memory-over-limit", "memory-headroom"])
    );
}

#[rstest]
#[case::by_hand(worker(EIGHT, ["2", "16Gi"], ["1", ""]), "worker", "requests.cpu", "limits.cpu")]
#[case::another_default(defaulted(&worker(EIGHT, ["2", "16Gi"], ["1", ""]), "memory limit"), "worker", "requests.cpu", "limits.cpu")]
#[case::kubeflow(executor("2", "1g", ["2", "2Gi"], ["1", ""]).labelled("sparkoperator.k8s.io/app-name", "a"), "executor", "spec.executor.coreRequest", "spec.executor.coreLimit")]
fn a_chosen_limit_below_the_request_is_denied(
    #[case] pod: Value,
    #[case] name: &str,
    #[case] request: &str,
    #[case] limit: &str,
) {
    let message = format!(
        "[limit-below-request] container \"{name}\": its CPU limit of 1 is under its request of 2. Raise {limit} to 2, or lower {request} to 1."
    );
    assert_eq!(create(&pod).run().denial(), message);
    assert_eq!(create(&pod).rule("limit-below-request", "warn").run().warnings(), [message]);
}

#[test]
fn missing_limits() {
    let pod = executor("1", "1g", ["500m", "1408Mi"], ["", "1408Mi"]);
    create(&pod).run().assert_untouched();
    let outcome = create(&pod).rule("missing-limits", "fix").run();
    assert_eq!(
        outcome.warnings(),
        [
            "[missing-limits] container \"executor\": it has no CPU limit. The policy set limits.cpu=500m."
        ]
    );
    assert_eq!(
        create(&worker(EIGHT, NONE, NONE)).rule("missing-limits", "fix").run().limits(),
        ["8", "12672Mi"]
    );
}

#[test]
fn memory_over_limit() {
    let pod = worker(EIGHT, NONE, ["8", "4Gi"]);
    let message = "[memory-over-limit] container \"worker\": SPARK_WORKER_MEMORY=8g is more than its memory limit of 4Gi. \
        Raise the limit to 12672Mi, or remove SPARK_WORKER_MEMORY to have it derived.";
    assert_eq!(create(&pod).run().denial(), message);
    assert_eq!(create(&stateful_set(&pod)).run().denial(), message);
    for kind in ["StatefulSet", "ReplicaSet", "DaemonSet"] {
        assert_eq!(create(&replica(&holding(kind, &pod))).run().warnings()[0], message);
    }
    assert_eq!(create(&pod).rule("memory-headroom", "fix").run().limits(), ["8", "12672Mi"]);
}

#[rstest]
#[case::equal_request_follows(["1", "2Gi"], ["1", "2432Mi"])]
#[case::smaller_request_stays(["1", "1Gi"], ["1", "1Gi"])]
#[case::missing_request_stays_missing(["1", ""], ["1", ""])]
fn memory_headroom(#[case] requests: [&str; 2], #[case] fixed: [&str; 2]) {
    let pod = executor("1", "2g", requests, ["", "2Gi"]);
    assert_eq!(
        create(&pod).run().warnings(),
        [
            "[memory-headroom] container \"executor\": with SPARK_EXECUTOR_MEMORY=2g it needs 2432Mi, more than its memory limit of 2Gi. \
          Raise spark.executor.memoryOverhead to 384m."
        ]
    );
    let outcome = create(&pod).rule("memory-headroom", "fix").run();
    assert_eq!((outcome.requests(), outcome.limits()), (fixed, ["", "2432Mi"]));
}

#[test]
fn tmpfs_scratch_counts_as_memory() {
    let pod = worker(EIGHT, NONE, NONE);
    assert_eq!(
        create(&with_tmpfs(&pod, "/scratch", Some("1Gi"))).run().requests(),
        ["8", "13696Mi"]
    );
    assert_eq!(
        create(&with_tmpfs(&pod, "/scratch", None)).run().warnings()[1],
        "[memory-headroom] container \"worker\": the tmpfs scratch \"fast\" has no size limit, and counts as memory. Give the volume a sizeLimit."
    );
    for path in ["/dev/shm", "/vault/secrets"] {
        assert_eq!(create(&with_tmpfs(&pod, path, None)).run().rules(), ["missing-requests"]);
    }
}

#[test]
fn oversubscription() {
    let pod = worker(EIGHT, ["2", "4Gi"], NONE);
    let under = |ratios| create(&pod).with(json!({"oversubscription": ratios})).run();
    create(&pod).run().assert_untouched();
    under(json!({"maxCpuRatio": 4, "maxMemoryRatio": 2})).assert_untouched();
    assert_eq!(
        under(json!({"maxCpuRatio": 2, "maxMemoryRatio": 1.5})).denial(),
        "[oversubscription] container \"worker\": SPARK_WORKER_CORES=8 is more than 2 times the CPU request of 2. Raise requests.cpu to 4, \
         or have Spark use less. [oversubscription] container \"worker\": SPARK_WORKER_MEMORY=8g is more than 1.5 times the memory request \
         of 4096Mi. Raise requests.memory to 5462Mi, or have Spark use less."
    );
    let limited = create(&pod.with_container(resources(NONE, ["3", ""])))
        .with(json!({"oversubscription": {"maxCpuRatio": 2}}));
    assert!(limited.run().denial().contains("Raise requests.cpu and the limit to 4,"));
    let one_core = executor("1", "1g", ["100m", "2Gi"], NONE);
    create(&one_core)
        .with(json!({"oversubscription": {"maxCpuRatio": 1}}))
        .run()
        .assert_untouched();
}

#[rstest]
#[case::fixed_result(json!({}), "8")]
#[case::sidecar(json!({"initContainers": [{"restartPolicy": "Always", "resources": {"limits": {"cpu": "500m"}}}]}), "8500m")]
#[case::init_container(json!({"initContainers": [
    {"restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}},
    {"resources": {"requests": {"cpu": "10"}}},
    {"restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}},
]}), "11")]
#[case::runtime_overhead(json!({"overhead": {"cpu": "250m"}}), "8250m")]
fn a_pod_ceiling_counts_as_kubernetes_does(#[case] spec: Value, #[case] total: &str) {
    let pod = worker(EIGHT, NONE, NONE).with_pod(json!({"spec": spec}));
    let under = |cpu| create(&pod).with(json!({"ceilings": {"pod": {"cpu": cpu}}})).run();
    assert_eq!(
        under("7").denial(),
        format!(
            "[ceiling] container \"worker\": the pod would request cpu={total}, over ceilings.pod.cpu of 7. Make it smaller."
        )
    );
    assert_eq!(under(total).rules(), ["missing-requests"]);
}

#[test]
fn a_denial_says_that_the_limit_is_the_policys() {
    let outcome = create(&worker(EIGHT, ["8", "1Gi"], NONE)).rule("missing-limits", "fix").run();
    assert!(
        outcome
            .denial()
            .contains("more than its memory limit of 1024Mi, which this policy sets. Raise")
    );
}
