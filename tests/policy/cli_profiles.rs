//! The command chooses profiles as the module does, and never guesses a namespace's labels.

use crate::support::*;

const SETTINGS: &str = "
lookups: true
ceilings: {pod: {cpu: 2}}
profiles:
  - {name: named, namespaces: [etl], settings: {headroom: {factor: 0.5}, ceilings: null}}
  - {name: large, namespaceLabels: {size: large}, settings: {ceilings: {pod: {cpu: 8}}}}
  - {name: itself, namespaceLabels: {kubernetes.io/metadata.name: lab}}
";
const NO_LABELS: &str = "error: standard input: the profile for namespace \"ml\" depends on its labels; \
    add its Namespace to the input, or pass --namespace-labels\n";

fn four_cores() -> Value {
    worker(&[(CORES, "4"), (POOL, "8g")], NONE, NONE)
}

fn run(flags: &str, input: &str) -> Run {
    check(format!("--policy p.yaml - {flags}").trim(), &[("p.yaml", SETTINGS), ("stdin", input)])
}

#[rstest]
#[case::by_name("", vec![four_cores().in_namespace("etl")], json!("named"), "fixed")]
#[case::assumed("--namespace etl", vec![four_cores()], json!("named"), "fixed")]
#[case::the_objects_own_wins("--namespace ml", vec![four_cores().in_namespace("etl")], json!("named"), "fixed")]
#[case::a_jobs_pod("--namespace etl", vec![holding("Job", &four_cores()).merged(json!({"apiVersion": "batch/v1"}))], json!("named"), "fixed")]
#[case::from_the_input("--namespace ml", vec![four_cores(), namespace("ml", json!({"size": "large"}))], json!("large"), "fixed")]
#[case::from_the_flag("--namespace-labels a=,size=large", vec![four_cores()], json!("large"), "fixed")]
#[case::the_input_wins("--namespace-labels size=large", vec![four_cores(), namespace("default", json!(null))], json!(null), "denied")]
#[case::no_labels("--namespace-labels=", vec![four_cores()], json!(null), "denied")]
#[case::the_api_servers_label("--namespace lab --namespace-labels=", vec![four_cores()], json!("itself"), "denied")]
fn the_report_says_which_profile_applied(
    #[case] flags: &str,
    #[case] input: Vec<Value>,
    #[case] profile: Value,
    #[case] verdict: &str,
) {
    let run = run(&format!("--output json {flags}"), &yaml(&input));
    let object = &run.json()["objects"][0];
    assert_eq!((object.get("profile"), &object["verdict"]), (Some(&profile), &json!(verdict)));
    assert_eq!(run.status, i32::from(verdict == "denied"));
}

#[test]
fn a_denial_is_the_modules() {
    let objects = [
        four_cores().in_namespace("lab"),
        namespace("lab", json!({"kubernetes.io/metadata.name": "lab"})),
    ];
    let module =
        create(&objects[0]).with(serde_saphyr::from_str(SETTINGS).unwrap()).among(&objects).run();
    let report = run("", &yaml(&objects)).stdout;
    let start = format!(
        "DENIED Pod lab/p under profile itself (standard input)\n  deny {}\n",
        module.denial()
    );
    assert!(report.starts_with(&start), "{report}");
}

#[test]
fn the_sum_is_the_profiles() {
    let report = run("--namespace etl", &yaml(&[four_cores()])).stdout;
    assert!(report.contains("512Mi  max(0.5 x heap, 384Mi)"), "{report}");
}

#[test]
fn missing_labels_are_one_error_and_the_rest_is_checked() {
    let unknown = four_cores().in_namespace("ml");
    let input = [
        unknown.clone(),
        stateful_set(&four_cores()).in_namespace("ml"),
        four_cores().in_namespace("etl"),
    ];
    let checked = run("--output json", &yaml(&input));
    assert_eq!((checked.status, checked.stderr.as_str()), (2, NO_LABELS));
    let report = checked.json();
    assert_eq!((report["objects"].as_array().unwrap().len(), &report["notSpark"]), (1, &json!(0)));

    let fixed = run("--fix", &yaml(std::slice::from_ref(&unknown)));
    assert_eq!(
        (fixed.status, serde_saphyr::from_str::<Value>(&fixed.stdout).unwrap()),
        (2, unknown)
    );
}

#[test]
fn what_is_not_sparks_needs_no_labels() {
    let run = run("", &yaml(&[pod(json!({})).in_namespace("ml")]));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn a_label_that_kubernetes_would_refuse_is_an_error() {
    let run = run("", &yaml(&[four_cores(), namespace("default", json!({"size": 3}))]));
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("Namespace default: metadata.labels"), "{}", run.stderr);
}

#[test]
fn the_assumed_namespace_is_not_written() {
    let fixed: Value =
        serde_saphyr::from_str(&run("--fix --namespace etl", &yaml(&[four_cores()])).stdout)
            .unwrap();
    assert_eq!(container(&fixed)["resources"]["requests"]["cpu"], "4");
    assert_eq!(fixed["metadata"].get("namespace"), None);
}

#[rstest]
#[case("--namespace etl", "", 0, "")]
#[case("--namespace ml", "spark.kubernetes.namespace etl ", 0, "")]
#[case("--namespace etl", "spark.kubernetes.namespace=ml", 2, NO_LABELS)]
#[case("--namespace-labels size=small", "", 1, "")]
fn a_conf_is_in_the_namespace_that_it_names_or_is_given(
    #[case] flags: &str,
    #[case] line: &str,
    #[case] status: i32,
    #[case] error: &str,
) {
    let run = run(flags, &format!("spark.executor.cores 4\n{line}\n"));
    assert_eq!((run.status, run.stderr.as_str()), (status, error));
}

#[rstest]
#[case("--namespace ML", "lower-case letters")]
#[case("--namespace-labels size", "KEY=VALUE")]
#[case("--namespace-labels size!=large", "KEY=VALUE")]
fn a_wrong_flag_is_refused(#[case] flags: &str, #[case] advice: &str) {
    let run = run(flags, "");
    assert!(run.status == 2 && run.stderr.contains(advice), "{}", run.stderr);
}

#[rstest]
#[case("", "configmaps", true)]
#[case("sparkoperator.k8s.io", "sparkapplications", true)]
#[case("sparkoperator.k8s.io", "scheduledsparkapplications", true)]
#[case("sparkoperator.k8s.io", "sparkconnects", true)]
#[case("spark.apache.org", "sparkapplications", true)]
#[case("spark.apache.org", "*", true)]
#[case("spark.apache.org", "sparkclusters", false)]
fn repairs_need_a_policy_that_may_patch(
    #[case] group: &str,
    #[case] resource: &str,
    #[case] is_repaired: bool,
) {
    let in_profile =
        json!({"profiles": [{"name": "a", "namespaces": ["a"], "settings": {"repairConf": true}}]});
    for (mutating, settings, repairs) in [
        (false, json!({"repairConf": true}), true),
        (false, in_profile.clone(), true),
        (false, in_profile.merged(json!({"mutate": false})), false),
        (false, json!({}), false),
        (true, in_profile, false),
    ] {
        let rules = json!([{"apiGroups": [group], "resources": [resource]}]);
        let spec = json!({"mutating": mutating, "rules": rules, "settings": settings});
        let policy =
            json!({"kind": "ClusterAdmissionPolicy", "metadata": {"name": "a"}, "spec": spec});
        let run = check("--policy p.yaml -", &[("p.yaml", policy.to_string())]);
        let is_refused =
            run.stderr.contains("spec.mutating of \"a\": Kubewarden would deny every repair");
        let expected = repairs && is_repaired;
        assert_eq!((run.status, is_refused), (if expected { 2 } else { 0 }, expected), "{spec}");
    }
}
