//! What `plan --emit` writes is ready to use, and needs no fix.

use crate::support::*;

const LINE: &str = "-- --properties-file job.conf --conf spark.hadoop.secret=hunter2 --name Etl";

/// The options that the report says to add to the line.
fn additions(run: &Run) -> String {
    let lines = run.stderr.lines().filter_map(|line| line.strip_prefix("Add to the line: "));
    lines.collect::<Vec<_>>().join(" ")
}

fn group_in(run: &Run) -> Value {
    assert_eq!(run.status, 0, "{}", run.stderr);
    serde_saphyr::from_str(&run.stdout).unwrap()
}

#[rstest]
#[case("", "a.jar", ["3", "6937Mi"])]
#[case("--reserve-max", "a.jar", ["13", "29462Mi"])]
#[case("--reserve-max --queue batch", "a.py", ["13", "37271Mi"])]
fn a_volcano_template_needs_no_fix(
    #[case] flags: &str,
    #[case] file: &str,
    #[case] held: [&str; 2],
) {
    let run = plan(&format!("--emit volcano {flags} {LINE} {file}"), &[("job.conf", DYNAMIC)]);
    let group = group_in(&run);
    assert_eq!(group["spec"]["minResources"], json!({"cpu": held[0], "memory": held[1]}));
    assert_eq!(group["spec"]["queue"] == "batch", flags.contains("--queue"));
    assert!(!run.stdout.contains("hunter2"));
    let made = group.merged(json!({"metadata": {"name": "etl"}}));
    assert_eq!(create(&made).run().object, made);

    let files = [("job.conf", DYNAMIC), ("FILE", &run.stdout)];
    let used = plan(&format!("--fail-on fix {LINE} {} {file}", additions(&run)), &files);
    assert_eq!(used.status, 0, "{}", used.stdout);
    let again = plan(&format!("--emit volcano {LINE} {} {file}", additions(&run)), &files);
    assert_eq!((&again.stdout, additions(&again)), (&run.stdout, String::new()));
}

#[test]
fn a_template_holds_a_pod_templates_sidecars() {
    let template = "spec: {containers: [{name: spark}, {name: logs, resources: {requests: {cpu: 1, memory: 100Mi}}}]}";
    let line = "--emit volcano -- --conf spark.kubernetes.executor.podTemplateFile=pod.yaml a.jar";
    let group = group_in(&plan(line, &[("pod.yaml", template)]));
    assert_eq!(group["spec"]["minResources"], json!({"cpu": "5", "memory": "4424Mi"}));
    let made = group.merged(json!({"metadata": {"name": "etl"}}));
    assert_eq!(create(&made).run().object, made);
}

#[test]
fn a_coscheduling_group_is_named_and_joined() {
    let run =
        plan(&format!("--emit coscheduling --namespace ml {LINE} a.jar"), &[("job.conf", DYNAMIC)]);
    let group = group_in(&run);
    assert_eq!([&group["metadata"]["name"], &group["metadata"]["namespace"]], ["etl", "ml"]);
    assert_eq!(
        group["spec"],
        json!({"minMember": 1, "minResources": {"cpu": "3", "memory": "6937Mi"}})
    );
    assert_eq!(create(&group).run().object, group);
    for role in ["driver", "executor"] {
        let label = format!("spark.kubernetes.{role}.label.scheduling.x-k8s.io/pod-group=etl");
        assert!(additions(&run).contains(&label));
    }
}

#[rstest]
#[case("", 1)]
#[case("--reserve-max", 6)]
fn task_groups_match_their_pods(#[case] flags: &str, #[case] executors: u64) {
    let line = format!("{LINE} --conf spark.kubernetes.executor.node.selector.pool=spot");
    let files = [("job.conf", DYNAMIC)];
    let run = plan(&format!("--emit yunikorn {flags} {line} a.jar"), &files);
    assert_eq!(
        run.json(),
        json!([
            {"name": "spark-driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "2432Mi"}},
            {"name": "spark-executor", "minMember": executors, "minResource": {"cpu": "2", "memory": "4505Mi"},
             "nodeSelector": {"pool": "spot"}},
        ])
    );
    let annotation = "spark.kubernetes.driver.annotation.yunikorn.apache.org/task-groups";
    let used = |groups: &str| {
        let line = format!(
            "--output json {line} {} --conf '{annotation}={groups}' a.jar",
            additions(&run)
        );
        rules_of(&plan(&line, &files).json()["findings"]).contains(&"task-group-mismatch")
    };
    assert!(!used(run.stdout.trim()));
    assert!(used(&run.stdout.trim().replace("4505Mi", "4096Mi")));
}

#[test]
fn task_groups_hold_no_room_for_a_repair_that_they_rule_out() {
    let settings = "{repairConf: true, headroom: {factor: 0.3}, rules: {memory-headroom: fix}}";
    let run = plan(
        "--policy s.yaml --emit yunikorn -- --executor-memory 8g --driver-memory 4g a.jar",
        &[("s.yaml", settings)],
    );
    assert_eq!(run.json()[1]["minResource"]["memory"], "9011Mi");
    assert!(additions(&run).contains("spark.kubernetes.scheduler.name=yunikorn"));
}

#[test]
fn a_repaired_conf_needs_no_repair_and_keeps_every_other_setting() {
    let settings = repairing().merged(json!({"repairConf": false})).to_string();
    let tricky = "a=b: c\\d #\u{e9}\n";
    let line = format!(
        "--policy s.json --emit conf {LINE} --conf 'spark.tricky={tricky}x' \
         --conf spark.executor.memoryOverhead=10m a.jar"
    );
    let run = plan(&line, &[("job.conf", UNBOUNDED), ("s.json", &settings)]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let conf: std::collections::HashMap<_, _> =
        spark_sizing_policy::conf_entries(&run.stdout).unwrap().into_iter().collect();
    assert_eq!([&conf[MAXIMUM], &conf["spark.hadoop.secret"]], ["10", "hunter2"]);
    assert_eq!(conf["spark.tricky"], format!("{tricky}x"));

    let files = [("job.conf", &*run.stdout), ("s.json", &settings)];
    let used =
        plan("--policy s.json --output json -- --properties-file job.conf a.jar", &files).json();
    assert_eq!((&used["findings"], &used["executor"]["memory"]), (&json!([]), &json!("4505Mi")));
}

#[rstest]
fn nothing_is_emitted_for_a_job_that_is_denied(
    #[values("volcano", "coscheduling", "yunikorn", "conf")] format: &str,
) {
    let run = plan(&format!("--emit {format} -- --executor-memory 1.5g a.jar"), &[]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("[size-syntax]"));
}

fn from_template(template: &str, settings: &str) -> Run {
    let line = "--conf spark.kubernetes.scheduler.volcano.podGroupTemplateFile=t.yaml a.jar";
    let files = [("job.conf", DYNAMIC), ("t.yaml", template), ("s.yaml", settings)];
    plan(&format!("--policy s.yaml --fail-on fix --emit volcano {LINE} {line}"), &files)
}

#[test]
fn a_templates_larger_amounts_stay() {
    let run = from_template(
        "spec: {minMember: 4, minResources: {cpu: 20, memory: 1Gi, a.io/gpu: '2'}}",
        "{}",
    );
    let held = json!({"cpu": 20, "memory": "6937Mi", "a.io/gpu": "2"});
    assert_eq!(group_in(&run)["spec"], json!({"minMember": 1, "minResources": held}));
    assert!(run.stderr.contains("keeps cpu=20") && run.stderr.contains("minMember is now 1"));
}

#[rstest]
#[case(RESERVE, "True", "{}", "13")]
#[case(RESERVE, "false", "{}", "3")]
#[case("a.io/max", "true", "dynamicAllocation: {reserveAnnotations: [a.io/max]}", "13")]
#[case(RESERVE, "true", "dynamicAllocation: {reserveAnnotations: [a.io/max]}", "3")]
fn a_templates_annotation_is_read_as_the_policy_reads_it(
    #[case] key: &str,
    #[case] value: &str,
    #[case] settings: &str,
    #[case] cpu: &str,
) {
    let template = json!({"metadata": {"annotations": {key: value}}}).to_string();
    let group = group_in(&from_template(&template, settings));
    assert_eq!(
        [&group["spec"]["minResources"]["cpu"], &group["metadata"]["annotations"][key]],
        [cpu, value]
    );
}

#[test]
fn task_groups_keep_what_their_author_added() {
    let groups =
        r#"[{"name":"spark-driver","minResource":{"cpu":"9"}},{"name":"cache","minMember":1}]"#;
    let key = "spark.kubernetes.driver.annotation.yunikorn.apache.org/task-groups";
    let groups = plan(&format!("--emit yunikorn -- --conf '{key}={groups}' a.jar"), &[]).json();
    assert_eq!(groups[0]["minResource"], json!({"cpu": "9", "memory": "1408Mi"}));
    assert_eq!(groups[2], json!({"name": "cache", "minMember": 1}));
}

/// The values are those that Spark's own reader gives; e2e-tests holds random ones to it.
#[test]
fn a_conf_keeps_line_breaks_and_surrogate_pairs() {
    let emitted = |conf| plan("--emit conf -- --properties-file c a.py", &[("c", conf)]);
    let run = emitted("spark.a= \\r\\n\\t\nspark.b=p\\ud83d\\ude00q");
    assert_eq!(run.stdout, "spark.a=\\u000d\\u000a\nspark.b=p\u{1f600}q\n");
    let half = emitted("spark.b=p\\ud83d\\u0041");
    assert!(half.status == 2 && half.stdout.is_empty() && half.stderr.contains("surrogate"));
}

#[test]
fn advice_is_quoted_for_a_shell() {
    let steps = "spark.kubernetes.driver.pod.featureSteps=a.Outer$1; it's";
    let run = run_in(
        &Folder::of(&[("c", steps)]).path(""),
        &["plan", "--emit=volcano", "--", "--properties-file=c", "a.jar"],
    );
    let words = shlex::split(&additions(&run)).unwrap();
    assert!(words.iter().any(|word| word.starts_with(&format!("{steps},org.apache"))), "{words:?}");
}
