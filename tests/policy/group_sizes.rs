//! A driver's real conf against a group that is far too large, or was written by hand.

use crate::support::*;

fn submitted(conf: &str, group: Value) -> Admission {
    let joins = "spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=etl\n";
    create(&driver_config_map(&format!("{conf}{joins}"))).among(&[group])
}

fn by_hand(cpu: u64) -> Value {
    bare_group("etl")
        .merged(json!({"spec": {"minResources": {"cpu": cpu.to_string(), "memory": "28Gi"}}}))
}

#[test]
fn a_group_may_hold_up_to_twice_what_the_job_can_use() {
    submitted(&conf_of(6), by_hand(26)).run().assert_untouched();
    assert_eq!(
        submitted(&conf_of(6), by_hand(27)).run().warnings(),
        [
            "[reservation-too-large] PodGroup \"etl\" holds cpu=27, memory=28672Mi, but the driver and 6 executors can use only cpu=13, memory=28438Mi. Lower its minResources to that."
        ]
    );
}

#[rstest]
#[case(DYNAMIC, 26)]
#[case(UNBOUNDED, 9000)]
fn a_dynamic_job_can_use_its_maximum(#[case] conf: &str, #[case] cpu: u64) {
    submitted(conf, by_hand(cpu))
        .rule("dynamic-allocation-unreserved", "ignore")
        .run()
        .assert_untouched();
}

#[test]
fn a_short_group_that_was_written_by_hand_is_warned_and_not_denied() {
    let outcome = submitted(&conf_of(6), by_hand(4)).run();
    assert_eq!(outcome.rules(), ["reservation-mismatch"]);
    assert!(outcome.warnings()[0].ends_with("Raise its minResources to that."));
}

#[test]
fn a_group_that_is_short_of_one_resource_is_told_to_lower_only_the_other() {
    let group = by_hand(9).merged(json!({"spec": {"minResources": {"memory": "100Gi"}}}));
    let outcome = submitted(&conf_of(6), group).run();
    assert_eq!(outcome.rules(), ["reservation-mismatch", "reservation-too-large"]);
    assert!(outcome.warnings()[1].contains(
        "holds memory=102400Mi, but the driver and 6 executors can use only memory=28438Mi."
    ));
}

fn reserving() -> Value {
    json!({"dynamicAllocation": {"reserve": "max"}, "repairConf": true, "rules": {"reservation-mismatch": "fix"}})
}

fn of_cpu_alone(cpu: u64) -> Value {
    bare_group("etl").merged(json!({"spec": {"minResources": {"cpu": cpu.to_string()}}}))
}

#[rstest]
fn a_resource_that_a_hand_written_group_leaves_out_only_warns(
    #[values("deny", "fix")] action: &str,
) {
    let run = |cpu| {
        submitted(DYNAMIC, of_cpu_alone(cpu))
            .with(json!({"dynamicAllocation": {"reserve": "max"}}))
            .rule("reservation-mismatch", action)
            .run()
    };
    assert!(run(13).warnings()[0].ends_with("holds cpu=13. Raise its minResources to that."));
    assert!(run(12).denial().starts_with("[reservation-mismatch]"));
}

#[rstest]
fn a_job_is_capped_by_the_resources_that_its_group_names(#[values(DYNAMIC, UNBOUNDED)] conf: &str) {
    let stored = without_notices(&submitted(conf, of_cpu_alone(9)).with(reserving()).run().object);
    let properties = stored["data"]["spark.properties"].as_str().unwrap();
    assert!(properties.ends_with("spark.dynamicAllocation.maxExecutors=4\n"), "{properties}");
}

#[test]
fn a_static_job_over_its_hand_written_group_is_denied_only_where_jobs_are_held_to_theirs() {
    let run = |settings| submitted(&conf_of(6), by_hand(4)).with(settings).run();
    assert!(run(reserving()).denial().starts_with("[reservation-mismatch]"));
    assert_eq!(run(json!({"dynamicAllocation": {"reserve": "max"}})).warnings().len(), 1);
}

#[rstest]
#[case(json!({"enforce": false}))]
#[case(json!({"rules": {"reservation-too-small": "warn"}}))]
fn a_true_declaration_is_not_blamed_for_a_group_that_was_never_raised(#[case] settings: Value) {
    let declared = bare_group("etl").annotated("spark-sizing/conf", &conf_of(6));
    let stored = create(&declared).with(settings.clone()).run().object;
    assert_eq!(
        submitted(&conf_of(6), stored).with(settings).run().warnings(),
        [
            "[reservation-mismatch] the submitted conf needs cpu=13, memory=28438Mi for the driver and 6 executors, but PodGroup \"etl\" holds nothing. Raise its minResources to that."
        ]
    );
}
