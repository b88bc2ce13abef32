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
