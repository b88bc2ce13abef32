//! A fix fits its namespace or queue, or is not made. The bounds are LimitRanger's and the quota
//! controller's, and e2e-tests/tests/test_harm.py holds them against the real ones.

use crate::support::*;

fn workers() -> Value {
    stateful_set(&sized_worker())
}

fn usual_defaults() -> Value {
    json!({"default": {"cpu": "2", "memory": "4Gi"}, "defaultRequest": {"cpu": "500m", "memory": "1Gi"}})
}

#[test]
fn a_template_gets_a_limit_where_the_default_one_would_be_under_its_request() {
    let outcome = create(&workers()).among(&[limit_range(usual_defaults())]).run();
    assert_eq!((outcome.requests(), outcome.limits()), (["3", "7680Mi"], ["3", "7680Mi"]));
}

#[test]
fn a_default_limit_that_holds_the_request_is_left_to_the_limit_range() {
    let range = limit_range(json!({"default": {"cpu": "8", "memory": "16Gi"}}));
    let outcome = create(&workers()).among(&[range]).run();
    assert_eq!((outcome.requests(), outcome.limits()), (["3", "7680Mi"], NONE));
}

#[test]
fn a_default_limit_that_would_break_the_ratio_is_replaced_by_one_that_does_not() {
    let range = json!({"default": {"memory": "32Gi"}, "maxLimitRequestRatio": {"memory": "2"}});
    let outcome = create(&workers()).among(&[limit_range(range)]).run();
    assert_eq!((outcome.requests(), outcome.limits()), (["3", "7680Mi"], ["", "15360Mi"]));
}

#[test]
fn a_request_is_never_under_the_minimum() {
    let master = pod(json!({"command": ["spark-class", "org.apache.spark.deploy.master.Master"]}));
    let range = limit_range(json!({"min": {"memory": "3Gi"}}));
    assert_eq!(create(&stateful_set(&master)).among(&[range]).run().requests(), ["1", "3072Mi"]);
}

#[test]
fn a_resource_over_the_maximum_is_withheld_on_the_template_and_its_pods() {
    let cluster =
        [limit_range(usual_defaults().merged(json!({"max": {"cpu": 4, "memory": "6Gi"}})))];
    let template = create(&workers()).among(&cluster).run();
    assert_eq!((template.requests(), template.limits()), (["3", ""], ["3", ""]));
    let withheld = template.warnings().into_iter().find(|it| it.contains("Withheld")).unwrap();
    assert!(withheld.contains("7680Mi") && withheld.contains("allows 6"), "{withheld}");

    let old_pod = defaulted(&replica(&workers()), ["500m", "1Gi"], ["2", "4Gi"]);
    assert_eq!(create(&old_pod).among(&cluster).run().object["spec"], old_pod["spec"]);
}

#[test]
fn a_maximum_for_pods_counts_sidecars() {
    let sidecar = json!({"name": "logs"}).merged(resources(["1", "1Gi"], ["1", "1Gi"]));
    let main = container(&sized_worker()).merged(resources(NONE, ["3", ""]));
    let pod = sized_worker().with_pod(json!({"spec": {"containers": [main, sidecar]}}));
    let requests = |most: &str| {
        let range = limit_range(json!({"type": "Pod", "max": {"memory": most}}));
        create(&stateful_set(&pod)).among(&[range]).run().requests()[1].to_owned()
    };
    assert_eq!([requests("8703Mi"), requests("8704Mi")], ["", "7680Mi"]);
}

#[rstest]
#[case::both_replicas_fit("requests.cpu", "6", "0", "3")]
#[case::one_does_not("requests.cpu", "5", "0", "")]
#[case::others_have_taken_it("requests.cpu", "8", "3", "")]
#[case::the_short_name("cpu", "5", "0", "")]
#[case::the_limit_that_comes_with_it("limits.cpu", "5", "0", "")]
fn a_quota_must_hold_every_replica(
    #[case] name: &str,
    #[case] hard: &str,
    #[case] used: &str,
    #[case] request: &str,
) {
    let cluster =
        [limit_range(usual_defaults()), quota_using(json!({name: hard}), json!({name: used}))];
    assert_eq!(create(&workers()).among(&cluster).run().requests(), [request, "7680Mi"]);
}

#[test]
fn the_warning_gives_what_is_wanted_and_what_is_left() {
    let budget = quota_using(json!({"requests.cpu": "8"}), json!({"requests.cpu": "3"}));
    let outcome = create(&workers()).among(&[limit_range(usual_defaults()), budget]).run();
    let figures = r#"would take requests.cpu=6, but ResourceQuota "budget" leaves 5"#;
    assert!(outcome.warnings().iter().any(|it| it.contains(figures)), "{:?}", outcome.warnings());
}

#[rstest]
#[case::a_stateful_set_replaces_in_place("StatefulSet", "4")]
#[case::a_deployment_starts_one_more("Deployment", "3")]
fn a_resize_may_use_what_its_old_pods_give_back(#[case] kind: &str, #[case] request: &str) {
    let cluster = [
        limit_range(json!({"defaultRequest": {"cpu": "100m"}})),
        quota_using(json!({"requests.cpu": "9"}), json!({"requests.cpu": "6"})),
    ];
    let stored = create(&holding(kind, &sized_worker())).run().object;
    let larger = stored.with_container(env(&[(CORES, "4"), (POOL, "5g")]));
    assert_eq!(update(&stored, &larger).among(&cluster).run().requests()[0], request);
}

#[test]
fn of_several_defaults_the_cheapest_is_what_the_pod_would_have_cost() {
    let cheap = limit_range(json!({"defaultRequest": {"cpu": "100m"}}));
    let dear =
        limit_range(json!({"default": {"cpu": "6"}})).merged(json!({"metadata": {"name": "wide"}}));
    let cluster = [cheap, dear, quota(json!({"requests.cpu": "2"}))];
    assert_eq!(create(&workers()).among(&cluster).run().requests(), ["", "7680Mi"]);
}

#[test]
fn a_denial_advises_no_limit_that_the_namespace_would_refuse() {
    let advice = |limit: &str| {
        let range = limit_range(json!({"max": {"memory": "4Gi"}}));
        let tight = workers().with_container(resources(NONE, ["3", limit]));
        create(&tight).among(&[range]).run().denial().to_owned()
    };
    assert!(advice("4Gi").contains("Lower SPARK_WORKER_MEMORY to 2047m."), "{}", advice("4Gi"));
    assert!(advice("1Gi").contains("Remove SPARK_WORKER_MEMORY to have it derived."));
}

#[rstest]
fn a_pods_request_may_follow_the_limit_that_a_denial_advises_or_stay(
    #[values(quota(json!({"requests.memory": "5Gi"})), limit_range(json!({"maxLimitRequestRatio": {"memory": "1"}})))]
    bound: Value,
) {
    let tight = sized_worker().with_container(resources(["3", "4Gi"], ["3", "4Gi"]));
    let outcome = create(&tight).among(&[bound]).run();
    assert!(outcome.denial().contains("Lower SPARK_WORKER_MEMORY to"), "{}", outcome.denial());
}

#[test]
fn a_queued_template_whose_request_cannot_be_filled_is_not_denied_for_that() {
    let stored = in_kueue(&workers());
    let larger = stored.with_container(env(&[(CORES, "4"), (POOL, "5g")]));
    let ratio = json!({"oversubscription": {"maxCpuRatio": 2}});
    assert!(update(&stored, &larger).with(ratio).run().rules().contains(&"oversubscription"));
}

#[test]
fn a_best_effort_pod_is_not_filled_into_a_quota_that_would_refuse_it() {
    let scoped = |scope: &str| {
        let budget =
            quota(json!({"requests.cpu": "1"})).merged(json!({"spec": {"scopes": [scope]}}));
        create(&sized_worker()).among(&[budget]).run()
    };
    assert_eq!(scoped("NotBestEffort").requests(), NONE);
    assert_eq!(scoped("Terminating").requests(), ["3", "7680Mi"]);
}

#[rstest]
#[case("13", "13")]
#[case("12", "")]
fn a_group_is_not_raised_over_its_queue(#[case] capability: &str, #[case] reserved: &str) {
    let queue = volcano_queue("default", json!({"cpu": capability}));
    let outcome = create(&group(&conf_of(6))).among(&[queue]).run();
    assert_eq!(outcome.min_resources()[0], reserved);
    assert_eq!(outcome.warning("reservation-too-small").contains("Withheld"), reserved.is_empty());
}

#[rstest]
fn amounts_under_koordinators_names_count_and_are_never_patched(
    #[values("batch", "mid")] class: &str,
) {
    let with_memory = |memory: &str| {
        let amounts = json!({
            format!("kubernetes.io/{class}-cpu"): "2000",
            format!("kubernetes.io/{class}-memory"): memory,
        });
        executor("2", "2048m", NONE, NONE)
            .with_container(json!({"resources": {"requests": amounts, "limits": amounts}}))
    };
    create(&with_memory("2432Mi")).run().assert_untouched();
    let tight = with_memory("2100Mi");
    let outcome = create(&tight).rule("memory-headroom", "fix").run();
    assert_eq!(outcome.object["spec"], tight["spec"]);
    assert!(outcome.warning("memory-headroom").contains("Withheld"));
    let over = create(&with_memory("2432Mi")).with(json!({"ceilings": {"pod": {"cpu": 1}}})).run();
    assert!(over.denial().starts_with("[ceiling]"));
}

#[test]
fn bounds_are_read_only_to_write_and_never_for_the_audit_scanner() {
    let clean = executor("2", "2048m", ["2", "2432Mi"], ["", "2432Mi"]);
    assert!(create(&clean).run().lookups.is_empty());
    let fixed = create(&workers()).run();
    assert!(fixed.lookups.contains(&"list LimitRange".to_owned()));
    assert!(
        create(&workers().with_container(resources(fixed.requests(), NONE)))
            .run()
            .lookups
            .is_empty()
    );

    let scan = policy_host::fixtures::request(&workers(), None)
        .merged(json!({"userInfo": {"username": null}}));
    let scanned = replay(&scan).among(&[quota(json!({"cpu": "1"}))]).run();
    assert_eq!((scanned.requests(), scanned.lookups.len()), (["3", "7680Mi"], 0));
}
