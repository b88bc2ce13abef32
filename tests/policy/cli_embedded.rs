//! `check` finds Spark in kinds that the policy is never sent, or says that it could not judge it.

use crate::support::*;

fn driver(heap: &str) -> Value {
    let command = ["spark-submit", "--deploy-mode", "client", "--driver-memory", heap, "a.py"];
    json!({"name": "main", "image": "spark", "command": command})
        .merged(resources(NONE, ["1", "2Gi"]))
}

fn of_kind(api_version: &str, kind: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "nightly"}, "spec": spec})
}

fn workflow(template: Value) -> Value {
    let parameters = |name, value| json!({"parameters": [{"name": name, "value": value}]});
    let step = json!({"name": "a", "template": "etl", "arguments": parameters("heap", "{{workflow.parameters.size}}")});
    let templates =
        [json!({"name": "all", "steps": [[step]]}), template.merged(json!({"name": "etl"}))];
    of_kind(
        "argoproj.io/v1alpha1",
        "Workflow",
        json!({"arguments": parameters("size", "6g"), "templates": templates}),
    )
}

fn report_on(object: &Value) -> Value {
    check("--output json -", &[("stdin", object.to_string())]).json()
}

fn task() -> Value {
    json!({"name": "etl", "template": {"spec": {"containers": [driver("6g")]}}})
}

#[rstest]
#[case::volcano(of_kind("batch.volcano.sh/v1alpha1", "Job", json!({"tasks": [task()]})), "Pod of Job")]
#[case::any_holder(of_kind("example.com/v1", "Set", json!({"jobs": [task()]})), "Pod of Set")]
#[case::argo(workflow(json!({"container": driver("6g")})), "Pod of Workflow")]
#[case::a_parameter(workflow(json!({"container": driver("{{ inputs.parameters.heap }}")})), "Pod of Workflow")]
#[case::a_set(workflow(json!({"containerSet": {"containers": [driver("6g")]}})), "Pod of Workflow")]
#[case::a_script(
    workflow(json!({"script": driver("").merged(json!({"command": ["bash"], "source": "spark-shell --driver-memory 6g"}))})),
    "Pod of Workflow"
)]
#[case::a_schedule(
    of_kind("argoproj.io/v1alpha1", "CronWorkflow", json!({"workflowSpec": workflow(json!({"container": driver("6g")}))["spec"]})),
    "Pod of CronWorkflow"
)]
fn a_template_is_judged_as_its_pod(#[case] holder: Value, #[case] kind: &str) {
    let report = report_on(&holder);
    let object = &report["objects"][0];
    assert_eq!([&object["kind"], &object["name"]], [kind, "nightly/etl"]);
    assert_eq!(rules_of(&object["findings"])[0], "memory-over-limit");
    assert_eq!(report["notSpark"], 0);
}

#[rstest]
#[case::a_manifest(workflow(json!({"resource": {"manifest": yaml(&[kubeflow(json!({"executor": {"memory": "256m"}}))])}})))]
#[case::a_launcher(scripted("spark-submit --master k8s://h --deploy-mode cluster --executor-memory 256m a.jar").merged(json!({"metadata": {"labels": null}})))]
fn what_it_submits_is_judged_as_an_application(#[case] holder: Value) {
    assert_eq!(rules_of(&report_on(&holder)["objects"][0]["findings"]), ["heap-too-small"]);
}

#[test]
fn a_holder_is_never_patched() {
    let holder = workflow(json!({"container": driver("1g").merged(json!({"resources": null}))}));
    let run = check("--fix -", &[("stdin", holder.to_string())]);
    assert!(run.stderr.starts_with("FIXED Pod of Workflow"), "{}", run.stderr);
    assert_eq!(serde_saphyr::from_str::<Value>(&run.stdout).unwrap(), holder);
}

#[rstest]
#[case::stackable(of_kind("spark.stackable.tech/v1alpha1", "SparkApplication", json!({})), "reads no SparkApplication of spark.stackable.tech")]
#[case::a_fork(of_kind("sparkoperator.example.com/v1beta2", "ScheduledSparkApplication", json!({})), "reads no")]
#[case::by_a_field(of_kind("cloud.example.com/v1", "JobRun", json!({"driver": {"sparkSubmitParameters": "-v"}})), "reads no JobRun")]
#[case::a_parameter(workflow(json!({"container": driver("{{item}}")})), "a parameter")]
#[case::a_patch(workflow(json!({"container": driver("6g"), "podSpecPatch": "containers: [{name: main, resources: {}}]"})), "podSpecPatch")]
#[case::a_line(batch_job(&pod(json!({"command": ["sh", "-c", "spark-submit $OPTIONS a.jar"]}))), "give the line to `plan`")]
fn what_is_not_judged_is_said_to_be_sparks(#[case] object: Value, #[case] cause: &str) {
    let report = report_on(&object);
    assert_eq!((&report["objects"], &report["notSpark"]), (&json!([]), &json!(0)));
    for format in ["text", "json", "junit", "sarif"] {
        let run = check(&format!("--output {format} -"), &[("stdin", object.to_string())]);
        assert!(run.status == 0 && run.stdout.contains(cause), "{}", run.stdout);
    }
}

#[rstest]
#[case(of_kind("v1", "Service", json!({"selector": {"spark-role": "driver"}})))]
#[case(of_kind("helm.example.com/v2", "HelmRelease", json!({"values": {"sparkJobNamespace": "etl"}})))]
#[case(workflow(json!({"container": {"image": "spark-docs", "command": ["echo"]}})))]
fn a_mention_of_spark_is_not_enough(#[case] object: Value) {
    let report = report_on(&object);
    assert_eq!((&report["notJudged"], &report["notSpark"]), (&json!([]), &json!(1)));
}
