//! `check --brief`, and the jobs, restarts and sums that the reports share.

use policy_host::fixtures::Capture;

use crate::support::*;

const EIGHT: &[(&str, &str)] = &[(CORES, "8"), (POOL, "8g")];

fn stored(object: &Value, name: &str) -> Value {
    object.merged(json!({"metadata": {"name": name, "uid": name}}))
}

fn captured(name: &str) -> Vec<Value> {
    let requests = Capture::load(name).unwrap().requests;
    requests.into_iter().map(|mut request| request["object"].take()).collect()
}

fn reports(settings: Value, objects: &[Value]) -> (String, Value) {
    let files = [("s.json", settings.to_string()), ("in.yaml", yaml(objects))];
    let run = |format| check(&format!("--policy s.json --brief --output {format} in.yaml"), &files);
    (run("text").stdout, run("json").json())
}

#[test]
fn a_denied_job_stands_under_its_own_name_with_its_start_and_peak() {
    let conf = format!("{DYNAMIC}spark.app.name nightly-etl\n");
    let ceiling = json!({"ceilings": {"application": {"cpu": 5}}});
    let (text, json) = reports(ceiling, &[driver_config_map(&conf)]);
    let row = text.lines().find(|line| line.trim_start().starts_with("DENIED")).unwrap();
    let cells: Vec<_> = row.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    let [start, peak] = ["3 CPU, 6937Mi, 1 executor", "13 CPU, 29462Mi, 6 executors"];
    assert_eq!(cells, ["DENIED", "nightly-etl", start, peak, "ceiling"]);
    assert_eq!(
        json["applications"][0]["peak"],
        json!({"cpu": "13", "memory": "29462Mi", "millicores": 13_000, "bytes": 29462_u64 << 20, "executors": 6})
    );
}

#[rstest]
fn the_objects_of_a_real_job_are_one_application(
    #[values("jvm-defaults", "volcano-dynamic", "python-3.5", "statefulset-allocator")] name: &str,
) {
    let objects = captured(name);
    let applications = reports(json!({}), &objects).1["applications"].take();
    let label = objects.iter().find_map(|it| it["metadata"]["labels"]["spark-app-name"].as_str());
    assert_eq!(applications.as_array().unwrap().len(), 1, "{applications}");
    assert_eq!(applications[0]["name"].as_str(), label);
    assert!(applications[0]["objects"].as_u64() >= Some(3));
}

#[test]
fn action_comes_first_equal_findings_once_and_passes_only_as_a_count() {
    let passing = executor("1", "1g", ["1", "1408Mi"], ["", "1408Mi"]).in_namespace("a-quiet");
    let fixed = worker(EIGHT, NONE, NONE).in_namespace("busy");
    let mut objects = vec![worker(EIGHT, NONE, ["", "1Gi"]).in_namespace("z-broken")];
    for index in 0..50 {
        objects.push(stored(&passing, &format!("passing-{index}")));
        objects.push(fixed.merged(json!({"metadata": {"name": format!("w-{index}")}})));
    }
    let (text, json) = reports(json!({}), &objects);
    let headings: Vec<_> =
        text.lines().filter(|line| line.contains(" job") && !line.starts_with(' ')).collect();
    assert_eq!(
        headings,
        ["z-broken: 1 job (1 denied)", "busy: 50 jobs (50 fixed)", "a-quiet: 50 jobs (50 passed)"]
    );
    assert_eq!(text.matches("[missing-requests]").count(), 1);
    assert!(text.contains("50 times in 50 jobs, such as w-0: Pod busy/w-0 (in.yaml:"), "{text}");
    assert!(!text.contains("passing-"));
    assert_eq!(json["objects"].as_array().unwrap().len(), 51);
}

#[test]
fn running_workloads_are_listed_if_their_next_pods_would_differ() {
    let unsized_set = stored(&stateful_set(&worker(EIGHT, NONE, NONE)), "changed");
    let wide = worker(&[(CORES, "32"), (POOL, "8g")], ["32", "16Gi"], NONE);
    let objects = [
        stored(&replica(&unsized_set), "changed-0"),
        unsized_set.clone(),
        stored(&stateful_set(&wide), "denied"),
        stored(&create(&unsized_set).run().object, "filled"),
        stored(&unsized_set, "scaled-away").merged(json!({"spec": {"replicas": 0}})),
        stateful_set(&worker(EIGHT, NONE, NONE)),
    ];
    let (text, json) = reports(json!({"ceilings": {"pod": {"cpu": 16}}}), &objects);
    let restarts = json["nextRestart"].as_array().unwrap().iter();
    assert_eq!(
        restarts.map(|it| json!([it["workload"], it["verdict"]])).collect::<Value>(),
        json!([["StatefulSet denied", "denied"], ["StatefulSet changed", "fixed"]])
    );
    for line in [
        "StatefulSet denied would be denied by ceiling",
        "StatefulSet changed would be changed to requests.cpu=8, requests.memory=12672Mi",
        "StatefulSet filled: requests.cpu=8, requests.memory=12672Mi",
    ] {
        assert!(text.contains(line), "{line}:\n{text}");
    }
}

#[test]
fn every_row_of_a_sum_has_a_value() {
    let mut objects: Vec<_> = CAPTURES.into_iter().flat_map(captured).collect();
    objects.extend([group(DYNAMIC), driver_config_map(UNBOUNDED), kubeflow(json!({}))]);
    let report = check("--output json in.yaml", &[("in.yaml", yaml(&objects))]).json();
    let sums = report["objects"].as_array().unwrap().iter().map(|it| it["sum"].as_array().unwrap());
    let terms: Vec<_> = sums.flatten().collect();
    assert!(terms.len() > 300);
    assert_eq!(terms.iter().find(|term| term["value"] == ""), None);
}

#[test]
fn a_total_is_not_repeated_in_its_source() {
    let report = check("--output json in.yaml", &[("in.yaml", yaml(&[group(DYNAMIC)]))]).json();
    let terms = report["objects"][0]["sum"].as_array().unwrap();
    let total = terms.iter().find(|term| term["term"] == "total").unwrap();
    assert!(total["from"].as_str().unwrap().starts_with("for the driver and "), "{total}");
}

#[test]
fn a_sum_shows_what_the_policy_added() {
    let thin = executor("1", "10g", ["1", "10250Mi"], ["", "10250Mi"]);
    let files =
        [("s.yaml", "rules: {memory-headroom: fix}".to_owned()), ("in.yaml", yaml(&[thin]))];
    let report = check("--policy s.yaml --output json in.yaml", &files).json();
    let terms = report["objects"][0]["sum"].as_array().unwrap();
    assert!(
        terms
            .iter()
            .any(|it| it["term"].as_str().unwrap().contains("added")
                && it["value"] == "memory=1014Mi"),
        "{terms:#?}"
    );
}
