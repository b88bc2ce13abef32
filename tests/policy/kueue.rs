//! What Kueue counts of each way to queue Spark. e2e-tests/tests/live/test_kueue.py has Kueue agree.

use crate::support::*;

fn repairing() -> Value {
    json!({"repairConf": true, "rules": {"queue-undercount": "fix"}})
}

fn small() -> Value {
    let role = json!({"cores": 1, "memory": "512m"});
    in_kueue(&kubeflow(json!({"driver": role, "executor": role.merged(json!({"instances": 2}))})))
}

fn queued_conf(roles: &[&str], conf: &str) -> Value {
    let labels =
        roles.iter().map(|role| format!("spark.kubernetes.{role}.label.{QUEUE_NAME}=team\n"));
    driver_config_map(&(labels.collect::<String>() + conf))
}

#[test]
fn an_application_is_told_both_figures_and_the_fields_to_set() {
    assert_eq!(
        create(&small()).run().warnings(),
        [
            "[queue-undercount] Kueue before September 2026 will count cpu=0, memory=1536Mi, but the driver and 2 executors request cpu=3, memory=2688Mi. Set driver.coreRequest=1 and executor.coreRequest=1."
        ]
    );
}

#[test]
fn what_no_field_can_correct_only_warns() {
    let advised = small().merged(
        json!({"spec": {"driver": {"coreRequest": "1"}, "executor": {"coreRequest": "1"}}}),
    );
    assert_eq!(
        create(&advised).rule("queue-undercount", "deny").run().warnings(),
        [
            "[queue-undercount] Kueue before September 2026 will count cpu=3, memory=1536Mi, but the driver and 2 executors request cpu=3, memory=2688Mi. No field adds the overhead, so leave memory=1152Mi for it outside the quota."
        ]
    );
}

#[test]
fn a_limit_that_is_counted_for_a_smaller_request_only_warns_and_is_repaired() {
    let limited = json!({"coreLimit": "8"});
    let application = small().merged(json!({"spec": {"driver": limited, "executor": limited}}));
    let outcome = create(&application).rule("queue-undercount", "deny").run();
    assert!(outcome.warnings()[0].contains("will count cpu=24"), "{outcome:?}");
    let repaired = create(&application).with(repairing()).run().object;
    assert_eq!(repaired["spec"]["executor"]["coreRequest"], "1");
}

#[test]
fn the_repair_copies_what_spark_reads_into_what_kueue_reads() {
    let conf = spark_conf(
        "spark.executor.instances=3\nspark.executor.cores=2\nspark.executor.memory=3g\nspark.kubernetes.driver.request.cores=500m",
    );
    let manifest = in_kueue(&kubeflow(json!({"sparkConf": conf, "driver": {"memory": "2G"}})));
    let stored = create(&manifest).with(repairing()).run().object;
    assert_eq!(stored["spec"]["driver"], json!({"coreRequest": "500m", "memory": "2048m"}));
    assert_eq!(
        stored["spec"]["executor"],
        json!({"coreRequest": "2", "memory": "3072m", "instances": 3})
    );
    assert_eq!(stored["spec"]["sparkConf"], conf);

    let [before, after] = [&manifest, &stored].map(|application| {
        let group =
            create(&group_owned_by(application)).among(std::slice::from_ref(application)).run();
        group.object["spec"]["minResources"].clone()
    });
    assert_eq!((&before["cpu"], &before), (&json!("6500m"), &after));
    assert!(!create(&stored).with(repairing()).run().is_patched());
    assert_eq!(update(&stored, &manifest).with(repairing()).run().object["spec"], stored["spec"]);
}

#[test]
fn without_repair_conf_an_application_is_never_patched() {
    let outcome = create(&small()).rule("queue-undercount", "fix").run();
    assert_eq!((outcome.is_patched(), outcome.rules()), (false, vec!["queue-undercount"]));
}

#[test]
fn kueues_own_updates_are_left_alone() {
    let suspended =
        create(&small()).with(repairing()).run().object.merged(json!({"spec": {"suspend": true}}));
    let template =
        json!({"template": {"spec": {"containers": []}}, "labels": {"example.com/a": "b"}});
    let resumed = suspended
        .merged(json!({"spec": {"suspend": false, "driver": template, "executor": template}}));
    update(&suspended, &resumed).with(repairing()).run().assert_untouched();
}

#[rstest]
#[case::typed(json!({"dynamicAllocation": {"enabled": true, "maxExecutors": 20}}), "Kueue cannot count spec.dynamicAllocation, and refuses it. Turn it off")]
#[case::in_conf(json!({"sparkConf": spark_conf("spark.dynamicAllocation.enabled=true\nspark.dynamicAllocation.maxExecutors=20")}), "but the driver and 20 executors request cpu=21, memory=18816Mi. It cannot follow dynamic allocation.")]
fn dynamic_allocation_is_neither_repaired_nor_silenced(#[case] spec: Value, #[case] message: &str) {
    let dynamic = small().merged(json!({"spec": spec}));
    for application in [dynamic.annotated(RESERVE, "true"), dynamic] {
        let outcome = create(&application).with(repairing()).run();
        assert!(outcome.warning("queue-undercount").contains(message), "{outcome:?}");
        assert!(
            outcome
                .warning("dynamic-allocation-unreserved")
                .ends_with("Turn dynamic allocation off.")
        );
        assert!(!outcome.is_patched());
    }
}

#[test]
fn a_sidecar_in_a_template_is_to_move_where_kueue_reads_it() {
    let sidecar = json!({"name": "logs"}).merged(resources(["1", "1Gi"], NONE));
    let with = |executor: Value| {
        let application = small().merged(json!({"spec": {"executor": executor}}));
        create(&application).with(repairing()).run().warnings().pop().unwrap().to_owned()
    };
    let containers = json!([{"name": "spark-kubernetes-executor"}, sidecar]);
    assert!(
        with(json!({"template": {"spec": {"containers": containers}}}))
            .ends_with("sidecars and initContainers, which it reads.")
    );
    assert!(with(json!({"sidecars": [sidecar]})).contains(
        "count cpu=5, memory=3584Mi, but the driver and 2 executors request cpu=5, memory=4736Mi"
    ));
}

#[rstest]
#[case(&["driver"])]
#[case::executors_that_it_owns_are_passed_over(&["driver", "executor"])]
fn a_queued_driver_is_counted_alone(#[case] roles: &[&str]) {
    assert_eq!(
        create(&queued_conf(roles, &conf_of(6))).run().warnings(),
        [
            "[queue-undercount] Kueue will count cpu=1, memory=1408Mi, but the driver and 6 executors request cpu=13, memory=28438Mi. Queue the executors in place of the driver."
        ]
    );
}

#[test]
fn that_drivers_pod_is_warned_and_never_denied() {
    let outcome = create(&in_kueue(&driver())).rule("queue-undercount", "deny").run();
    assert!(outcome.warnings()[0].contains(
        "Kueue will count cpu=1, memory=1408Mi for this driver, and nothing for its executors"
    ));
}

#[test]
fn queued_executors_leave_only_their_driver_out() {
    assert_eq!(
        create(&queued_conf(&["executor"], &conf_of(6)))
            .rule("queue-undercount", "deny")
            .run()
            .warnings(),
        [
            "[queue-undercount] Kueue will count cpu=12, memory=27030Mi, but the driver and 6 executors request cpu=13, memory=28438Mi. The driver's cpu=1, memory=1408Mi is not queued, so leave room for it outside the quota."
        ]
    );
}

#[test]
fn a_pod_group_smaller_than_the_job_loses_its_other_executors() {
    let group = "spark.kubernetes.executor.label.kueue.x-k8s.io/pod-group-name=g\nspark.kubernetes.executor.annotation.kueue.x-k8s.io/pod-group-total-count=4\n";
    let outcome = create(&queued_conf(&["executor"], &(conf_of(6) + group))).run();
    assert_eq!(outcome.rules(), ["queue-undercount"]);
    assert!(outcome.warnings()[0].contains("Kueue will count cpu=8, memory=18020Mi, but"));
}

#[rstest]
#[case::executor("Pod")]
#[case::deployments("ReplicaSet")]
fn a_pod_that_kueue_counts_by_itself_is_fixed_first(#[case] owner: &str) {
    let thin = in_kueue(&executor("1", "8192m", ["1", "8704Mi"], ["", "8704Mi"]));
    let owned =
        thin.merged(json!({"metadata": {"ownerReferences": [{"kind": owner, "name": "o"}]}}));
    assert_eq!(create(&owned).rule("memory-headroom", "fix").run().requests(), ["1", "9011Mi"]);
}

#[test]
fn a_stateful_set_that_kueue_holds_without_a_label_keeps_its_requests() {
    let manifest = stateful_set(&worker(&[(CORES, "2"), (POOL, "4g")], NONE, NONE));
    let held = create(&manifest)
        .run()
        .object
        .annotated("kueue.x-k8s.io/pod-suspending-parent", "statefulset");
    let larger = env(&[(CORES, "2"), (POOL, "8g")]);
    for base in [&held, &manifest] {
        let outcome = update(&held, &base.with_container(larger.clone())).run();
        assert_eq!(outcome.requests(), ["2", "6272Mi"]);
        assert!(outcome.warnings()[0].ends_with("Kueue counts cpu=2, memory=6272Mi for good. To get requests.memory=10419Mi, delete the StatefulSet and apply it again."), "{outcome:?}");
    }
}

#[test]
fn the_sum_of_a_queued_stateful_set_has_both_figures() {
    let workers = in_kueue(&stateful_set(&worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE)));
    let report = check("--output json -", &[("stdin", yaml(&[workers]))]).json();
    let terms =
        report["objects"][0]["sum"].as_array().unwrap().iter().filter(|term| term["of"] == "queue");
    assert_eq!(
        terms.map(|term| [&term["value"], &term["from"]]).collect::<Vec<_>>(),
        [["cpu=4, memory=8448Mi", "for 2 pods"], ["cpu=4, memory=8448Mi", "for 2 of them"]]
    );
}
