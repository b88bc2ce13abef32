//! Pods that look like workers, with nothing to prove it.

use crate::support::*;

const MASTER_URL: (&str, &str) = ("LEADER", "spark://leader:7077");

fn named(name: &str, image: &str, variables: &[(&str, &str)]) -> Value {
    pod(json!({"name": name, "image": image}).merged(env(variables)))
}

fn oversized() -> Value {
    named("app", "acme/app", &[(CORES, "2"), (POOL, "12g")])
        .with_container(resources(NONE, ["2", "3Gi"]))
}

#[rstest]
#[case(oversized(), "SPARK_WORKER_CORES and SPARK_WORKER_MEMORY")]
#[case(named("app", "acme/app", &[(POOL, "2g"), MASTER_URL]), "SPARK_WORKER_MEMORY and a spark:// address")]
#[case(named("worker", "acme/app", &[(POOL, "2g")]), "SPARK_WORKER_MEMORY and its name")]
#[case(named("app", "acme/spark:4", &[(POOL, "2g")]), "SPARK_WORKER_MEMORY and its image")]
#[case(named("worker", "acme/spark:4", &[MASTER_URL]), "its name and a spark:// address")]
#[case(named("app", "acme/spark-worker@sha256:00", &[MASTER_URL]), "its image and a spark:// address")]
#[case(named("spark-slave", "acme/app", &[]).with_container(json!({"command": ["/start-worker"]})), "its name and its command")]
fn two_signs_give_a_warning_and_nothing_else(#[case] pod: Value, #[case] signs: &str) {
    let outcome = create(&pod).among(&[]).rule("missing-limits", "deny").run();
    let name = &container(&pod)["name"];
    assert_eq!(
        outcome.warnings(),
        [format!(
            "[role-unclear] container {name} looks like a Spark worker, from {signs}, but is not checked. Annotate the pod with spark-sizing/role: worker."
        )]
    );
    assert!(!outcome.is_patched() && outcome.lookups.is_empty());
}

#[rstest]
#[case::name_alone(named("spark-worker", "acme/spark", &[]))]
#[case::one_variable_twice(named("app", "acme/app", &[(POOL, "1g"), (POOL, "2g")]))]
#[case::notebook(named("lab", "acme/pyspark-notebook", &[MASTER_URL]))]
#[case::task_queue(named("worker", "acme/airflow", &[MASTER_URL]))]
#[case::task_queue_with_spark(named("worker", "acme/airflow-spark:2", &[MASTER_URL]))]
#[case::master(named("spark-master", "acme/spark", &[(CORES, "2"), (POOL, "2g"), MASTER_URL]))]
#[case::another_word(named("sparkpost-worker", "acme/networker", &[MASTER_URL]))]
fn anything_less_is_left_alone(#[case] pod: Value) {
    create(&pod).rule("role-unclear", "deny").run().assert_untouched();
}

#[test]
fn the_annotations_that_it_asks_for_have_the_pod_judged() {
    let pod = oversized()
        .with_pod(json!({"spec": {"containers": [{"name": "proxy"}, container(&oversized())]}}));
    assert!(
        create(&pod).run().warnings()[0]
            .ends_with("spark-sizing/role: worker and spark-sizing/container: app.")
    );
    let annotated =
        pod.annotated("spark-sizing/role", "worker").annotated("spark-sizing/container", "app");
    assert!(create(&annotated).run().denial().starts_with("[memory-over-limit]"));
}

#[test]
fn denying_it_disturbs_nothing_that_runs() {
    let old = stateful_set(&oversized());
    let strictly = |admission: Admission| admission.rule("role-unclear", "deny").run();
    assert!(strictly(create(&old)).denial().starts_with("[role-unclear]"));
    assert_eq!(strictly(create(&replica(&old))).rules(), ["role-unclear"]);
    let rolled = old
        .with_container(json!({"image": "acme/spark:5"}))
        .merged(json!({"spec": {"replicas": 5}}));
    strictly(update(&old, &rolled)).assert_untouched();
    let resized = old.with_container(resources(NONE, ["2", "4Gi"]));
    assert_eq!(update(&old, &resized).run().rules(), ["role-unclear"]);
}
