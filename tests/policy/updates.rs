//! An update never restarts what it did not resize, and filled values follow their source.

use crate::support::*;

const EIGHT: &[(&str, &str)] = &[(CORES, "8"), (POOL, "8g")];

fn sized() -> Value {
    stateful_set(&worker(EIGHT, NONE, NONE))
}

fn limited() -> Value {
    stateful_set(&worker(&[("A", "a")], NONE, ["3", "3Gi"]))
}

fn stored(manifest: &Value) -> Value {
    create(manifest).run().object
}

#[rstest]
#[case::scale(|set: &Value| set.merged(json!({"spec": {"replicas": 9}})))]
#[case::label(|set: &Value| set.merged(json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}})))]
#[case::image(|set: &Value| set.with_container(json!({"image": "example.com/app:2"})))]
#[case::restart(|set: &Value| set.annotated("kubectl.kubernetes.io/restartedAt", "now"))]
#[case::respelled(|set: &Value| set.with_container(env(&[("LOG", "debug"), (CORES, "8"), (POOL, "8192m")])))]
#[case::deleted(|set: &Value| set.with_container(env(&[(POOL, "x")])).merged(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})))]
fn an_update_that_leaves_sizing_alone_is_accepted_unchanged(#[case] edit: fn(&Value) -> Value) {
    let over_limit = sized().with_container(resources(NONE, ["", "4Gi"]));
    for old in [sized(), stored(&sized()), over_limit, sized().mounting_conf("/opt/spark/conf")] {
        let outcome = update(&old, &edit(&old)).among(&[]).run();
        outcome.assert_untouched();
        let restarts = pod_of(&outcome.object) != pod_of(&old);
        assert!(restarts || outcome.lookups.is_empty());
    }
}

#[rstest]
#[case(sized())]
#[case(limited())]
#[case(stateful_set(&worker(&[], NONE, NONE)))]
#[case(stateful_set(&worker(&[], ["2", "2Gi"], ["2", "2Gi"])))]
fn a_manifest_applied_again_gets_its_old_values_back(#[case] manifest: Value) {
    let fixes = json!({"rules": {"worker-unsized": "fix", "memory-headroom": "fix", "missing-limits": "fix"}});
    let old = create(&manifest).with(fixes).run().object;
    let outcome = update(&old, &manifest).with(json!({"headroom": {"factor": 0.5}})).run();
    assert_eq!((&outcome.object, outcome.warnings()), (&old, vec![]));
}

#[test]
fn copied_back_variables_keep_their_place() {
    let old = stored(&limited()).with_container(env(&[
        (POOL, "1280m"),
        ("A", "a"),
        (CORES, "3"),
        ("B", "b"),
    ]));
    let manifest = limited().with_container(env(&[("A", "a"), ("B", "b")]));
    assert_eq!(update(&old, &manifest).run().object, old);
}

#[test]
fn a_reapply_needs_no_lookup() {
    let manifest = stateful_set(&worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf"));
    let conf = config_map(json!({"spark-env.sh": "SPARK_WORKER_CORES=1\nSPARK_WORKER_MEMORY=2g"}));
    let old = create(&manifest).among(&[conf]).run().object;
    let outcome = update(&old, &manifest).among(&[]).run();
    assert_eq!((&outcome.object, outcome.lookups.len()), (&old, 0));

    let renamed = old.with_pod(
        json!({"spec": {"volumes": [{"name": "conf", "configMap": {"name": "conf-2"}}]}}),
    );
    let larger =
        config_map(json!({"spark-env.sh": "SPARK_WORKER_CORES=8\nSPARK_WORKER_MEMORY=8g"}))
            .merged(json!({"metadata": {"name": "conf-2"}}));
    assert_eq!(update(&old, &renamed).among(&[larger]).run().requests(), ["8", "12672Mi"]);
}

#[test]
fn a_filled_value_follows_its_source() {
    let old = stored(&sized());
    assert_eq!(
        update(&old, &old.with_container(env(&[(CORES, "1"), (POOL, "2G")]))).run().requests(),
        ["1", "3840Mi"]
    );

    let old = stored(&limited());
    let outcome = update(&old, &old.with_container(resources(NONE, ["16", "64Gi"]))).run();
    assert_eq!(
        container(&outcome.object)["env"],
        env(&[("A", "a"), (CORES, "16"), (POOL, "57984m")])["env"]
    );
}

#[test]
fn without_mutate_a_filled_value_that_is_out_of_date_is_a_denial() {
    let old = stored(&sized());
    let new = old.with_container(env(&[(CORES, "8"), (POOL, "32g")]));
    for admission in [create(&new), update(&old, &new)] {
        let outcome = admission.with(json!({"mutate": false})).run();
        assert!(outcome.denial().ends_with("Set requests.cpu=8 and requests.memory=37452Mi."));
    }
    let derived = update(&old, &new).run().object;
    update(&old, &derived).with(json!({"mutate": false})).run().assert_untouched();
}

#[test]
fn a_value_that_two_fixes_wrote_in_turn_is_not_reported_again() {
    let fixes = json!({"rules": {"missing-limits": "fix", "memory-headroom": "fix"}});
    let set = stateful_set(&worker(EIGHT, ["8", "9Gi"], NONE));
    let fixed = create(&set).with(fixes.clone()).run();
    assert_eq!(fixed.limits(), ["8", "12672Mi"]);
    create(&fixed.object).with(fixes).run().assert_untouched();
}

#[test]
fn a_size_that_reads_a_filled_limit_is_not_taken_for_hidden() {
    let cpus = json!({"name": "N", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}});
    let variables =
        json!({"env": [cpus, {"name": CORES, "value": "$(N)"}, {"name": POOL, "value": "$(N)g"}]});
    let set = stateful_set(&worker(&[], ["1", ""], NONE).with_container(variables));
    let old = create(&set).rule("missing-limits", "fix").run().object;
    create(&old).rule("missing-limits", "fix").run().assert_untouched();
    let resized =
        update(&old, &old.with_container(resources(["8", ""], NONE))).rule("missing-limits", "fix");
    assert_eq!(resized.run().requests(), ["8", "12672Mi"]);
}

#[test]
fn a_counted_template_is_derived_the_same_way_twice() {
    let cores =
        json!({"name": CORES, "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}});
    let pod = worker(&[], ["2", ""], ["", "16Gi"]).with_container(json!({"env": [cores]}));
    let set = stateful_set(&pod.annotated("yunikorn.apache.org/task-group-name", "g"));
    let fixed = create(&set).rule("missing-limits", "fix").run().object;
    create(&fixed).rule("missing-limits", "fix").run().assert_untouched();
}

#[test]
fn a_filled_request_never_feeds_the_variables() {
    let old = stored(&sized());
    let outcome = update(&old, &old.with_container(json!({"env": []}))).run();
    assert_eq!(
        (outcome.variables(), outcome.requests(), outcome.rules()),
        (NONE, NONE, vec!["worker-unsized"])
    );
    assert_eq!(pod_of(&outcome.object)["metadata"]["annotations"], json!({}));
}

#[test]
fn a_filled_value_that_a_person_edits_is_theirs() {
    let old = stored(&sized());
    let edited = update(&old, &old.with_container(resources(["2", ""], NONE))).run();
    assert_eq!(edited.requests(), ["2", "12672Mi"]);
    let resized =
        update(&edited.object, &edited.object.with_container(env(&[(CORES, "4"), (POOL, "8g")])))
            .run();
    assert_eq!(resized.requests(), ["2", "11136Mi"]);
    // Having been theirs, it stays theirs even at the value that the policy once wrote.
    let back = update(&edited.object, &edited.object.with_container(resources(["8", ""], NONE)))
        .run()
        .object;
    assert_eq!(
        update(&back, &back.with_container(env(&[(CORES, "4"), (POOL, "8g")]))).run().requests()[0],
        "8"
    );
}

#[test]
fn a_resize_of_a_cluster_that_predates_the_policy_is_judged() {
    let new = sized().with_container(env(&[(CORES, "1"), (POOL, "2G")]));
    assert_eq!(update(&sized(), &new).run().requests(), ["1", "3840Mi"]);
}

#[test]
fn pods_keep_what_they_inherit_after_the_settings_change() {
    for manifest in [sized(), limited()] {
        let pod = replica(&stored(&manifest));
        assert_eq!(
            create(&pod).with(json!({"headroom": {"factor": 0, "minimum": "0"}})).run().object,
            pod
        );
    }
}

#[test]
fn under_kueue_an_outgrown_request_stays_with_a_warning() {
    let old = stored(
        &sized().merged(json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}})),
    );
    let outcome = update(&old, &old.with_container(env(&[(CORES, "8"), (POOL, "16g")]))).run();
    assert_eq!((outcome.requests(), outcome.rules()), (["8", "12672Mi"], vec!["missing-requests"]));
    assert!(
        outcome.warnings()[0].ends_with(
            "Kueue counts cpu=8, memory=12672Mi for good. To get requests.memory=20864Mi, delete the StatefulSet and apply it again."
        )
    );
}

#[rstest]
#[case::shrunk(sized(), env(&[(CORES, "8"), (POOL, "2g")]))]
#[case::grown(sized(), env(&[(CORES, "16"), (POOL, "8g")]))]
#[case::default_worker(stateful_set(&worker(&[], NONE, NONE)), env(&[("SPARK_DAEMON_MEMORY", "512m")]))]
fn what_kueue_has_counted_stays(#[case] manifest: Value, #[case] edit: Value) {
    let fixes = json!({"rules": {"worker-unsized": "fix", "missing-limits": "fix"}});
    let manifest =
        manifest.merged(json!({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}}));
    let old = create(&manifest).with(fixes.clone()).run();
    for base in [&manifest, &old.object] {
        let new = update(&old.object, &base.with_container(edit.clone())).with(fixes.clone()).run();
        assert_eq!((new.requests(), new.limits()), (old.requests(), old.limits()));
        assert!(!new.variables().contains(&""));
    }
}

fn with_secret(set: &Value) -> Value {
    set.with_container(json!({"envFrom": [{"secretRef": {"name": "s"}}]}))
}

fn with_conf(set: &Value) -> Value {
    set.mounting_conf("/opt/spark/conf")
}

#[rstest]
#[case::requests(sized(), with_conf)]
#[case::variables(limited(), with_conf)]
#[case::master(stateful_set(&pod(env(&[("SPARK_MODE", "master")]))), with_secret)]
fn filled_values_stay_while_their_source_is_hidden(
    #[case] manifest: Value,
    #[case] hide: fn(&Value) -> Value,
) {
    let old = stored(&manifest);
    for base in [&manifest, &old] {
        let outcome = update(&old, &hide(base)).run();
        assert_eq!(container(&outcome.object), container(&hide(&old)));
        assert_eq!(outcome.rules().last(), Some(&"size-hidden"));
    }
}

#[test]
fn a_filled_variable_goes_where_it_is_stale_or_would_override_a_hidden_one() {
    let old = stored(&limited());
    let resized = with_conf(&old).with_container(resources(NONE, ["3", "2Gi"]));
    assert_eq!(update(&old, &resized).run().variables(), ["3", ""]);

    let outcome = update(&old, &with_secret(&old)).run();
    assert_eq!(outcome.variables(), NONE);
    assert!(outcome.warnings()[0].ends_with(
        "The policy removed its SPARK_WORKER_CORES and SPARK_WORKER_MEMORY, so as not to override that."
    ));
}

#[test]
fn a_new_secret_does_not_reopen_a_cluster_that_predates_the_policy() {
    let old = sized().with_container(resources(NONE, ["8", "4Gi"]));
    update(&old, &with_secret(&old)).run().assert_untouched();
}

/// Objects in clusters carry exactly this text, so every release must go on reading it.
#[test]
fn the_stored_format_of_the_filled_annotation() {
    let text = r#"{"version":1,"values":{"SPARK_WORKER_CORES":"2","SPARK_WORKER_MEMORY":"1024m","limits.memory":"2816Mi"},"replaced":{"limits.memory":"2Gi"}}"#;
    let manifest = stateful_set(&worker(&[], NONE, ["2", "2Gi"]));
    let old = stateful_set(&worker(&[(CORES, "2"), (POOL, "1024m")], NONE, ["2", "2816Mi"]))
        .annotated("spark-sizing/filled", text);
    assert_eq!(create(&manifest).rule("memory-headroom", "fix").run().object, old);
    assert_eq!(update(&old, &manifest).run().object, old);
}

#[rstest]
#[case("")]
#[case("not JSON")]
#[case(r#"{"version":9,"values":{"requests.cpu":"2"}}"#)]
#[case(r#"{"version":1,"values":{"image":"x","minMember":"1"}}"#)]
fn an_annotation_that_cannot_be_read_is_no_record(#[case] text: &str) {
    let set =
        stateful_set(&worker(EIGHT, ["2", "16Gi"], NONE)).annotated("spark-sizing/filled", text);
    let outcome = create(&set).run();
    assert_eq!((outcome.requests(), outcome.warnings()), (["2", "16Gi"], vec![]));
}

#[test]
fn pod_updates_and_subresources_pass() {
    let pod = worker(EIGHT, NONE, ["", "1Gi"]);
    update(&pod, &pod.with_container(resources(NONE, ["", "2Gi"]))).run().assert_untouched();
    let request = policy_host::fixtures::request(&stateful_set(&pod), Some(&sized()));
    replay(&request.merged(json!({"subResource": "status"}))).run().assert_untouched();
    replay(&request.merged(json!({"operation": "DELETE", "object": null})))
        .run()
        .assert_untouched();
}
