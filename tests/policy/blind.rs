//! What the policy cannot look up causes no denial, no unchecked write and no loss of a filled value.

use crate::support::*;

type Blindness = fn(Admission) -> Admission;

const BLINDNESSES: [Blindness; 5] = [
    Admission::without_lookups,
    |admission| admission.withholding("get"),
    |admission| admission.withholding("list"),
    |admission| admission.withholding("watch"),
    |admission| admission.failing(|_| "connection reset".to_owned()),
];

fn blindly(admission: &Admission) -> impl Iterator<Item = Outcome> {
    BLINDNESSES.into_iter().map(|blind| blind(admission.clone()).run())
}

#[test]
fn a_template_gets_no_amount_and_says_what_its_pods_will_get() {
    for outcome in blindly(&create(&stateful_set(&sized_worker()))) {
        assert!(!outcome.is_patched());
        let promise = "will get requests.cpu=3 and requests.memory=7680Mi";
        assert!(outcome.warning("missing-requests").contains(promise), "{:?}", outcome.warnings());
    }
    for outcome in blindly(&create(&replica(&stateful_set(&sized_worker())))) {
        assert_eq!(outcome.requests(), ["3", "7680Mi"]);
    }
}

#[test]
fn a_template_still_gets_its_variables() {
    for outcome in blindly(&create(&stateful_set(&worker(&[], NONE, ["3", "3Gi"])))) {
        assert_eq!(outcome.variables(), ["3", "1280m"]);
    }
}

#[test]
fn a_template_that_kueue_counts_is_filled() {
    for outcome in blindly(&create(&in_kueue(&stateful_set(&sized_worker())))) {
        assert_eq!(outcome.requests(), ["3", "7680Mi"]);
    }
}

#[test]
fn a_pod_that_shows_defaults_is_only_made_valid() {
    let valid = defaulted(&replica(&stateful_set(&sized_worker())), ["1", "1Gi"], ["2", "8Gi"]);
    for outcome in blindly(&create(&valid)) {
        assert_eq!(outcome.object["spec"], valid["spec"]);
    }
    let note = "LimitRanger plugin set: cpu limit for container executor";
    let invalid = executor("2", "2048m", ["2", "2432Mi"], ["1", "2432Mi"])
        .annotated("kubernetes.io/limit-ranger", note);
    for outcome in blindly(&create(&invalid)) {
        assert_eq!(outcome.limits(), ["2", "2432Mi"]);
    }
}

#[test]
fn a_default_that_a_second_limit_range_wrote_its_note_over_denies_no_replica() {
    let note = "LimitRanger plugin set: memory limit for container worker";
    let pod = replica(&stateful_set(&sized_worker()))
        .with_container(resources(["100m", "8Gi"], ["", "8Gi"]))
        .annotated("kubernetes.io/limit-ranger", note);
    for outcome in blindly(&create(&pod).with(json!({"oversubscription": {"maxCpuRatio": 2}}))) {
        assert_eq!(outcome.rules(), ["oversubscription"]);
    }
}

#[test]
fn a_denial_advises_no_request_that_could_not_be_checked() {
    let admission = create(&stateful_set(&worker(&[], NONE, NONE))).rule("worker-unsized", "deny");
    for outcome in blindly(&admission) {
        assert!(
            outcome.denial().ends_with("Set SPARK_WORKER_CORES=1 and SPARK_WORKER_MEMORY=1024m.")
        );
    }
}

#[test]
fn a_best_effort_workload_is_not_filled_into_a_quota_when_only_one_kind_can_be_read() {
    let scoped =
        [quota(json!({"limits.cpu": 40})).merged(json!({"spec": {"scopes": ["NotBestEffort"]}}))];
    let template = create(&stateful_set(&sized_worker())).among(&scoped).blind_to("ResourceQuota");
    assert_eq!(template.run().requests(), NONE);
    let pod = create(&sized_worker()).among(&scoped).blind_to("LimitRange").run();
    assert_eq!(pod.requests(), NONE);
    assert!(pod.warning("missing-requests").contains("Withheld"));
}

#[test]
fn no_list_is_made_before_the_servers_own_access_is_proved() {
    let refused = create(&sized_worker()).withholding("get").run();
    assert!(!refused.lookups.is_empty());
    assert!(refused.lookups.iter().all(|it| !it.starts_with("list")), "{:?}", refused.lookups);
}

#[rstest]
#[case::a_restart(restarted)]
#[case::a_resize(|stored: &Value| stored.with_container(env(&[(CORES, "4"), (POOL, "5g")])))]
fn an_update_keeps_what_was_filled(#[case] edit: fn(&Value) -> Value) {
    let range = limit_range(json!({"default": {"cpu": "2", "memory": "4Gi"}}));
    let stored = create(&stateful_set(&sized_worker())).among(&[range]).run().object;
    for outcome in blindly(&update(&stored, &edit(&stored))) {
        assert_eq!((outcome.requests(), outcome.limits()), (["3", "7680Mi"], ["3", "7680Mi"]));
    }
}

#[test]
fn a_size_in_an_unreadable_config_map_keeps_its_request_and_is_not_denied() {
    let conf =
        config_map(json!({"spark-env.sh": "SPARK_WORKER_CORES=3\nSPARK_WORKER_MEMORY=5g\n"}));
    let workers = stateful_set(&worker(&[], NONE, NONE).mounting_conf("/opt/spark/conf"));
    let stored = create(&workers).among(&[conf]).run().object;
    let failing =
        |admission: Admission| admission.rule("size-hidden", "deny").withholding("get").run();
    assert_eq!(failing(update(&stored, &restarted(&stored))).requests(), ["3", "7680Mi"]);
    assert_eq!(failing(create(&workers)).rules(), ["size-hidden"]);
}
