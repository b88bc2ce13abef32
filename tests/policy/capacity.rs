//! `never-fits`, against each kind of bound, and the look-ups that it may make.

use policy_host::HostCall;

use crate::support::*;

fn with_queues(object: &Value, cluster: &[Value]) -> Admission {
    create(object)
        .among(cluster)
        .with(json!({"capacity": {"queues": true}}))
        .rule("queue-undercount", "ignore")
}

fn with_quotas(object: &Value, cluster: &[Value]) -> Admission {
    create(object).among(cluster).with(json!({"capacity": {"quotas": true}}))
}

fn on_nodes(object: &Value) -> Outcome {
    let nodes =
        json!([{"cpu": 15, "memory": "58Gi"}, {"cpu": 7, "memory": "200Gi", "nvidia.com/gpu": 1}]);
    create(object).with(json!({"capacity": {"nodes": nodes}})).run()
}

fn with_executor(fields: Value) -> Value {
    job_of(500).merged(json!({"spec": {"executor": fields}}))
}

fn gpus(quantity: u64) -> Value {
    json!({"name": "nvidia.com/gpu", "quantity": quantity})
}

#[rstest]
#[case(json!({"cores": 15}))]
#[case(json!({"cores": 7, "memory": "100g", "gpu": gpus(1)}))]
fn a_pod_needs_to_fit_only_one_shape(#[case] executor: Value) {
    on_nodes(&with_executor(executor)).assert_untouched();
}

#[rstest]
#[case(json!({"cores": 96}), "cpu=96, and fits no node: the nearest, capacity.nodes[0], gives cpu=15. The largest pod that fits has cpu=15.")]
#[case::each_fits_another(json!({"cores": 8, "memory": "100g"}), "cpu=8, and fits no node: the nearest, capacity.nodes[1], gives cpu=7.")]
#[case::only_one_shape_has_gpus(json!({"cores": 8, "gpu": gpus(1)}), "cpu=8, and fits no node: the nearest, capacity.nodes[1], gives cpu=7.")]
#[case::overhead_counts(json!({"cores": 15, "memory": "58g"}), "memory=65331Mi, and fits no node: the nearest, capacity.nodes[0], gives memory=59392Mi.")]
fn a_pod_that_fits_no_shape_denies_its_application(#[case] executor: Value, #[case] message: &str) {
    let outcome = on_nodes(&with_executor(executor));
    assert!(
        outcome
            .denial()
            .starts_with(&format!("[never-fits] the executor's pod would request {message}")),
        "{outcome:?}"
    );
}

#[test]
fn a_template_is_denied_as_it_is_after_fixes_and_its_replica_is_only_warned() {
    let workers = stateful_set(&worker(&[(CORES, "16"), (POOL, "8g")], NONE, NONE));
    assert!(on_nodes(&workers).denial().contains("the pod would request cpu=16"));
    assert_eq!(on_nodes(&replica(&workers)).rules(), ["missing-requests", "never-fits"]);
}

fn in_volcano(application: &Value) -> Value {
    application.merged(
        json!({"spec": {"batchScheduler": "volcano", "batchSchedulerOptions": {"queue": "etl"}}}),
    )
}

#[rstest]
#[case(group(&conf_of(6)).merged(json!({"spec": {"queue": "etl"}})))]
#[case(in_volcano(&job_of(6)))]
fn a_group_over_its_queues_capability_is_denied(#[case] job: Value) {
    assert_eq!(
        with_queues(&job, &[volcano_queue("etl", json!({"cpu": 8}))]).run().denial(),
        "[never-fits] the job's PodGroup would wait for cpu=13, but the capability of Queue \"etl\" allows cpu=8. The largest that fits is the driver and 3 executors."
    );
    for capability in [json!({"cpu": 13}), json!({"cpu": 0}), json!(null)] {
        assert!(
            !with_queues(&job, &[volcano_queue("etl", capability)])
                .run()
                .rules()
                .contains(&"never-fits")
        );
    }
}

#[test]
fn a_job_that_starts_but_never_reaches_its_maximum_is_warned() {
    let queue = [volcano_queue("default", json!({"cpu": 8}))];
    let run = |group: &Value| {
        with_queues(group, &queue).rule("dynamic-allocation-unreserved", "ignore").run()
    };
    assert_eq!(
        run(&group(DYNAMIC)).warnings()[1],
        "[never-fits] the driver and 6 executors at full size would take cpu=13, but the capability of Queue \"default\" allows cpu=8. The largest that fits is the driver and 3 executors."
    );
    assert!(run(&group(DYNAMIC).annotated(RESERVE, "true")).denial().starts_with("[never-fits]"));
}

#[test]
fn a_group_that_has_started_is_not_denied_when_its_queue_shrinks() {
    let running =
        create(&group(&conf_of(6))).run().object.merged(json!({"status": {"phase": "Running"}}));
    let queue = [volcano_queue("default", json!({"cpu": 8}))];
    let edited = update(&running, &running.annotated("spark-sizing/conf", &conf_of(5)));
    let outcome = edited.among(&queue).with(json!({"capacity": {"queues": true}})).run();
    assert!(outcome.rules().contains(&"never-fits"));
}

fn counted_as_thirteen() -> Value {
    in_kueue(&job_of(6).merged(
        json!({"spec": {"driver": {"coreRequest": "1"}, "executor": {"coreRequest": "2"}}}),
    ))
}

fn nominal(cpu: u64) -> Value {
    json!({"nominalQuota": cpu})
}

#[rstest]
#[case("v1beta2", json!({}), vec![nominal(8)], Some("the quota of ClusterQueue \"shared\" allows cpu=8. The largest that fits is the driver and 3 executors."))]
#[case::older("v1beta1", json!({}), vec![nominal(8)], Some("allows cpu=8."))]
#[case::exactly("v1beta2", json!({}), vec![nominal(13)], None)]
#[case::borrows_any("v1beta2", json!({"cohortName": "all"}), vec![nominal(8)], None)]
#[case::borrows_any_older("v1beta1", json!({"cohort": "all"}), vec![nominal(8)], None)]
#[case::borrows_too_little("v1beta2", json!({"cohortName": "all"}), vec![json!({"nominalQuota": 8, "borrowingLimit": "4"})], Some("allows cpu=12."))]
#[case::executors_share_a_flavor("v1beta2", json!({}), vec![nominal(8), nominal(8)], Some("6 executors would take cpu=12, but any one flavor"))]
#[case::the_tighter_bound_is_named("v1beta2", json!({}), vec![nominal(8), nominal(4)], Some("allows cpu=8. The largest that fits is 4 executors."))]
#[case::the_driver_may_have_another("v1beta2", json!({}), vec![nominal(12), nominal(1)], None)]
fn kueues_bound_is_all_that_the_queue_could_have(
    #[case] version: &str,
    #[case] cohort: Value,
    #[case] flavors: Vec<Value>,
    #[case] denial: Option<&str>,
) {
    let outcome =
        with_queues(&counted_as_thirteen(), &kueue_queues(version, cohort, &flavors)).run();
    match denial {
        Some(denial) => assert!(outcome.denial().contains(denial), "{outcome:?}"),
        None => outcome.assert_untouched(),
    }
}

#[test]
fn kueue_admits_a_stateful_set_whole_and_a_deployment_pod_by_pod() {
    let queues = kueue_queues("v1beta2", json!({}), &[nominal(8)]);
    let run = |kind| {
        with_queues(
            &in_kueue(&holding(kind, &worker(&[(CORES, "6"), (POOL, "6g")], NONE, NONE))),
            &queues,
        )
        .run()
    };
    assert!(run("StatefulSet").denial().contains("as Kueue counts, 2 pods would take cpu=12"));
    assert_eq!(run("Deployment").rules(), ["missing-requests", "never-fits"]);
}

#[test]
fn a_job_is_held_against_its_queue_as_it_is_after_the_repair() {
    let queues = kueue_queues("v1beta2", json!({}), &[nominal(8)]);
    let admission = with_queues(&in_kueue(&job_of(6)), &queues);
    assert_eq!(admission.run().rules(), ["never-fits"]);
    let repaired =
        admission.with(json!({"repairConf": true})).rule("queue-undercount", "fix").run();
    assert!(repaired.denial().contains("the driver and 6 executors would take cpu=13"));
}

#[rstest]
#[case(quota(json!({"requests.cpu": "2"})), "the driver and 1 executor would take cpu=3, but ResourceQuota \"budget\" allows cpu=2. The largest that fits is the driver and 1 executor, of cpu=1.")]
#[case(quota(json!({"limits.memory": "5Gi"})), "the driver and 1 executor would take limits.memory=5913Mi, but ResourceQuota \"budget\" allows limits.memory=5120Mi.")]
#[case(quota(json!({"count/pods": "1"})), "the driver and 1 executor would take pods=2, but ResourceQuota \"budget\" allows pods=1. No size would fit, so have that bound raised.")]
#[case(quota(json!({"limits.cpu": "100"})), "ResourceQuota \"budget\" demands limits.cpu, which the driver lacks. Set ")]
#[case(limit_range(json!({"max": {"memory": "4Gi"}})), "the executor's container would take memory=4505Mi, but LimitRange \"bounds\" allows memory=4096Mi. The largest container that fits has memory=4096Mi.")]
#[case(limit_range(json!({"type": "Pod", "max": {"cpu": "1500m"}})), "the executor's pod would take cpu=2, but LimitRange \"bounds\" allows cpu=1500m.")]
#[case(limit_range(json!({"type": "Pod", "max": {"cpu": "20"}})), "LimitRange \"bounds\" demands limits.cpu, which the driver lacks. Set ")]
fn a_namespaces_bound_denies_the_first_object_that_shows_the_job(
    #[case] bound: Value,
    #[case] message: &str,
) {
    for job in [job_of(6), driver_config_map(&conf_of(6)), group(&conf_of(6))] {
        let outcome = with_quotas(&job, std::slice::from_ref(&bound)).run();
        assert!(outcome.denial().starts_with(&format!("[never-fits] {message}")), "{outcome:?}");
    }
}

/// An application, a template and a pod, in which Spark's own container states everything.
fn beside(other: &Value, is_init: bool) -> [Value; 3] {
    let (field, list) =
        if is_init { ("initContainers", "initContainers") } else { ("sidecars", "containers") };
    let other = other.merged(json!({"name": "logs"}));
    let executor = json!({"coreLimit": "2", field: [other]});
    let spec = json!({"driver": {"coreLimit": "1"}, "executor": executor});
    let mut pod = worker(&[(CORES, "2"), (POOL, "2g")], ["2", "6Gi"], ["2", "6Gi"]);
    let mut containers = pod["spec"][list].as_array().cloned().unwrap_or_default();
    containers.push(other);
    pod["spec"][list] = containers.into();
    [job_of(1).merged(json!({"spec": spec})), stateful_set(&pod), pod]
}

#[rstest]
#[case(resources(["4", ""], NONE), limit_range(json!({"max": {"cpu": "2"}})), "container \"logs\" would take cpu=4, but LimitRange \"bounds\" allows cpu=2.")]
#[case(resources(["", "1Gi"], ["", "9Gi"]), limit_range(json!({"max": {"memory": "8Gi"}})), "container \"logs\" would take memory=9216Mi")]
#[case(json!({}), quota(json!({"requests.cpu": "99"})), "container \"logs\" lacks. Give that container requests.cpu.")]
#[case(resources(["1", ""], NONE), quota(json!({"limits.cpu": "99"})), "container \"logs\" lacks. Give that container limits.cpu.")]
fn a_namespace_checks_every_container(
    #[case] other: Value,
    #[case] bound: Value,
    #[case] message: &str,
    #[values(false, true)] is_init: bool,
) {
    let cluster = [bound];
    for object in beside(&other, is_init) {
        let outcome = with_quotas(&object, &cluster).run();
        assert!(outcome.denial().contains(message), "{outcome:?}");
    }
    for object in beside(&resources(NONE, ["1", "1Gi"]), is_init) {
        with_quotas(&object, &cluster).run().assert_untouched();
    }
}

#[test]
fn a_default_gives_another_container_what_a_quota_demands() {
    let cluster = [
        quota(json!({"cpu": "99", "limits.cpu": "99"})),
        limit_range(json!({"default": {"cpu": "500m"}})),
    ];
    for object in beside(&json!({}), false) {
        with_quotas(&object, &cluster).run().assert_untouched();
    }
}

#[test]
fn a_change_to_another_containers_limit_is_no_resize() {
    let [old, new] = ["1", "4"].map(|limit| beside(&resources(["1", ""], [limit, ""]), false));
    let ceilings = json!({"ceilings": {"cluster": {"cpu": 1}}});
    assert!(create(&new[1]).with(ceilings.clone()).run().denial().starts_with("[ceiling]"));
    update(&old[1], &new[1]).with(ceilings).run().assert_untouched();
}

#[rstest]
#[case::scoped(vec![quota(json!({"cpu": "1"})).merged(json!({"spec": {"scopes": ["Terminating"]}}))])]
#[case::selected(vec![quota(json!({"cpu": "1"})).merged(json!({"spec": {"scopeSelector": {"matchExpressions": [{"scopeName": "Terminating", "operator": "Exists"}]}}}))])]
#[case::elsewhere(vec![quota(json!({"cpu": "1"})).in_namespace("other")])]
#[case::used_up(vec![quota(json!({"cpu": "13"})).merged(json!({"status": {"used": {"cpu": "13"}}}))])]
#[case::limit_by_default(vec![quota(json!({"limits.cpu": "100"})), limit_range(json!({"default": {"cpu": "500m"}}))])]
fn what_may_not_bind_the_job_is_left_out(#[case] cluster: Vec<Value>) {
    with_quotas(&job_of(6), &cluster).run().assert_untouched();
}

#[test]
fn a_limit_that_the_policy_will_fill_satisfies_a_quota() {
    let outcome = with_quotas(&job_of(6), &[quota(json!({"limits.cpu": "9"}))])
        .rule("missing-limits", "fix")
        .run();
    assert_eq!(
        outcome.warnings(),
        [
            "[never-fits] the driver and 6 executors at full size would take limits.cpu=13, but ResourceQuota \"budget\" allows limits.cpu=9. The largest that fits is the driver and 4 executors."
        ]
    );
}

#[test]
fn each_list_follows_its_permissions_and_is_made_once() {
    let lookups =
        with_quotas(&stateful_set(&worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE)), &[])
            .run()
            .lookups;
    let expected = [
        "ResourceQuota spark-sizing-probe",
        "can list resourcequotas",
        "can watch resourcequotas",
        "list ResourceQuota",
        "LimitRange spark-sizing-probe",
        "can list limitranges",
        "can watch limitranges",
        "list LimitRange",
    ];
    assert_eq!(lookups, expected);
}

#[rstest]
fn a_list_that_would_hang_is_never_made(#[values("list", "watch")] verb: &'static str) {
    let outcome = with_quotas(&job_of(6), &[quota(json!({"cpu": "1"}))]).withholding(verb).run();
    assert_eq!(
        outcome.warnings()[0],
        "[never-fits] it is not checked against the namespace's ResourceQuotas (access not granted). Let the policy read that, as policy.yaml does."
    );
    assert!(outcome.lookups.contains(&format!("can {verb} resourcequotas")));
    assert!(!outcome.lookups.iter().any(|lookup| lookup.starts_with("list ")));
}

#[rstest]
fn a_failed_look_up_only_warns(
    #[values(HostCall::not_granted, HostCall::not_found, |_: &HostCall| "timed out".to_owned())]
    failure: fn(&HostCall) -> String,
    #[values(counted_as_thirteen(), in_volcano(&job_of(6)))] job: Value,
) {
    let outcome =
        with_queues(&job, &[]).with(json!({"capacity": {"quotas": true}})).failing(failure).run();
    assert_eq!(outcome.rules(), ["never-fits"; 3]);
    assert!(!outcome.lookups.iter().any(|lookup| lookup.starts_with("list ")));
}

#[test]
fn what_comes_in_bursts_or_runs_already_makes_no_look_up() {
    let both = json!({"lookups": true, "capacity": {"queues": true, "quotas": true}});
    let workers =
        create(&in_kueue(&stateful_set(&worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE))))
            .run()
            .object;
    for admission in [
        create(&in_kueue(&executor("1", "1g", ["1", "1408Mi"], ["", "1408Mi"]))),
        create(&replica(&workers)),
        update(&workers, &workers.merged(json!({"spec": {"replicas": 9}}))),
        create(&pod(json!({}))),
        create(&job_of(6)).rule("never-fits", "ignore"),
    ] {
        let outcome = admission.with(both.clone()).run();
        assert_eq!((outcome.warnings().len(), outcome.lookups.len()), (0, 0), "{outcome:?}");
    }
}
