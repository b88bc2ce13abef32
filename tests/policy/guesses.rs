//! What may yet turn out otherwise denies nothing, and sizes nothing.

use crate::support::*;

fn submitting(options: &str, limits: [&str; 2]) -> Value {
    let line = format!(
        "spark-submit --master k8s://https://api --driver-memory 6g {options} local:///job.jar"
    );
    scripted(&line).with_container(resources(NONE, limits))
}

#[rstest]
fn a_line_that_names_no_mode_is_only_warned_about(
    #[values(NONE, ["1", "512Mi"])] limits: [&str; 2],
    #[values("fix", "deny")] action: &str,
) {
    let launcher = submitting("", limits);
    let rules =
        json!({"missing-requests": action, "memory-headroom": action, "missing-limits": action});
    let settings = json!({"rules": rules, "ceilings": {"application": {"cpu": 1}}});
    let outcome = create(&launcher).with(settings).run();
    assert_eq!(outcome.object["spec"], launcher["spec"]);
    assert!(!outcome.warnings().is_empty());
    assert!(outcome.warnings().iter().all(|it| it.contains("if it runs in client mode")));
}

#[test]
fn naming_the_mode_settles_it() {
    let client = "--deploy-mode client";
    assert_eq!(create(&submitting(client, NONE)).run().requests(), ["1", "6758Mi"]);
    let tight = create(&submitting(client, ["1", "512Mi"])).run();
    assert!(tight.denial().starts_with("[memory-over-limit]"));
    create(&submitting("--deploy-mode cluster", ["1", "512Mi"])).run().assert_untouched();
}

/// Kubeflow's webhook gives its executors this limit, after Spark has built them for a 1g heap.
fn bursting(memory_limit: &str) -> Value {
    kubeflow(json!({
        "sparkConf": {"spark.executorEnv.SPARK_EXECUTOR_MEMORY": "6g"},
        "executor": {"memory": "1g", "memoryLimit": memory_limit},
    }))
}

#[test]
fn a_heap_is_held_against_the_limit_that_kubeflow_will_set() {
    assert!(create(&bursting("8g")).run().response.accepted);
    assert!(create(&bursting("4g")).run().denial().starts_with("[memory-over-limit]"));
}

#[test]
fn an_executor_is_denied_only_once_its_application_shows_no_larger_limit() {
    let pod = executor("1", "6g", ["1", "1408Mi"], ["", "1408Mi"])
        .labelled("sparkoperator.k8s.io/app-name", "app");
    create(&pod).among(&[bursting("8g")]).run().assert_untouched();
    assert!(create(&pod).withholding("get").run().rules().contains(&"memory-over-limit"));
    assert!(
        create(&pod).among(&[bursting("4g")]).run().denial().starts_with("[memory-over-limit]")
    );
}
