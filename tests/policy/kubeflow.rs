//! Each of Kubeflow's fields and kinds, as its operator reads them.

use crate::support::*;

fn held(application: Value) -> [String; 2] {
    let outcome = create(&group_owned_by(&application)).among(&[application]).run();
    outcome.min_resources().map(str::to_owned)
}

fn sidecar(image: &str) -> Value {
    json!({"name": "logs", "image": image}).merged(resources(["1", "1Gi"], NONE))
}

fn beside_spark(container: Value) -> Value {
    json!({"spec": {"containers": [{"name": "spark-kubernetes-executor"}, container]}})
}

#[rstest]
#[case::jar_typed_python(json!({"type": "Python", "mainApplicationFile": "a.jar", "executor": {"memory": "4g"}}), ["2", "5913Mi"])]
#[case::script_typed_scala(json!({"mainApplicationFile": "a.r", "executor": {"memory": "4g"}}), ["2", "7167Mi"])]
#[case::local_master(json!({"driver": {"kubernetesMaster": "local[2]"}, "executor": {"instances": 2}}), ["1", "1408Mi"])]
#[case::same_sidecar_twice(json!({"executor": {"template": beside_spark(sidecar("a")), "sidecars": [sidecar("a")]}}), ["3", "3840Mi"])]
#[case::two_sidecars(json!({"executor": {"template": beside_spark(sidecar("a")), "sidecars": [sidecar("b")]}}), ["4", "4864Mi"])]
#[case::operators_spark_builds_the_driver(json!({"sparkVersion": "3.5.5", "sparkConf": {"spark.driver.minMemoryOverhead": "1g"}}), ["2", "3456Mi"])]
#[case::images_spark_builds_executors(json!({"sparkVersion": "3.5.5", "sparkConf": {"spark.executor.minMemoryOverhead": "1g"}}), ["2", "2816Mi"])]
fn what_a_group_holds(#[case] spec: Value, #[case] total: [&str; 2]) {
    assert_eq!(held(kubeflow(spec)), total);
}

#[test]
fn instances_removed_after_submission_are_not_defaulted() {
    let running = json!({"status": {"applicationState": {"state": "RUNNING"}}});
    assert_eq!(held(kubeflow(json!({})).merged(running)), ["3", "4224Mi"]);
}

#[rstest]
#[case::fractional_limit(json!({"executor": {"memoryLimit": "1.5g"}}))]
#[case::decimal_looking_limit(json!({"executor": {"memoryLimit": "1408M"}}))]
#[case::quantity_limit(json!({"executor": {"memoryLimit": " 2Gi "}}))]
#[case::no_gpu(json!({"executor": {"gpu": {"name": "nvidia.com/gpu", "quantity": -1}}}))]
#[case::dead_template_file(json!({"sparkConf": {"spark.kubernetes.executor.podTemplateFile": "/t.yaml"}}))]
#[case::dead_java_options(json!({"executor": {"javaOptions": "-ea"}, "sparkConf": {"spark.executor.extraJavaOptions": "-Xmx1g"}}))]
#[case::same_size_twice(json!({"executor": {"memory": "2g"}, "sparkConf": {"spark.executor.memory": "2048m"}}))]
#[case::switched_off(json!({"dynamicAllocation": {"enabled": false, "maxExecutors": 9}}))]
#[case::template_agrees(json!({"executor": {"template": {"spec": {"containers": [resources(["1", "1408Mi"], ["2", ""])]}}}}))]
fn works(#[case] spec: Value) {
    create(&kubeflow(spec)).run().assert_untouched();
}

#[rstest]
#[case(json!({"executor": {"memoryLimit": "2147483648b"}}), "[size-syntax] spec.executor.memoryLimit=2147483648b is not a size that the operator accepts. Write 2g.")]
#[case(json!({"executor": {"coreLimit": ""}}), "[size-syntax] spec.executor.coreLimit=\"\" is not a Kubernetes quantity.")]
#[case(json!({"executor": {"javaOptions": "-Xmx4g"}}), "[conf-refused] spec.executor.javaOptions holds -Xmx")]
#[case(json!({"executor": {"envVars": {"SPARK_EXECUTOR_MEMORY": "8g"}}}), "[memory-over-limit] spec.executor.envVars.SPARK_EXECUTOR_MEMORY=8g")]
#[case(json!({"dynamicAllocation": {"enabled": true, "shuffleTrackingEnabled": false}}), "[conf-refused] spec.dynamicAllocation.shuffleTrackingEnabled=false")]
#[case(json!({"executor": {"gpu": {"name": "a.io/gpu", "quantity": 2}}, "sparkConf": {"spark.executor.resource.gpu.amount": "1", "spark.executor.resource.gpu.vendor": "a.io", "spark.executor.resource.gpu.discoveryScript": "/gpus.sh"}}), "[conf-refused] spec.executor.gpu limits a.io/gpu to 2, but sparkConf requests 1")]
fn cannot_work(#[case] spec: Value, #[case] start: &str) {
    let outcome = create(&kubeflow(spec)).run();
    assert!(outcome.denial().starts_with(start), "{}", outcome.denial());
}

#[rstest]
#[case(json!({"executor": {"memory": "1g"}, "sparkConf": {"spark.executor.memory": "8g"}}), "spark.executor.memory=8g in sparkConf is overridden by spec.executor.memory=1g. Keep only the one that you mean.")]
#[case(json!({"dynamicAllocation": {"maxExecutors": 9}}), "the operator does not pass on spec.dynamicAllocation.maxExecutors=9. Set spec.dynamicAllocation.enabled to true, or remove it.")]
#[case(json!({"executor": {"template": {"spec": {"containers": [resources(["4", "8Gi"], ["6", ""])]}}}}), "Spark overwrites requests.cpu=4 and requests.memory=8Gi in the executor's pod template. Take that out, and use spec.executor.coreRequest and spec.executor.memory.")]
#[case(json!({"executor": {"memoryLimit": "512m", "template": {"spec": {"containers": [{"name": "main"}, {"name": "logs"}]}}}}), "the operator applies spec.executor.memoryLimit to the container \"logs\". Name Spark's container spark-kubernetes-executor in the template.")]
fn has_no_effect(#[case] spec: Value, #[case] message: &str) {
    assert_eq!(create(&kubeflow(spec)).run().warnings(), [format!("[setting-ignored] {message}")]);
}

#[test]
fn tmpfs_counts_as_the_executors_own_admission_will_see_it() {
    let mounting = |name: &str| {
        let volume = json!({"name": name, "emptyDir": {"medium": "Memory", "sizeLimit": "2Gi"}});
        kubeflow(
            json!({"volumes": [volume], "executor": {"volumeMounts": [{"name": name, "mountPath": "/scratch"}]}}),
        )
    };
    let (local, late) = (mounting("spark-local-dir-1"), mounting("cache"));
    assert!(create(&local).rule("memory-headroom", "deny").run().denial().contains("needs 3456Mi"));
    let group = create(&group_owned_by(&local)).among(&[local]).rule("memory-headroom", "fix");
    assert_eq!(group.run().min_resources(), ["2", "4864Mi"]);
    let warned = create(&late).rule("memory-headroom", "deny").run();
    assert!(warned.warnings()[0].ends_with("Raise spec.executor.memoryOverhead to 2432m."));
}

fn scheduled(template: Value) -> Value {
    schedule_of(&kubeflow(template))
}

#[test]
fn a_schedule_is_judged_as_its_runs_will_be() {
    let broken = scheduled(json!({"executor": {"memory": "4.5g"}}));
    assert!(
        create(&broken)
            .run()
            .denial()
            .starts_with("[size-syntax] spec.template.executor.memory=4.5g")
    );
    update(&broken, &broken.merged(json!({"spec": {"suspend": true}}))).run().assert_untouched();
    let thin = create(&scheduled(json!({"executor": {"memoryOverhead": "100m"}}))).run();
    assert!(thin.warnings()[0].ends_with("Raise spec.template.executor.memoryOverhead to 384m."));
}

#[test]
fn a_schedule_asks_to_reserve_where_its_runs_will_see_it() {
    let dynamic = json!({"batchScheduler": "volcano", "dynamicAllocation": {"enabled": true, "maxExecutors": 3}});
    let on_the_schedule =
        scheduled(dynamic.clone()).merged(json!({"metadata": {"annotations": {RESERVE: "true"}}}));
    let outcome = create(&on_the_schedule).among(&[]).run();
    assert!(outcome.warnings()[0].contains("\"true\" to spec.template.driver.annotations"));

    let asking = dynamic.merged(json!({"driver": {"annotations": {RESERVE: "true"}}}));
    create(&scheduled(asking.clone())).among(&[]).run().assert_untouched();
    assert_eq!(held(kubeflow(asking)), ["4", "5632Mi"]);
}

fn connect(spec: Value) -> Value {
    let spec = json!({"sparkVersion": "4.0.0", "server": {}, "executor": {}}).merged(spec);
    json!({"apiVersion": "sparkoperator.k8s.io/v1alpha1", "kind": "SparkConnect", "metadata": {"name": "c"}, "spec": spec})
}

#[test]
fn a_connect_server_is_a_client_mode_driver() {
    let outcome = create(&connect(json!({"server": {"cores": 2, "memory": "4g"}}))).run();
    assert_eq!(
        (outcome.is_patched(), outcome.warnings()),
        (
            false,
            vec![
                "[missing-requests] container \"spark-kubernetes-driver\": its requests do not account for spec.server.cores=2 and \
             spec.server.memory=4g. The policy will set requests.cpu=2 and requests.memory=4505Mi."
            ]
        )
    );
    let template = json!({"spec": {"containers": [resources(NONE, ["1", "2Gi"])]}});
    let cramped = connect(json!({"server": {"memory": "4g", "template": template}}));
    assert!(
        create(&cramped)
            .run()
            .denial()
            .contains("spec.server.memory=4g is more than its memory limit of 2Gi")
    );
}

#[test]
fn a_connect_servers_executors_are_counted() {
    let run = |executor: Value, most: u64| {
        create(&connect(json!({"executor": executor})))
            .with(json!({"ceilings": {"application": {"executors": most}}}))
            .run()
    };
    assert!(
        run(json!({"instances": 400}), 20).denial().contains("spec.executor.instances=400 is over")
    );
    assert!(run(json!({}), 1).denial().contains("the default spark.executor.instances=2 is over"));
    assert_eq!(run(json!({}), 2).rules(), ["missing-requests"]);
}
