//! With `--policy`, an object is judged by the policies that the API server would send it to.

use crate::support::*;

fn policy(name: &str, spec: Value) -> Value {
    let rules = json!([{"apiGroups": [""], "resources": ["pods"]}]);
    let spec = json!({"mutating": true, "rules": rules}).merged(spec);
    json!({"kind": "ClusterAdmissionPolicy", "metadata": {"name": name}, "spec": spec})
}

fn with_ceiling(cpu: u64) -> Value {
    json!({"settings": {"ceilings": {"pod": {"cpu": cpu}}}})
}

fn four_cores() -> Value {
    executor("4", "1g", ["4", "1408Mi"], ["", "1408Mi"])
}

fn run(flags: &str, policies: &[Value], objects: &[Value]) -> Run {
    let files = [("p.yaml", yaml(policies)), ("in.yaml", yaml(objects))];
    check(&format!("{flags}--policy p.yaml --output json in.yaml"), &files)
}

fn verdicts(run: &Run) -> Value {
    let report = run.json();
    report["objects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["namespace"], it["verdict"]]))
        .collect()
}

#[test]
fn each_namespace_gets_its_own_policy() {
    let of_tier = |tier| json!({"namespaceSelector": {"matchLabels": {"tier": tier}}});
    let policies = [
        policy("small", with_ceiling(2).merged(of_tier("small"))),
        policy("large", with_ceiling(8).merged(of_tier("large"))),
    ];
    let tiers = ["small", "large", "none"];
    let pods = tiers.map(|tier| four_cores().in_namespace(tier));
    let namespaces = tiers.map(|tier| namespace(tier, json!({"tier": tier})));
    let whole = run("", &policies, &[pods.clone(), namespaces].concat());
    assert_eq!(verdicts(&whole), json!([["small", "denied"], ["large", "passed"]]));
    assert_eq!(whole.json()["notSelected"], 1);

    let unlabelled = run("", &policies, &pods);
    assert!(unlabelled.status == 2 && unlabelled.stderr.contains("depends on its labels"));
    assert_eq!(run("--namespace-labels tier=large ", &policies, &pods).status, 0);
}

#[rstest]
#[case("In", json!(["a"]), [true, false, false])]
#[case("NotIn", json!(["a"]), [false, true, true])]
#[case("Exists", json!(null), [true, true, false])]
#[case("DoesNotExist", json!(null), [false, false, true])]
fn an_object_selector_reads_the_objects_own_labels(
    #[case] operator: &str,
    #[case] values: Value,
    #[case] selected: [bool; 3],
) {
    let expression = json!({"key": "team", "operator": operator, "values": values});
    let spec =
        with_ceiling(2).merged(json!({"objectSelector": {"matchExpressions": [expression]}}));
    let pods =
        [four_cores().labelled("team", "a"), four_cores().labelled("team", "b"), four_cores()];
    assert_eq!(pods.map(|pod| run("", &[policy("p", spec.clone())], &[pod]).status == 1), selected);
}

#[test]
fn a_namespaces_name_needs_no_labels() {
    let shipped =
        std::fs::read_to_string(policy_host::fixtures::repository("policy.yaml")).unwrap();
    let pods = ["kube-system", "etl"].map(|name| worker(&[], NONE, NONE).in_namespace(name));
    let run = run("", &serde_saphyr::from_multiple(&shipped).unwrap(), &pods);
    assert_eq!((run.status, verdicts(&run)), (0, json!([["etl", "warned"]])));
}

#[test]
fn an_admission_policy_sees_only_its_namespace() {
    let own =
        policy("p", with_ceiling(2)).merged(json!({"kind": "AdmissionPolicy"})).in_namespace("a");
    let pods = ["a", "b"].map(|name| four_cores().in_namespace(name));
    assert_eq!(verdicts(&run("", &[own], &pods)), json!([["a", "denied"]]));
}

#[test]
fn a_twin_judges_what_the_mutating_policy_leaves() {
    let twin = policy("twin", json!({"mutating": false, "settings": {"mutate": false}}));
    let pod = [worker(&[(CORES, "1"), (POOL, "1g")], NONE, NONE)];
    let both = [twin.clone(), policy("p", json!({}))];
    assert_eq!(verdicts(&run("", &both, &pod)), json!([["default", "fixed"]]));
    assert_eq!(verdicts(&run("", &[twin], &pod)), json!([["default", "denied"]]));
}

#[test]
fn a_wrong_selector_is_refused() {
    let run = run("", &[policy("p", json!({"objectSelector": {"team": "a"}}))], &[four_cores()]);
    assert!(
        run.status == 2 && run.stderr.contains("spec.objectSelector of \"p\": "),
        "{}",
        run.stderr
    );
}

#[test]
fn the_report_says_that_kubewarden_drops_a_namespaces_match_labels() {
    let by_labels = json!({"namespaceSelector": {"matchLabels": {"tier": "batch"}}});
    let kept = by_labels.merged(json!({"allowInsideAdmissionControllerNamespace": true}));
    for (spec, is_said) in [(by_labels, true), (kept, false), (json!({}), false)] {
        let report = run("--namespace-labels= ", &[policy("a", spec)], &[four_cores()]).json();
        assert_eq!(report["settings"].as_str().unwrap().contains("Kubewarden drops"), is_said);
    }
}

#[rstest]
#[case("spark.kubernetes.executor.label.team=a", 1)]
#[case("spark.kubernetes.executor.label.team=b", 0)]
#[case::unlabelled("spark.app.name=etl", 0)]
#[case::a_template_may_label_it("spark.kubernetes.executor.podTemplateFile=s3://a/b", 1)]
fn a_conf_is_selected_by_the_labels_of_its_pods(#[case] setting: &str, #[case] status: i32) {
    let selector = json!({"objectSelector": {"matchLabels": {"team": "a"}}});
    let policies = yaml(&[policy("teams", with_ceiling(2).merged(selector))]);
    let conf = format!("spark.executor.cores=4\n{setting}\n");
    let files = [("p.yaml", policies.as_str()), ("job.conf", &conf)];
    assert_eq!(check("--policy p.yaml job.conf", &files).status, status);
    assert_eq!(plan("--policy p.yaml -- --properties-file job.conf a.jar", &files).status, status);
}
