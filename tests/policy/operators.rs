//! The Kubeflow and Apache operators' resources, and the groups sized from them.

use policy_host::{HostCall, fixtures};

use crate::support::*;

const KUEUE: &str = "kueue.x-k8s.io/queue-name";

fn reserved_for(application: Value) -> Value {
    let outcome = create(&group_owned_by(&application)).among(&[application]).run();
    assert_eq!(outcome.lookups, ["SparkApplication app", "Namespace default", "Queue default"]);
    outcome.object["spec"]["minResources"].clone()
}

fn dynamic() -> Value {
    let sizes = json!({"driver": {"memory": "2g"}, "executor": {"memory": "4g", "cores": 2}});
    kubeflow(sizes.merged(json!({"batchScheduler": "volcano", "dynamicAllocation": {"enabled": true, "maxExecutors": 6}})))
}

fn sidecar(name: &str, cpu: &str, memory: &str) -> Value {
    json!({"name": name}).merged(resources([cpu, memory], NONE))
}

#[test]
fn kubeflows_two_bytes_become_what_the_pods_need() {
    let objects = fixtures::example("kubeflow-application").unwrap();
    let admission = create(&objects[1]);
    assert_eq!(admission.clone().among(&objects).run().min_resources(), ["3", "2688Mi"]);
    assert_eq!(
        admission.clone().without_lookups().run().warnings(),
        [
            "[gang-unsized] minResources holds cpu=3, memory=1536m, too little for any Spark pod, and lookups is off. \
          Turn lookups on to size it from its SparkApplication."
        ]
    );
    assert_eq!(
        admission.failing(HostCall::not_granted).run().warnings(),
        [
            "[gang-unsized] it cannot be sized from SparkApplication \"report\" (access not granted). Add the annotation spark-sizing/conf with the job's sizes."
        ]
    );
}

#[rstest]
#[case::one_instance_by_default(json!({}), "2", "2816Mi")]
#[case::python(json!({"type": "Python", "executor": {"memory": "4g"}}), "2", "7167Mi")]
#[case::client(json!({"mode": "client", "type": "Python", "executor": {"memory": "4g"}}), "1", "4505Mi")]
#[case::fields_beat_conf(json!({"executor": {"instances": 3, "coreRequest": "500m"}, "sparkConf": {"spark.executor.instances": "9"}}), "2500m", "5632Mi")]
#[case::conf_beats_factor(json!({"memoryOverheadFactor": "1", "sparkConf": {"spark.kubernetes.memoryOverheadFactor": "0.5"}}), "2", "3072Mi")]
#[case::dynamic_needs_its_own_switch(json!({"dynamicAllocation": {"minExecutors": 5}}), "2", "2816Mi")]
#[case::sidecars(json!({"executor": {"instances": 2, "sidecars": [sidecar("s", "100m", "100M")]}}), "3200m", "4415Mi")]
#[case::init_containers(json!({"driver": {"initContainers": [sidecar("i", "4", "1Gi")]}}), "5", "2816Mi")]
#[case::template(json!({"driver": {"template": {"spec": {"containers": [sidecar("s", "1", "64Mi"), sidecar("spark-kubernetes-driver", "9", "9Gi")]}}}}), "3", "2880Mi")]
fn a_kubeflow_application(#[case] spec: Value, #[case] cpu: &str, #[case] memory: &str) {
    assert_eq!(reserved_for(kubeflow(spec)), json!({"cpu": cpu, "memory": memory}));
}

#[test]
fn gpus_and_the_applications_own_annotation_count() {
    let application = dynamic()
        .annotated(RESERVE, "true")
        .merged(json!({"spec": {"executor": {"gpu": {"name": "nvidia.com/gpu", "quantity": 2}}}}));
    assert_eq!(
        reserved_for(application),
        json!({"cpu": "13", "memory": "29462Mi", "nvidia.com/gpu": "12"})
    );
}

#[test]
fn resources_that_a_person_chose_are_only_warned_about() {
    let application = kubeflow(json!({"batchSchedulerOptions": {"resources": {"cpu": "1"}}}));
    let outcome = create(&group_owned_by(&application)).among(&[application]).run();
    assert!(!outcome.is_patched());
    assert!(
        outcome.warnings()[0]
            .ends_with("Raise batchSchedulerOptions.resources to cpu=2, memory=2816Mi.")
    );
}

#[rstest]
#[case::jvm(json!({"jars": "a.jar", "pyFiles": "a.py"}), "3", "4224Mi")]
#[case::python(json!({"pyFiles": "a.py", "sparkConf": {"spark.executor.pyspark.memory": "1g"}}), "3", "6347Mi")]
#[case::r(json!({"sparkRFiles": "a.R"}), "3", "4299Mi")]
#[case::first_container_is_sparks(json!({"executorSpec": {"podTemplateSpec": {"spec": {"containers": [sidecar("a", "9", "9Gi"), sidecar("b", "1", "1Mi")]}}}}), "5", "4226Mi")]
fn an_apache_application(#[case] spec: Value, #[case] cpu: &str, #[case] memory: &str) {
    assert_eq!(
        reserved_for(apache("SparkApplication", spec)),
        json!({"cpu": cpu, "memory": memory})
    );
}

#[test]
fn an_apache_group_is_found_by_its_name_or_its_later_label() {
    let cluster = [apache("SparkApplication", json!({}))];
    let label = |group: &Value| group.labelled("spark.operator/spark-app-name", "app");
    let named = bare_group("app-0-podgroup");
    let created = create(&named).among(&cluster).run();
    assert_eq!(created.min_resources(), ["3", "4224Mi"]);
    assert_eq!(
        update(&created.object, &label(&named)).among(&[]).run().min_resources(),
        ["3", "4224Mi"]
    );
    create(&named).among(&[]).run().assert_untouched();

    let other = bare_group("custom-id-podgroup");
    assert_eq!(
        update(&other, &label(&other)).among(&cluster).run().min_resources(),
        ["3", "4224Mi"]
    );
}

#[rstest]
#[case(json!({"driver": {"coreLimit": "200m"}}), "[limit-below-request] spec.driver.coreLimit=200m is under the driver's CPU request of 1. Raise it to 1, or lower spec.driver.coreRequest.")]
#[case(json!({"executor": {"memoryLimit": "1g"}}), "[limit-below-request] spec.executor.memoryLimit=1g is under the executor's memory request of 1408Mi. Raise it to 1408Mi, or lower spec.executor.memory.")]
#[case(json!({"executor": {"memory": "4Gi"}}), "[size-syntax] spec.executor.memory=4Gi is refused before Spark 4.2. Write 4g.")]
#[case(json!({"executor": {"instances": 3}, "dynamicAllocation": {"enabled": true, "maxExecutors": 2}}), "[executor-bounds] spec.executor.instances=3 starts more executors than spec.dynamicAllocation.maxExecutors=2 allows, so the driver exits. Lower the one or raise the other.")]
fn kubeflow_is_answered_in_its_own_terms(#[case] spec: Value, #[case] message: &str) {
    let application = kubeflow(spec);
    assert_eq!(create(&application).run().denial(), message);
    assert_eq!(update(&kubeflow(json!({})), &application).run().denial(), message);
    let edited = |edit| update(&application, &application.merged(edit)).run();
    edited(json!({"spec": {"timeToLiveSeconds": 60}, "status": {"a": 1}})).assert_untouched();
    assert_eq!(edited(json!({"spec": {"image": "new"}})).denial(), message);
}

#[test]
fn a_queued_application_is_told_about_reserving() {
    let unqueued = dynamic().merged(json!({"spec": {"batchScheduler": null}}));
    create(&unqueued).run().assert_untouched();
    assert_eq!(create(&dynamic()).run().rules(), ["dynamic-allocation-unreserved"]);

    let keys = json!({"dynamicAllocation": {"reserveAnnotations": [RESERVE, "example.com/max"]}});
    // Only an operator that counts for Kueue itself can reserve, and Kubeflow's does not.
    let conf = spark_conf(&format!("{UNBOUNDED}{MAXIMUM}=6"));
    let in_kueue = apache("SparkApplication", json!({"sparkConf": conf})).labelled(KUEUE, "q");
    let unreserved = create(&in_kueue).with(keys.clone()).run();
    let advice = "Add the annotation example.com/max";
    assert!(unreserved.warning("dynamic-allocation-unreserved").contains(advice));
    create(&in_kueue.annotated("example.com/max", "true")).with(keys).run().assert_untouched();

    let reserving = create(&dynamic().annotated(RESERVE, "true"));
    assert_eq!(
        reserving.clone().without_lookups().run().warnings(),
        [
            "[gang-unsized] it asks for a Volcano reservation, but with lookups off its PodGroup cannot be sized from it. Turn lookups on."
        ]
    );
    reserving.among(&[]).run().assert_untouched();
}

fn cluster(worker: Value) -> Value {
    let template = json!({"spec": {"containers": [{"name": "logs"}, json!({"name": "worker"}).merged(worker)]}});
    apache("SparkCluster", json!({"workerSpec": {"statefulSetSpec": {"template": template}}}))
}

#[test]
fn a_spark_cluster_is_judged_but_never_patched() {
    let outcome = create(&fixtures::example("spark-cluster").unwrap()[0]).run();
    assert_eq!(
        (outcome.is_patched(), outcome.rules()),
        (false, vec!["missing-requests", "worker-unsized"])
    );
    assert!(
        outcome.warnings()[0]
            .ends_with("The policy will set requests.cpu=1 and requests.memory=1408Mi.")
    );

    let over_limit = cluster(env(&[(POOL, "8g")]).merged(resources(NONE, ["8", "4Gi"])));
    assert!(
        create(&over_limit).run().denial().starts_with("[memory-over-limit] container \"worker\"")
    );
    update(&over_limit, &over_limit.labelled("a", "b")).run().assert_untouched();

    let large_executors = cluster(env(&[(CORES, "1"), (POOL, "2g")]))
        .merged(json!({"spec": {"sparkConf": {"spark.executor.memory": "4g"}}}));
    assert_eq!(create(&large_executors).run().rules().last(), Some(&"executor-too-large"));
}

#[test]
fn autoscaled_in_queue() {
    let counts = json!({"spec": {"clusterTolerations": {"instanceConfig": {"minWorkers": 1, "maxWorkers": 3}}}});
    let autoscaled = cluster(json!({})).merged(counts);
    let queued = json!({"spec": {"workerSpec": {"statefulSetMetadata": {"labels": {KUEUE: "q"}}}}});
    assert_eq!(
        create(&autoscaled.merged(queued)).run().warnings().last(),
        Some(
            &"[autoscaled-in-queue] minWorkers=1 is under maxWorkers=3, so its Kueue queue cannot know how many workers to count. Make them equal."
        )
    );
}

#[test]
fn a_template_file_hides_sidecars_from_apaches_application() {
    let conf = json!({"sparkConf": {"spark.kubernetes.executor.podTemplateFile": "/t.yaml"}});
    assert_eq!(create(&apache("SparkApplication", conf)).run().rules(), ["size-hidden"]);
}
