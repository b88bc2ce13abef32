//! `spark-sizing check` gives no verdict on what Kubernetes would refuse for its type.

use crate::support::*;

fn sized() -> Value {
    worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE)
}

fn resource(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": kind, "metadata": {"name": "a"}, "spec": spec})
}

#[rstest]
#[case::variable(sized().with_container(json!({"env": [{"name": "PIN", "value": 271828}]})), "spec.containers[0].env[0].value is a number, and Kubernetes needs a string; put it in quotes")]
#[case::argument(sized().with_container(json!({"args": ["--pin", 271828]})), "spec.containers[0].args[1] is a number")]
#[case::label(sized().merged(json!({"metadata": {"labels": {"spot": true}}})), "metadata.labels.spot is a boolean")]
#[case::template(stateful_set(&sized().merged(json!({"metadata": {"annotations": {"pin": 271828}}}))), "spec.template.metadata.annotations.pin is a number")]
#[case::replicas(stateful_set(&sized()).merged(json!({"spec": {"replicas": "2"}})), "spec.replicas is a string, and Kubernetes needs a whole number")]
#[case::conf(resource("SparkApplication", json!({"sparkConf": {"spark.executor.cores": 2}})), "spec.sparkConf.spark.executor.cores is a number")]
#[case::cores(resource("SparkApplication", json!({"driver": {"cores": 0.5}})), "spec.driver.cores is a number")]
fn a_wrong_type_is_an_error_and_is_written_unchanged(#[case] object: Value, #[case] cause: &str) {
    let run = check("--fix -", &[("stdin", object.to_string())]);
    assert!(run.status == 2 && run.stderr.contains(cause), "{}", run.stderr);
    assert!(!run.stderr.contains("271828") && !run.stderr.contains("FIXED"), "{}", run.stderr);
    assert_eq!(serde_saphyr::from_str::<Value>(&run.stdout).unwrap(), object);
}

#[rstest]
#[case::operators_restart_policy(resource("SparkApplication", json!({"restartPolicy": {"type": "Never"}})))]
#[case::old_fractional_cores(
    resource("SparkApplication", json!({"sparkVersion": "2.4.5", "driver": {"cores": 0.2}}))
        .merged(json!({"apiVersion": "sparkoperator.k8s.io/v1beta1"}))
)]
#[case::image_volume(sized().with_pod(json!({"spec": {"volumes": [{"name": "jars", "image": {"reference": "acme/jars"}}]}})))]
fn a_name_with_another_type_elsewhere_is_no_error(#[case] object: Value) {
    let run = check("-", &[("stdin", object.to_string())]);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
}

#[rstest]
#[case::read_by_spark("sizes", 2)]
#[case::anothers("other", 0)]
fn a_config_map_counts_only_if_spark_reads_it(#[case] name: &str, #[case] status: i32) {
    let pod = worker(&[], NONE, NONE)
        .with_container(json!({"envFrom": [{"configMapRef": {"name": "sizes"}}]}));
    let metadata = json!({"name": name, "namespace": pod["metadata"]["namespace"]});
    let map =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {CORES: 2}});
    let run = check("-", &[("stdin", yaml(&[pod, map]))]);
    assert_eq!(run.status, status, "{}", run.stderr);
}

#[rstest]
fn a_misspelled_operator_kind_is_an_error(
    #[values("ScheduledSparkapplication", "Sparkconnect")] kind: &str,
) {
    let run = check("-", &[("stdin", resource(kind, json!({})).to_string())]);
    assert!(run.status == 2 && run.stderr.contains("has no kind"), "{}", run.stderr);
}
