//! Jobs and CronJobs are judged as they are applied, and never patched.

use crate::support::*;

fn submitting(options: &str) -> Value {
    scripted(&format!(
        "spark-submit --master k8s://$HOST --deploy-mode cluster {options} local:///job.jar"
    ))
}

fn ten_executors() -> Value {
    json!({"ceilings": {"application": {"executors": 10}}})
}

#[rstest]
fn a_template_is_denied_what_its_pod_would_be(
    #[values(batch_job, cron_job)] holder: fn(&Value) -> Value,
) {
    let over_its_limit = worker(&[(CORES, "2"), (POOL, "8g")], NONE, ["", "4Gi"]);
    assert!(create(&holder(&over_its_limit)).run().denial().starts_with("[memory-over-limit]"));

    let fixable = create(&holder(&sized_worker())).run();
    assert!(
        fixable.warning("missing-requests").contains("The policy will set")
            && !fixable.is_patched()
    );
    create(&holder(&scripted("backup --all"))).run().assert_untouched();
}

#[rstest]
fn a_line_in_cluster_mode_is_judged_as_its_application(
    #[values(batch_job, cron_job)] holder: fn(&Value) -> Value,
) {
    let admit = |options| create(&holder(&submitting(options))).with(ten_executors()).run();
    admit("--num-executors 10").assert_untouched();
    assert!(
        admit("--num-executors 11")
            .denial()
            .contains("is over ceilings.application.executors of 10")
    );
    assert!(admit("--executor-memory 128m").denial().starts_with("[heap-too-small]"));
}

#[test]
fn a_cap_that_the_config_map_will_get_is_promised() {
    let job = cron_job(&submitting("--conf spark.dynamicAllocation.enabled=true"));
    let capped = create(&job)
        .with(ten_executors())
        .rule("ceiling", "fix")
        .with(json!({"repairConf": true}))
        .run();
    assert!(
        capped.warning("ceiling").ends_with("will set spark.dynamicAllocation.maxExecutors=10.")
    );
    assert!(!capped.is_patched());
    create(&job).with(ten_executors()).run().denial();
}

#[rstest]
#[case::another_namespace(
    submitting("--num-executors 11 --conf spark.kubernetes.namespace=other"),
    1
)]
#[case::more_options_unseen(submitting("--num-executors 11 $MORE"), 0)]
#[case::mode_unseen(scripted("spark-submit --master k8s://a --num-executors 11 job.jar"), 0)]
#[case::mode_guessed(
    scripted("spark-submit --master k8s://a --num-executors 11 --driver-memory 2g job.jar"),
    2
)]
fn what_is_not_sure_is_not_denied(#[case] pod: Value, #[case] warnings: usize) {
    let outcome = create(&cron_job(&pod)).with(ten_executors()).run();
    assert_eq!((outcome.warnings().len(), outcome.is_patched()), (warnings, false));
}

#[test]
fn a_cron_job_from_before_the_ceiling_is_judged_only_when_it_is_resized() {
    let before = cron_job(&submitting("--num-executors 11"));
    let suspended = before.merged(json!({"spec": {"suspend": true}}));
    update(&before, &suspended).with(ten_executors()).run().assert_untouched();
    update(&before, &cron_job(&submitting("--num-executors 12")))
        .with(ten_executors())
        .run()
        .denial();

    let owners =
        json!({"ownerReferences": [{"apiVersion": "batch/v1", "kind": "CronJob", "name": "s"}]});
    let its_job = batch_job(&submitting("--num-executors 11")).merged(json!({"metadata": owners}));
    create(&its_job).with(ten_executors()).run().assert_untouched();
}

#[test]
fn check_gives_the_same_verdict() {
    let files = [
        ("job.yaml", yaml(&[cron_job(&submitting("--num-executors 11"))])),
        ("s.yaml", ten_executors().to_string()),
    ];
    let report = check("--policy s.yaml --output json job.yaml", &files).json();
    assert_eq!(report["objects"][0]["kind"], "CronJob");
    assert_eq!(rules_of(&report["objects"][0]["findings"]), ["ceiling"]);
}
