//! YuniKorn's task groups, from each object that shows them.

use crate::support::*;

const GROUPS: &str = "yunikorn.apache.org/task-groups";
const JOINS: &str = "yunikorn.apache.org/task-group-name";
const RULE: &str = "task-group-mismatch";

/// For the job of `conf_of(2)`, with `executors` over that role's group.
fn groups(executors: Value) -> Value {
    let lead =
        json!({"name": "lead", "minMember": 1, "minResource": {"cpu": "1", "memory": "1408Mi"}});
    let work =
        json!({"name": "work", "minMember": 2, "minResource": {"cpu": "2", "memory": "4505Mi"}});
    json!([lead, work.merged(json!({"nodeSelector": {"disk": "ssd"}})).merged(executors)])
}

fn right() -> Value {
    groups(json!({}))
}

fn short() -> Value {
    groups(json!({"minResource": {"memory": "4Gi"}}))
}

fn conf(groups: &Value) -> String {
    let annotation =
        |role, key, value: &str| format!("spark.kubernetes.{role}.annotation.{key}={value}\n");
    conf_of(2)
        + &annotation("driver", GROUPS, &groups.to_string())
        + &annotation("driver", JOINS, "lead")
        + &annotation("executor", JOINS, "work")
}

fn defining(groups: &Value) -> Value {
    driver().annotated(GROUPS, &groups.to_string()).annotated(JOINS, "lead")
}

fn declaring(groups: &Value) -> Value {
    defining(groups).annotated("spark-sizing/conf", &conf_of(2))
}

fn typed(groups: &Value) -> Value {
    let driver = json!({"annotations": {GROUPS: groups.to_string(), JOINS: "lead"}});
    job_of(2)
        .merged(json!({"spec": {"driver": driver, "executor": {"annotations": {JOINS: "work"}}}}))
}

fn in_kubeflows_conf(groups: &Value) -> Value {
    kubeflow(json!({"sparkConf": spark_conf(&conf(groups))}))
}

fn in_apaches_conf(groups: &Value) -> Value {
    apache("SparkApplication", json!({"sparkConf": spark_conf(&conf(groups))}))
}

fn in_apaches_template(groups: &Value) -> Value {
    let template =
        |annotations| json!({"podTemplateSpec": {"metadata": {"annotations": annotations}}});
    let (driver, executor) =
        (json!({GROUPS: groups.to_string(), JOINS: "lead"}), json!({JOINS: "work"}));
    apache(
        "SparkApplication",
        json!({"sparkConf": spark_conf(&conf_of(2)), "driverSpec": template(driver), "executorSpec": template(executor)}),
    )
}

fn submitted(groups: &Value) -> Value {
    driver_config_map(&conf(groups))
}

/// The groups, wherever the object has them.
fn groups_in(object: &Value) -> Option<Value> {
    object.as_object()?.iter().find_map(|(key, value)| match value.as_str() {
        Some(text) if key.ends_with(GROUPS) => serde_json::from_str(text).ok(),
        _ => groups_in(value),
    })
}

fn fixing() -> Value {
    json!({"repairConf": true, "rules": {RULE: "fix"}})
}

#[rstest]
fn a_short_group_is_found_in_every_object(
    #[values(declaring, typed, in_kubeflows_conf, in_apaches_conf, in_apaches_template, submitted)]
    object: fn(&Value) -> Value,
) {
    create(&object(&right())).run().assert_untouched();
    let outcome = create(&object(&short())).run();
    assert_eq!(outcome.rules(), [RULE]);
    let message = "task group \"work\" holds cpu=2, memory=4096Mi, under the cpu=2, memory=4505Mi of the executor.";
    assert!(outcome.warnings()[0].contains(message), "{outcome:?}");
    assert!(outcome.warnings()[0].ends_with("task-groups.work.minResource.memory=4505Mi."));
}

#[rstest]
fn it_is_corrected_where_yunikorn_has_not_read_it(
    #[values(declaring, typed, in_kubeflows_conf, in_apaches_conf, in_apaches_template)]
    object: fn(&Value) -> Value,
    #[values(short(), groups(json!({"minMember": 5})), groups(json!({"minMember": 0})), groups(json!({"minResource": null})))]
    wrong: Value,
) {
    let manifest = object(&wrong);
    let stored = create(&manifest).with(fixing()).run().object;
    assert_eq!(groups_in(&stored), Some(right()));
    create(&stored).with(fixing()).run().assert_untouched();
    if manifest["kind"] != "Pod" {
        assert_eq!(update(&stored, &manifest).with(fixing()).run().object["spec"], stored["spec"]);
    }
}

#[rstest]
#[case(groups(json!({"minMember": 5})), "task group \"work\" waits for 5 pods, but only 2 will start. Set task-groups.work.minMember=2.")]
#[case(groups(json!({"minMember": 0})), "task group \"work\" has no minMember above 0, so YuniKorn ignores every group.")]
#[case(json!([right()[0]]), "task group \"work\" is named for the executor, but not defined.")]
#[case(groups(json!({"name": "works"})), "task group \"works\" waits for 2 pods, but none of the job's names it.")]
#[case(groups(json!({"minMember": "2"})), "YuniKorn cannot read yunikorn.apache.org/task-groups")]
#[case(right()[0].clone(), "YuniKorn cannot read yunikorn.apache.org/task-groups")]
fn each_mismatch_is_named(#[case] groups: Value, #[case] message: &str) {
    assert!(create(&typed(&groups)).rule(RULE, "deny").run().denial().contains(message));
}

#[test]
fn keys_are_read_and_kept_in_any_letter_case() {
    let work = |memory| json!({"Name": "work", "MINMEMBER": 2, "minresource": {"cpu": 2, "memory": memory}});
    let stored = create(&declaring(&json!([right()[0], work("1Gi")]))).with(fixing()).run().object;
    assert_eq!(groups_in(&stored), Some(json!([right()[0], work("4505Mi")])));
}

#[test]
fn a_maximum_that_is_to_be_reserved_is_the_groups_size() {
    let dynamic = typed(&right())
        .merged(json!({"spec": {"dynamicAllocation": {"enabled": true, "maxExecutors": 6}}}));
    create(&dynamic).with(fixing()).run().assert_untouched();
    let reserved = create(&dynamic.annotated(RESERVE, "true")).with(fixing()).run();
    assert_eq!(groups_in(&reserved.object), Some(groups(json!({"minMember": 6}))));
}

#[test]
fn a_driver_that_shows_nothing_of_its_executors_has_only_its_own_group_judged() {
    create(&defining(&short())).run().assert_untouched();
    let small = json!([right()[0].merged(json!({"minResource": {"memory": "1Gi"}})), short()[1]]);
    assert_eq!(groups_in(&create(&defining(&small)).with(fixing()).run().object), Some(short()));
}

#[test]
fn a_config_map_is_held_against_the_groups_that_its_driver_was_stored_with() {
    let config_map = create(&submitted(&short())).with(fixing());
    config_map.clone().among(&[defining(&right())]).run().assert_untouched();
    let late = config_map.among(&[defining(&short())]).run();
    assert!(
        late.warnings()[0]
            .ends_with("Submit the job with task-groups.work.minResource.memory=4505Mi.")
    );
    assert!(!late.is_patched());
}

#[test]
fn kubeflows_own_groups_are_corrected_in_its_drivers_pod() {
    let computed = job_of(2).merged(json!({"spec": {"batchScheduler": "yunikorn"}}));
    create(&computed).run().assert_untouched();

    let sidecar = json!({"name": "logs"}).merged(resources(["1", "100Mi"], NONE));
    let application = computed.merged(json!({"spec": {"executor": {"sidecars": [sidecar]}}}));
    assert!(
        create(&application).run().warnings()[0].ends_with("set this rule to fix, with lookups.")
    );
    let admitted = create(&application).rule(RULE, "fix").among(&[]).run();
    assert!(admitted.warnings()[0].contains("The policy will set") && !admitted.is_patched());

    let named = |groups: Value| {
        groups.to_string().replace("lead", "spark-driver").replace("work", "spark-executor")
    };
    let pod = driver()
        .labelled("sparkoperator.k8s.io/app-name", "app")
        .annotated(GROUPS, &named(right()))
        .annotated(JOINS, "spark-driver");
    let stored = create(&pod).rule(RULE, "fix").among(&[application]).run().object;
    let expected = named(groups(json!({"minResource": {"cpu": "3", "memory": "4605Mi"}})));
    assert_eq!(groups_in(&stored), serde_json::from_str(&expected).ok());
}

#[test]
fn pyspark_memory_counts() {
    let python = json!({"type": "Python", "mainApplicationFile": "local:///job.py", "sparkConf": {"spark.executor.pyspark.memory": "1500m"}, "executor": {"memoryOverhead": "409m"}, "driver": {"memoryOverhead": "384m"}});
    let outcome = create(&typed(&right()).merged(json!({"spec": python}))).run();
    assert!(outcome.warnings()[0].ends_with("minResource.memory=6005Mi."));
}

/// Kubeflow's real operator fails each of these submissions.
#[rstest]
#[case(json!({"executor": {"memoryOverhead": "2048"}}), "Write 2048m.")]
#[case(json!({"driver": {"memoryOverhead": "1Gi"}}), "Write 1024m.")]
#[case(json!({"sparkConf": {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "1234567890"}}), "Write 1234567890b.")]
fn a_size_that_kubeflow_cannot_read_for_it_is_warned_of(#[case] spec: Value, #[case] advice: &str) {
    let application = kubeflow(spec.merged(json!({"sparkVersion": "4.3.0"})));
    assert!(!create(&application).run().rules().contains(&"conf-refused"));
    let under_it = application.merged(json!({"spec": {"batchScheduler": "yunikorn"}}));
    assert!(create(&under_it).run().warning("conf-refused").ends_with(advice));
}

/// Kubeflow's real operator wrote `minMember: 1` for this application.
#[test]
fn kubeflows_group_is_raised_to_the_count_that_only_the_conf_has() {
    let conf = json!({"spark.dynamicAllocation.enabled": "true", "spark.dynamicAllocation.initialExecutors": "3", "spark.dynamicAllocation.maxExecutors": "5"});
    let application =
        job_of(1).merged(json!({"spec": {"batchScheduler": "yunikorn", "sparkConf": conf}}));
    let outcome = create(&application).rule(RULE, "fix").among(&[]).run();
    assert!(outcome.warning(RULE).contains("holds 1 pods, but 3 are to be reserved"));
    assert!(outcome.warning(RULE).contains("task-groups.spark-executor.minMember=3"));
}
