//! An update that replaces pods or reruns a job derives filled values again, and is the way back.

use crate::support::*;

fn filled_workers() -> Value {
    create(&stateful_set(&sized_worker())).run().object
}

fn small_maximum() -> [Value; 1] {
    let defaults = json!({"default": {"memory": "4Gi"}, "defaultRequest": {"memory": "1Gi"}});
    [limit_range(defaults.merged(json!({"max": {"memory": "6Gi"}})))]
}

fn capped_job() -> Value {
    let capped = create(&dynamic_job(50)).with(repairing()).run().object;
    assert_eq!(maximum(&capped), 10);
    capped
}

fn maximum(application: &Value) -> &Value {
    &application["spec"]["dynamicAllocation"]["maxExecutors"]
}

fn raised_ceiling() -> Value {
    repairing().merged(json!({"ceilings": {"application": {"cpu": 400}}}))
}

fn with_new_image(application: &Value) -> Value {
    application.merged(json!({"spec": {"image": "example.com/job:2"}}))
}

#[test]
fn a_restart_under_the_same_settings_changes_nothing() {
    let stored = filled_workers();
    update(&stored, &restarted(&stored)).run().assert_untouched();
}

#[test]
fn a_restart_takes_off_a_value_that_no_longer_fits_and_a_sync_does_not() {
    let stored = filled_workers();
    let synced = update(&stored, &stateful_set(&sized_worker())).among(&small_maximum()).run();
    assert_eq!(synced.object, stored);
    let outcome = update(&stored, &restarted(&stored)).among(&small_maximum()).run();
    assert_eq!(outcome.requests(), ["3", ""]);
    assert!(outcome.warning("missing-requests").contains("Withheld"));
}

#[test]
fn an_undo_takes_off_a_value_that_has_kept_every_pod_from_being_created() {
    let undo = |pods: u64| {
        let status = json!({"observedGeneration": 2, "replicas": pods, "updatedReplicas": pods});
        let seen = json!({"metadata": {"generation": 2}, "status": status});
        let (stored, first) = (filled_workers(), stateful_set(&sized_worker()));
        update(&stored.merged(seen.clone()), &first.merged(seen)).among(&small_maximum()).run()
    };
    assert_eq!([undo(0).requests()[1], undo(2).requests()[1]], ["", "7680Mi"]);
}

#[test]
fn a_restart_fills_nothing_for_the_first_time() {
    let unfilled = stateful_set(&sized_worker());
    update(&unfilled, &restarted(&unfilled)).run().assert_untouched();
}

#[test]
fn a_restart_follows_an_edited_config_map() {
    let conf = |pool: &str| {
        [config_map(
            json!({"spark-env.sh": format!("SPARK_WORKER_CORES=1\nSPARK_WORKER_MEMORY={pool}\n")}),
        )]
    };
    let workers = stateful_set(&worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf"));
    let stored = create(&workers).among(&conf("1g")).run().object;
    let outcome = update(&stored, &restarted(&stored)).among(&conf("2g")).run();
    assert_eq!(outcome.requests(), ["1", "3840Mi"]);
}

#[rstest]
#[case::filled(sized_worker(), json!({}))]
#[case::derived(worker(&[], NONE, ["3", "3Gi"]), json!({}))]
#[case::replaced(worker(&[(CORES, "3"), (POOL, "5g")], ["3", "6Gi"], ["3", "6Gi"]), json!({"memory-headroom": "fix"}))]
fn without_enforcement_a_restart_gives_the_manifest_back(#[case] pod: Value, #[case] rules: Value) {
    let manifest = stateful_set(&pod);
    let stored = create(&manifest).with(json!({"rules": rules})).run();
    assert!(stored.is_patched());
    let off = json!({"enforce": false, "rules": rules});
    let synced = update(&stored.object, &manifest).with(off.clone()).run();
    assert_eq!(synced.object, stored.object);

    let back = update(&stored.object, &restarted(&stored.object)).with(off).run();
    let before = create(&manifest).with(json!({"enforce": false})).run();
    let sizes = |it: &Outcome| [it.requests(), it.limits(), it.variables()].concat().join(" ");
    assert_eq!(sizes(&back), sizes(&before));
    assert_eq!(record(pod_of(&back.object)), Value::Null);
}

#[test]
fn an_unreadable_namespace_takes_nothing_off() {
    let profile =
        json!({"name": "on", "namespaceLabels": {"stage": "on"}, "settings": {"enforce": true}});
    let stored = filled_workers();
    let outcome = update(&stored, &restarted(&stored))
        .with(json!({"enforce": false, "profiles": [profile]}))
        .withholding("get")
        .run();
    assert_eq!(outcome.requests(), ["3", "7680Mi"]);
}

#[test]
fn kueue_keeps_the_values_that_it_counted() {
    let stored = in_kueue(&filled_workers());
    let outcome = update(&stored, &restarted(&stored)).with(json!({"enforce": false})).run();
    assert_eq!(outcome.requests(), ["3", "7680Mi"]);
}

#[test]
fn a_restart_is_denied_only_if_its_pods_would_be() {
    let tight = stateful_set(&worker(&[(CORES, "3"), (POOL, "5g")], ["3", "4Gi"], ["3", "4Gi"]));
    assert!(create(&tight).run().denial().starts_with("[memory-over-limit]"));
    assert!(update(&tight, &restarted(&tight)).run().response.accepted);
    let ceilings = json!({"ceilings": {"pod": {"cpu": 2}}});
    assert!(!create(&replica(&tight)).with(ceilings.clone()).run().response.accepted);
    assert!(
        update(&tight, &restarted(&tight)).with(ceilings).run().denial().starts_with("[ceiling]")
    );
}

#[test]
fn a_request_that_was_withheld_in_a_queue_denies_neither_a_restart_nor_its_pods() {
    let cluster = [limit_range(json!({"max": {"cpu": "2"}}))];
    let admit = |it: Admission| {
        it.with(json!({"oversubscription": {"maxCpuRatio": 1}})).among(&cluster).run()
    };
    let stored = admit(create(&in_kueue(&stateful_set(&sized_worker()))));
    assert_eq!(stored.requests(), ["", "7680Mi"]);
    assert!(admit(update(&stored.object, &restarted(&stored.object))).response.accepted);
    let pod =
        replica(&stored.object).annotated("kueue.x-k8s.io/pod-suspending-parent", "statefulset");
    assert!(admit(create(&pod)).response.accepted);
}

#[test]
fn a_raised_ceiling_reaches_the_next_edit_and_not_a_sync() {
    let capped = capped_job();
    assert_eq!(update(&capped, &dynamic_job(50)).with(raised_ceiling()).run().object, capped);
    for edited in [with_new_image(&capped), with_new_image(&dynamic_job(50))] {
        let outcome = update(&capped, &edited).with(raised_ceiling()).run();
        assert_eq!((maximum(&outcome.object), record(&outcome.object)), (&json!(50), Value::Null));
    }
}

#[rstest]
#[case(apache("SparkApplication", json!({})))]
#[case(kubeflow(json!({})).merged(json!({"kind": "SparkConnect"})))]
fn an_edit_that_disturbs_nothing_lifts_a_cap_too_and_is_not_denied(#[case] object: Value) {
    let conf = spark_conf(&format!("{UNBOUNDED}{MAXIMUM}=50"));
    let capped =
        create(&object.merged(json!({"spec": {"sparkConf": conf}}))).with(repairing()).run().object;
    assert_eq!(capped["spec"]["sparkConf"][MAXIMUM], "10");
    let edited = capped.merged(json!({"spec": {"sparkConf": {"spark.app.name": "other"}}}));
    let lifted = update(&capped, &edited).with(raised_ceiling()).run();
    assert_eq!(lifted.object["spec"]["sparkConf"][MAXIMUM], "50");
    let small_pods = repairing().merged(json!({"ceilings": {"pod": {"cpu": 1}}}));
    assert!(update(&capped, &edited).with(small_pods).run().response.accepted);
}

#[test]
fn a_schedule_is_never_repaired_and_its_runs_are() {
    let schedule = schedule_of(&dynamic_job(50));
    let outcome = create(&schedule).with(repairing()).run();
    assert_eq!((outcome.is_patched(), outcome.rules()), (false, vec!["ceiling"]));
    assert_eq!(maximum(&capped_job()), 10);
    create(&dynamic_job(50)).with(raised_ceiling()).run().assert_untouched();
}

#[test]
fn a_cap_that_an_outage_undid_is_reported_and_returns_with_the_next_edit() {
    let undone = capped_job().merged(json!({"spec": dynamic_job(50)["spec"]}));
    let synced = update(&undone, &undone).with(repairing()).run();
    assert_eq!(
        (&synced.object["spec"], synced.rules()),
        (&undone["spec"], vec!["record-outdated"])
    );
    let edited = update(&undone, &with_new_image(&undone)).with(repairing()).run();
    assert_eq!(maximum(&edited.object), 10);
}
