//! Reservations, and a PodGroup's life.

use crate::support::*;

const SPARK_NAMED: &str = "spark-0123456789abcdef0123456789abcdef-podgroup";
const INITIAL: [&str; 2] = ["3", "6937Mi"];
const MAXIMUM: [&str; 2] = ["13", "29462Mi"];

fn reserving() -> Value {
    group(DYNAMIC).annotated(RESERVE, "true")
}

fn coscheduling(group: &Value) -> Value {
    group.merged(json!({"apiVersion": "scheduling.x-k8s.io/v1alpha1"}))
}

fn with_spec(group: &Value, spec: Value) -> Value {
    group.merged(json!({"spec": spec}))
}

#[rstest]
#[case::annotated(reserving(), json!({}), MAXIMUM)]
#[case::any_letter_case(group(DYNAMIC).annotated(RESERVE, "TRUE"), json!({}), MAXIMUM)]
#[case::sites_key(group(DYNAMIC).annotated("example.com/max", "true"), json!({"reserveAnnotations": ["example.com/max"]}), MAXIMUM)]
#[case::always(group(DYNAMIC), json!({"reserve": "max"}), MAXIMUM)]
#[case::never(reserving(), json!({"reserve": "initial"}), INITIAL)]
#[case::coscheduling_holds_nothing(coscheduling(&reserving()), json!({"reserve": "max"}), INITIAL)]
#[case::largest_of_three(group(&format!("{DYNAMIC}spark.executor.instances 3\nspark.dynamicAllocation.initialExecutors 2")), json!({"reserve": "initial"}), ["7", "15947Mi"])]
#[case::executors_only(reserving().annotated("spark-sizing/role", "executor"), json!({}), ["12", "27030Mi"])]
#[case::driver_only(group(DYNAMIC).annotated("spark-sizing/role", "driver"), json!({}), ["1", "2432Mi"])]
fn what_is_reserved(
    #[case] group: Value,
    #[case] dynamic_allocation: Value,
    #[case] total: [&str; 2],
) {
    let outcome = create(&group).with(json!({"dynamicAllocation": dynamic_allocation})).run();
    assert_eq!((outcome.min_resources(), outcome.rules()), (total, vec!["reservation-too-small"]));
}

#[test]
fn dynamic_allocation_unreserved() {
    let message = "[dynamic-allocation-unreserved] dynamic allocation is on, but the queue counts only the executors that it starts with (1). \
        Add the annotation spark-sizing/reserve-max-executors: \"true\" to reserve the maximum.";
    let outcome = create(&group(DYNAMIC)).run();
    assert_eq!((outcome.min_resources(), outcome.warnings()[1]), (INITIAL, message));
    assert_eq!(
        create(&group(DYNAMIC)).rule("dynamic-allocation-unreserved", "deny").run().denial(),
        message
    );
}

#[rstest]
#[case("")]
#[case("spark.dynamicAllocation.maxExecutors=2147483647")]
fn reservation_unbounded(#[case] maximum: &str) {
    assert_eq!(
        create(
            &group(&format!("spark.dynamicAllocation.enabled=true\n{maximum}"))
                .annotated(RESERVE, "true")
        )
        .run()
        .denial(),
        "[reservation-unbounded] the maximum is to be reserved, but spark.dynamicAllocation.maxExecutors is unset or unlimited. \
         Set it to the most executors that the job may have."
    );
}

#[test]
fn each_resource_is_raised_and_none_lowered() {
    let template = with_spec(
        &reserving(),
        json!({"minResources": {"cpu": 20, "memory": "3Gi", "example.com/x": "1"}, "future": [1]}),
    );
    let outcome = create(&template).run();
    assert_eq!(
        outcome.object["spec"],
        template["spec"].merged(json!({"minResources": {"memory": "29462Mi"}}))
    );
    assert_eq!(
        create(&template).with(json!({"mutate": false})).run().denial(),
        "[reservation-too-small] minResources holds cpu=20, example.com/x=1, memory=3072Mi, too little for the driver and 6 executors. Set minResources.memory=29462Mi."
    );
}

#[rstest]
#[case::driver(bare_group(SPARK_NAMED), json!({"minMember": 1000}), "minMember waits for 1000 pods, but executors come only from a running driver. Set minMember to 1; minResources holds the executors' room.")]
#[case::tasks(group(""), json!({"minMember": 3, "minTaskMember": {"driver": 1, "executor": 2}}), "minTaskMember waits for 3 pods, but executors come only from a running driver. Count only the driver; minResources holds the executors' room.")]
#[case::executors_only(group("").annotated("spark-sizing/role", "executor"), json!({"minMember": 3}), "minMember waits for 3 executors, but the application starts with 2. Lower it to 2.")]
fn gang_deadlock(#[case] group: Value, #[case] spec: Value, #[case] message: &str) {
    assert_eq!(
        create(&with_spec(&group, spec)).run().denial(),
        format!("[gang-deadlock] {message}")
    );
}

#[test]
fn a_gang_of_executors_may_wait_for_all_that_start() {
    let client = with_spec(&group("spark.submit.deployMode=client"), json!({"minMember": 2}));
    assert_eq!(create(&client).run().min_resources(), ["2", "2816Mi"]);
}

#[rstest]
#[case::another_workload(with_spec(&bare_group("training"), json!({"minMember": 1000})))]
#[case::volcanos_own(group_owned_by(&kubeflow(json!({}))).merged(json!({"metadata": {"name": "podgroup-7d0c2f0e-5b1a-4c56-9a55-0d6a3f0b1c11"}})))]
#[case::kubernetes_own(reserving().merged(json!({"apiVersion": "scheduling.k8s.io/v1alpha1"})))]
#[case::sized_by_hand(with_spec(&bare_group(SPARK_NAMED), json!({"minResources": {"cpu": "2", "memory": "3Gi"}})))]
#[case::malformed(with_spec(&bare_group("training"), json!({"minResources": []})))]
fn untouched(#[case] group: Value) {
    let outcome = create(&group).among(&[]).run();
    outcome.assert_untouched();
    assert!(outcome.lookups.is_empty());
}

#[rstest]
#[case::reserved(create(&group("spark.executor.memory=960m")).run().object, json!({"memory": "4Gi"}))]
#[case::too_small(with_spec(&reserving(), json!({"minResources": {"memory": "1024Mi"}})), json!({"memory": "1Gi"}))]
#[case::deadlocked(with_spec(&group("spark.driver.memory=x"), json!({"minMember": 9})), json!({}))]
#[case::operators(group_owned_by(&kubeflow(json!({}))), json!({}))]
fn a_schedulers_status_update_always_passes(#[case] old: Value, #[case] respelled: Value) {
    let new = with_spec(&old, json!({"minResources": respelled}))
        .merged(json!({"status": {"phase": "Pending"}}));
    for mutate in [true, false] {
        let outcome = update(&old, &new).among(&[]).with(json!({"mutate": mutate})).run();
        outcome.assert_untouched();
        assert!(outcome.lookups.is_empty());
    }
}

#[test]
fn a_pending_group_follows_its_declaration() {
    let old = create(&reserving()).run().object;
    let redeclared = |conf: &str| update(&old, &old.annotated("spark-sizing/conf", conf)).run();
    assert_eq!(redeclared(&DYNAMIC.replace('6', "1")).min_resources(), INITIAL);
    assert_eq!(redeclared(&DYNAMIC.replace('6', "7")).min_resources(), ["15", "33967Mi"]);
    let undeclared = old.merged(json!({"metadata": {"annotations": {"spark-sizing/conf": null}}}));
    assert_eq!(update(&old, &undeclared).run().min_resources(), MAXIMUM);
}

#[test]
fn a_group_that_has_left_pending_is_never_denied_or_raised_further() {
    let old = create(&reserving()).run().object.merged(json!({"status": {"phase": "Running"}}));
    let grown = old.annotated("spark-sizing/conf", &DYNAMIC.replace('6', "60"));
    let outcome = update(&old, &grown).run();
    assert!(
        !outcome.is_patched()
            && outcome.warnings()[0].ends_with("It has left Pending, so it stays as it is.")
    );

    let reverted = with_spec(&grown, json!({"minResources": {"cpu": "1"}, "minMember": 5}));
    let outcome = update(&old, &reverted).run();
    assert_eq!(outcome.min_resources(), MAXIMUM);
    assert_eq!(outcome.rules().last(), Some(&"gang-deadlock"));
    assert!(update(&old, &reverted).with(json!({"mutate": false})).run().response.accepted);
}
