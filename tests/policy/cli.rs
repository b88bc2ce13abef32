//! `spark-sizing check`: verdicts, the summary, `--fix`, `--policy` and the exit status.

use policy_host::fixtures::{self, Capture};

use crate::support::*;

const EIGHT: &[(&str, &str)] = &[(CORES, "8"), (POOL, "8g")];

fn fixture_requests() -> Vec<Vec<Value>> {
    let examples = std::fs::read_dir(fixtures::repository("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let examples = examples.filter(|path| path.extension().unwrap() == "yaml").map(|path| {
        let objects = fixtures::example(path.file_stem().unwrap().to_str().unwrap()).unwrap();
        objects.iter().map(|object| fixtures::request(object, None)).collect()
    });
    examples.chain(CAPTURES.map(|name| Capture::load(name).unwrap().requests)).collect()
}

#[rstest]
#[case(json!({}))]
#[case(json!({"mutate": false, "rules": {"worker-unsized": "fix"}}))]
#[case(json!({"lookups": true, "rules": {"missing-limits": "fix", "memory-headroom": "fix"}, "oversubscription": {"maxCpuRatio": 2}}))]
fn verdicts_equal_the_modules_on_every_fixture(#[case] settings: Value) {
    let mut compared = 0;
    for requests in fixture_requests() {
        let reviews: Vec<_> = requests.iter().map(|request| json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})).collect();
        let run = check(
            "--policy s.json --fix --output json in.yaml",
            &[("s.json", settings.to_string()), ("in.yaml", yaml(&reviews))],
        );
        let report: Value = serde_json::from_str(&run.stderr).unwrap();
        let mut reported = report["objects"].as_array().unwrap().iter().peekable();
        let written: Vec<Value> = serde_saphyr::from_multiple(&run.stdout).unwrap();
        let cluster: Vec<_> = written.iter().rev().cloned().collect();

        assert_eq!(written.len(), requests.len());
        for (request, written) in requests.iter().zip(&written) {
            let outcome = replay(request).among(&cluster).with(settings.clone()).run();
            assert_eq!(&outcome.object, written);
            let Some(object) =
                reported.next_if(|object| object["name"] == written["metadata"]["name"])
            else {
                outcome.assert_untouched();
                continue;
            };
            let findings = object["findings"].as_array().unwrap().iter();
            let (denials, warnings): (Vec<_>, Vec<_>) =
                findings.partition(|finding| finding["action"] == "deny");
            let texts = |findings: Vec<&Value>| {
                findings
                    .iter()
                    .map(|finding| finding["message"].as_str().unwrap().to_owned())
                    .collect::<Vec<_>>()
            };
            assert_eq!(object["verdict"] == "denied", !outcome.response.accepted);
            assert_eq!(texts(denials).join(" "), outcome.response.message.unwrap_or_default());
            assert_eq!(texts(warnings), outcome.response.warnings.unwrap_or_default());
            compared += 1;
        }
    }
    assert!(compared > 50);
}

#[test]
fn the_summary_counts_each_pod_once() {
    let set = stateful_set(&worker(EIGHT, NONE, NONE));
    let small = worker(&[(CORES, "1"), (POOL, "2g")], NONE, NONE);
    let deployment = holding("Deployment", &small).merged(json!({"spec": {"replicas": 3}}));
    let named = |object: &Value, name: &str| object.merged(json!({"metadata": {"name": name}}));
    let objects = [
        set.clone(),
        set.clone(),
        replica(&set),
        deployment,
        named(&replica(&named(&holding("ReplicaSet", &small), "s-5d9c")), "s-5d9c-x"),
        small.clone(),
        named(&small, "done").merged(json!({"status": {"phase": "Succeeded"}})),
        named(&worker(&[], NONE, NONE), "unsized"),
        worker(EIGHT, NONE, ["", "1Gi"]).merged(json!({"metadata": {"namespace": "other"}})),
        named(&pod(json!({})), "web"),
    ];
    let run = check("--output json in.yaml", &[("in.yaml", yaml(&objects))]);
    assert_eq!((run.status, &run.json()["notSpark"]), (1, &json!(1)));
    let requests_only = json!({"addedLimits": null, "withheld": null, "withRoom": null});
    let namespaces = run.json()["namespaces"].as_array().unwrap().clone();
    assert_eq!(
        namespaces.iter().map(|it| it.merged(requests_only.clone())).collect::<Value>(),
        json!([
            // 2 x (8, 12672Mi) + (3 + 1) x (1, 3840Mi)
            {"namespace": "default", "passed": 0, "fixed": 7, "warned": 1, "denied": 0, "addedCpu": "20", "addedMemory": "40704Mi",
             "addedMillicores": 20_000, "addedBytes": 40704_u64 << 20},
            {"namespace": "other", "passed": 0, "fixed": 0, "warned": 0, "denied": 1, "addedCpu": "0", "addedMemory": "0Mi",
             "addedMillicores": 0, "addedBytes": 0},
        ])
    );
}

#[test]
fn a_job_gets_the_verdict_of_its_pods_and_is_not_patched() {
    let job = |pod: &Value| {
        holding("Job", pod).merged(json!({"apiVersion": "batch/v1", "spec": {"parallelism": 3}}))
    };
    let too_small = worker(EIGHT, NONE, ["", "1Gi"]);
    let objects = [
        job(&worker(EIGHT, NONE, NONE)),
        holding("ReplicationController", &worker(&[(POOL, "8 gigs")], NONE, NONE))
            .merged(json!({"apiVersion": "v1"})),
        job(&too_small).merged(json!({"metadata": {"name": "stored", "uid": "1"}})),
    ];
    let run = check("--fix --output json in.yaml", &[("in.yaml", yaml(&objects))]);
    let report: Value = serde_json::from_str(&run.stderr).unwrap();
    let verdicts = report["objects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|object| json!([object["kind"], object["verdict"]]));
    assert_eq!(
        verdicts.collect::<Value>(),
        json!([["Pod of Job", "fixed"], ["Pod of ReplicationController", "denied"]])
    );
    assert_eq!((run.status, &report["namespaces"][0]["addedCpu"]), (1, &json!("24")));
    assert_eq!(serde_saphyr::from_multiple::<Value>(&run.stdout).unwrap(), objects);
}

#[test]
fn a_conf_gets_the_min_resources_of_its_group() {
    for (arguments, name) in
        [("spark-defaults.conf", "spark-defaults.conf"), ("-", "stdin"), (".", "a/b.conf")]
    {
        let object =
            &check(&format!("--output json {arguments}"), &[(name, DYNAMIC)]).json()["objects"][0];
        assert_eq!(object["minResources"], json!({"cpu": "3", "memory": "6937Mi"}));
        assert_eq!(object["minResourcesAtMaximum"], json!({"cpu": "13", "memory": "29462Mi"}));
    }
}

#[test]
fn the_input_answers_lookups_unless_the_policy_turns_them_off() {
    let files = [
        ("in.yaml", yaml(&fixtures::example("worker-config-map").unwrap())),
        ("off.yaml", "lookups: false".to_owned()),
    ];
    let rule =
        |arguments| check(arguments, &files).json()["objects"][0]["findings"][0]["rule"].clone();
    assert_eq!(rule("--output json in.yaml"), "missing-requests");
    assert_eq!(rule("--output json --policy off.yaml in.yaml"), "size-hidden");
}

#[test]
fn characters_of_every_width_survive_wherever_a_long_file_has_them() {
    let note = "aé€😀 ".repeat(20_000) + "end";
    let input = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: notes\ndata:\n  note: {note}\n"
    );
    let fixed = check("--fix in.yaml", &[("in.yaml", input)]).stdout;
    assert_eq!(serde_saphyr::from_str::<Value>(&fixed).unwrap()["data"]["note"], note);
}

#[test]
fn fixing_twice_equals_fixing_once_and_loses_no_text() {
    let tricky = [
        "yes",
        "on",
        "n",
        "0644",
        "1e3",
        "1_000",
        "0x1F",
        "null",
        "~",
        "",
        " a ",
        "a: b",
        "#",
        "a\n\n b\n",
        "2026-01-01",
        "=",
        "\u{1b}",
    ];
    let data: Value = tricky
        .iter()
        .enumerate()
        .flat_map(|(index, text)| [(format!("k{index}"), *text), (text.to_string(), "key")])
        .collect();
    let objects = [stateful_set(&worker(EIGHT, NONE, NONE)), config_map(data)];
    let once = check("--fix in.json", &[("in.json", json!(objects).to_string())]);
    let written: Vec<Value> = serde_saphyr::from_multiple(&once.stdout).unwrap();
    assert_eq!(written, [create(&objects[0]).run().object, objects[1].clone()]);
    assert!(once.stderr.starts_with("FIXED StatefulSet default/s (in.json)\n"));

    let twice = check("--fix -", &[("stdin", &once.stdout)]);
    assert!(twice.stdout == once.stdout && twice.stderr.starts_with("PASSED"));
}

#[test]
fn each_shipped_policy_is_a_valid_policy_file() {
    for file in [
        "policy.yaml",
        "deploy/volcano.yaml",
        "deploy/apache-operator.yaml",
        "deploy/validate-only/built-in.yaml",
    ] {
        let run = run_in(
            &fixtures::repository(""),
            &["check", "--policy", file, "examples/worker-unsized.yaml"],
        );
        assert!(
            run.status == 0 && run.stdout.contains(&format!("Settings: {file}.")),
            "{}",
            run.stderr
        );
    }
}

#[rstest]
#[case::bare(
    "headroom: {factr: 1}",
    "headroom.factr: unknown field `factr`, expected one of `factor`, `nonJvmFactor`, `minimum`"
)]
#[case::second_resource(
    "kind: ClusterAdmissionPolicy\n---\nkind: AdmissionPolicy\nmetadata: {name: b}\nspec: {settings: {mutate: 2}}",
    "spec.settings of \"b\": mutate: invalid type: integer `2`, expected a boolean"
)]
#[case::misspelled_section(
    "kind: AdmissionPolicy\nmetadata: {name: a}\nspec: {setting: {}}",
    "spec.setting of \"a\": unknown key; write settings"
)]
#[case::not_allowed_to_patch(
    "kind: AdmissionPolicy\nmetadata: {name: a}\nspec: {mutating: false, rules: [{apiGroups: [''], resources: [pods]}]}",
    "spec.mutating of \"a\": Kubewarden would deny every fix; set it to true, or settings.mutate to false"
)]
#[case::not_allowed_to_patch_deployments(
    "kind: AdmissionPolicy\nmetadata: {name: a}\nspec: {mutating: false, rules: [{apiGroups: [apps], resources: [deployments]}]}",
    "spec.mutating of \"a\": Kubewarden would deny every fix; set it to true, or settings.mutate to false"
)]
#[case::not_allowed_to_patch_daemonsets(
    "kind: AdmissionPolicy\nmetadata: {name: a}\nspec: {mutating: false, rules: [{apiGroups: [apps], resources: [daemonsets]}]}",
    "spec.mutating of \"a\": Kubewarden would deny every fix; set it to true, or settings.mutate to false"
)]
#[case::a_manifest("kind: Pod", "holds neither an admission policy nor one map of settings")]
fn settings_are_validated_first(#[case] policy: &str, #[case] cause: &str) {
    let run = check("--policy p.yaml missing.yaml", &[("p.yaml", policy)]);
    assert_eq!(
        (run.status, run.stdout.as_str(), run.stderr),
        (2, "", format!("error: p.yaml: {cause}\n"))
    );
}
