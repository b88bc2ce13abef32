//! A new executor is counted with its application's live ones, and held where that does no harm.

use crate::support::*;

fn at_most(ceiling: Value) -> Value {
    json!({"ceilings": {"application": ceiling}})
}

/// The fourth executor, under a ceiling of three that holds.
fn fourth(pod: &Value, others: &[Value]) -> Admission {
    let stored = [&application_of(3), others].concat();
    create(pod).with(at_most(json!({"executors": 3}))).rule("ceiling", "fix").among(&stored)
}

fn is_held(outcome: &Outcome) -> bool {
    outcome.object["spec"]["schedulingGates"] == json!([{"name": "spark-sizing/ceiling"}])
}

fn bound(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "bound"}, "spec": spec})
}

fn cpu_quota() -> Value {
    bound("ResourceQuota", json!({"hard": {"requests.cpu": "20"}}))
}

#[rstest]
#[case::count(json!({"executors": 3}), "its application comes to 4 executors, over ceilings.application.executors of 3.")]
#[case::with_the_driver(json!({"cpu": 8}), "with 4 executors its application would request cpu=9, over ceilings.application.cpu of 8.")]
fn one_past_the_ceiling_is_only_warned_about(#[case] ceiling: Value, #[case] problem: &str) {
    let admit = |id| {
        create(&numbered(id)).with(at_most(ceiling.clone())).among(&application_of(id - 1)).run()
    };
    admit(3).assert_untouched();
    let over = admit(4);
    assert!(over.warning("ceiling").contains(problem), "{:?}", over.warnings());
    assert!(!is_held(&over));
    assert_eq!(over.log[0]["action"], "warned");
}

#[test]
fn a_held_one_has_its_marks_and_goes_with_a_live_one() {
    let held = fourth(&numbered(4), &[]).run();
    let (metadata, spec) = (&held.object["metadata"], &held.object["spec"]);

    assert!(is_held(&held));
    assert_eq!(metadata["labels"][HELD], "true");
    let why = metadata["annotations"]["spark-sizing/warnings"].as_str().unwrap();
    assert!(why.contains("executors of 3. The policy holds it"), "{why}");
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "etl-exec-2", "uid": "uid-2"});
    assert_eq!(metadata["ownerReferences"], json!([owner]));
    assert_eq!(
        (&spec["nodeSelector"], &spec["schedulerName"]),
        (&json!({HELD: "true"}), &json!("spark-sizing-held"))
    );
    assert_eq!(held.requests(), ["2", "1408Mi"]);
    assert_eq!(held.log[0]["action"], "held");
}

#[rstest]
#[case::held(json!({"metadata": {"labels": {HELD: "true"}}}))]
#[case::finished(json!({"status": {"phase": "Succeeded"}}))]
#[case::failed(json!({"status": {"phase": "Failed"}}))]
#[case::terminating(json!({"metadata": {"deletionTimestamp": "2026-01-12T00:00:00Z"}}))]
#[case::outlived_by_a_sidecar(json!({"status": {"containerStatuses": [{"name": "executor", "state": {"terminated": {"exitCode": 1}}}]}}))]
#[case::another_applications(json!({"metadata": {"labels": {"spark-app-selector": "spark-2"}}}))]
fn what_does_not_count(#[case] patch: Value) {
    let stored = [running(1), running(2), running(3).merged(patch)];
    fourth(&numbered(4), &[]).among(&stored).run().assert_untouched();
}

#[test]
fn sizes_are_those_of_each_resource_profile() {
    let large = running(1)
        .labelled("spark-exec-resourceprofile-id", "1")
        .with_container(resources(["6", ""], NONE));
    let outcome = create(&numbered(3))
        .with(at_most(json!({"cpu": 10})))
        .among(&[running_driver(), large, running(2)])
        .run();
    assert!(outcome.warning("ceiling").contains("cpu=11"));
}

/// With 2 CPU each and the driver's 1, four would fit.
#[rstest]
#[case::a_later_sidecar(|it: Value| it.merged(json!({"spec": {"overhead": {"cpu": "500m"}}})), "cpu=10500m")]
#[case::another_profile(|it: Value| it.labelled("spark-exec-resourceprofile-id", "1").with_container(resources(["3", ""], NONE)), "cpu=12")]
fn an_id_shows_no_room_that_larger_executors_take(
    #[case] grown: fn(Value) -> Value,
    #[case] total: &str,
) {
    let stored: Vec<_> = (1..=3).map(running).map(grown).chain([running_driver()]).collect();
    let outcome = create(&numbered(4)).with(at_most(json!({"cpu": 9}))).among(&stored).run();
    assert!(outcome.warning("ceiling").contains(total), "{:?}", outcome.warnings());
}

#[rstest]
#[case::no_ceiling(json!({}), 4)]
#[case::an_id_within_it(at_most(json!({"executors": 4})), 4)]
#[case::sizes_within_it(at_most(json!({"cpu": 9})), 4)]
#[case::the_first(at_most(json!({"cpu": 4})), 1)]
#[case::ignored(at_most(json!({"executors": 1})).merged(json!({"rules": {"ceiling": "ignore"}})), 4)]
fn the_executors_are_not_listed_without_need(#[case] settings: Value, #[case] id: u64) {
    let outcome = create(&numbered(id)).with(settings).among(&application_of(id - 1)).run();
    outcome.assert_untouched();
    assert_eq!(outcome.lookups_of("list"), [""; 0]);
}

#[rstest]
#[case(Admission::without_lookups)]
#[case(|it: Admission| it.withholding("list"))]
#[case(|it: Admission| it.withholding("watch"))]
#[case(|it: Admission| it.withholding("get"))]
fn blind_it_is_admitted(#[case] blind: fn(Admission) -> Admission) {
    blind(fourth(&numbered(4), &[])).run().assert_untouched();
}

fn in_gang() -> Value {
    numbered(4).annotated("scheduling.k8s.io/group-name", "gang")
}

#[rstest]
#[case::first_of_its_profile(numbered(4).labelled("spark-exec-resourceprofile-id", "1"), vec![], "each resource profile gets one")]
#[case::kept_by_a_stateful_set(numbered(4).labelled("spark-exec-id", "EXECID"), vec![], "a controller keeps it")]
#[case::placed(numbered(4).merged(json!({"spec": {"nodeName": "a"}})), vec![], "placed already")]
#[case::queued(numbered(4).labelled("kueue.x-k8s.io/queue-name", "q"), vec![], "room in its queue")]
#[case::awaited(in_gang(), vec![bare_group("gang").merged(json!({"spec": {"minMember": 4}}))], "its gang")]
#[case::pods_have_a_quota(numbered(4), vec![bound("ResourceQuota", json!({"hard": {"count/pods": "20"}}))], "quota")]
#[case::zero_is_refused(numbered(4), vec![cpu_quota(), bound("LimitRange", json!({"limits": [{"type": "Container", "min": {"cpu": "10m"}}]}))], "quota")]
#[case::makes_a_claim(numbered(4).merged(json!({"spec": {"volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "etl-exec-4-pvc-0"}}]}})), vec![cpu_quota()], "quota")]
fn where_holding_could_harm_it_only_warns(
    #[case] pod: Value,
    #[case] others: Vec<Value>,
    #[case] reason: &str,
) {
    let outcome = fourth(&pod, &others).run();
    assert!(!is_held(&outcome));
    assert!(outcome.warning("ceiling").split_once("It is not held: ").unwrap().1.contains(reason));
}

#[rstest]
#[case("false", false)]
#[case("true", true)]
fn it_is_held_only_if_a_dead_executor_would_take_it_along(
    #[case] deletes: &str,
    #[case] held: bool,
) {
    let conf =
        driver_config_map(&format!("spark.kubernetes.executor.deleteOnTermination={deletes}"));
    let volumes = json!([{"name": "conf", "configMap": {"name": conf["metadata"]["name"]}}]);
    let driver = running_driver().merged(json!({"spec": {"volumes": volumes}}));
    let outcome =
        fourth(&numbered(4), &[]).among(&[running(1), running(2), running(3), driver, conf]).run();
    assert_eq!((is_held(&outcome), outcome.rules()), (held, vec!["ceiling"]));
}

#[test]
fn it_is_held_once_its_gang_is_whole() {
    assert!(is_held(&fourth(&in_gang(), &[bare_group("gang")]).run()));
}

#[test]
fn a_sidecar_that_is_added_later_would_take_quota() {
    let with_proxy = |mut pod: Value| {
        let proxy = json!({"name": "proxy"}).merged(resources(["100m", ""], NONE));
        pod["spec"]["containers"].as_array_mut().unwrap().push(proxy);
        pod
    };
    let stored: Vec<_> = (1..=3).map(running).map(with_proxy).chain([cpu_quota()]).collect();
    assert!(!is_held(&fourth(&numbered(4), &[]).among(&stored).run()));
    let added_before = fourth(&with_proxy(numbered(4)), &[]).among(&stored).run();
    assert_eq!(added_before.object["spec"]["containers"][1]["resources"]["requests"]["cpu"], "0");
}

#[test]
fn under_a_quota_it_is_emptied_and_the_twin_admits_that() {
    let held = fourth(&numbered(4), &[cpu_quota()]).run();
    assert_eq!((held.requests(), held.limits()), (["0", "0"], ["", "0"]));

    let strict = json!({"mutate": false, "oversubscription": {"maxCpuRatio": 1}});
    fourth(&held.object, &[]).with(strict.clone()).run().assert_untouched();
    // A gate alone can be lifted, so it excuses nothing.
    let liftable = held.object.merged(json!({"spec": {"nodeSelector": null}}));
    fourth(&liftable, &[]).with(strict).run().denial();
}

#[rstest]
#[case(json!({"enforce": false}), "would hold it.")]
#[case(json!({"monitor": true}), "would hold it.")]
#[case(json!({"mutate": false}), "Ask for fewer executors.")]
fn it_is_held_only_where_the_policy_enforces(#[case] settings: Value, #[case] ending: &str) {
    let outcome = fourth(&numbered(4), &[]).with(settings).run();
    assert!(!is_held(&outcome) && outcome.warning("ceiling").ends_with(ending));
}

#[test]
fn the_label_is_taken_off_a_pod_with_no_gate() {
    assert_eq!(create(&numbered(1).labelled(HELD, "true")).run().object, numbered(1));
}

#[test]
fn check_counts_a_dump() {
    let files = [
        ("dump.yaml", yaml(&application_of(50))),
        ("s.yaml", at_most(json!({"executors": 10})).to_string()),
    ];
    let report = check("--policy s.yaml --brief dump.yaml", &files).stdout;
    assert!(
        report.contains("comes to 50 executors, over ceilings.application.executors of 10"),
        "{report}"
    );
    assert!(report.contains("40 times, in etl"), "{report}");
}

#[rstest]
#[case(DYNAMIC, "cpu=13, memory=29462Mi")]
#[case(UNBOUNDED, "unbounded")]
fn check_shows_a_dynamic_jobs_peak(#[case] conf: &str, #[case] peak: &str) {
    let report = check("job.conf", &[("job.conf", conf)]).stdout;
    assert!(report.lines().any(|line| line.contains(" peak ") && line.contains(peak)), "{report}");
}
