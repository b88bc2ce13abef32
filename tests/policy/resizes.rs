//! A running pod's resources, changed through `pods/resize`.

use policy_host::fixtures;

use crate::support::*;

fn sized(cpu: &str, memory: &str) -> Value {
    executor("4", "4096m", [cpu, memory], ["", memory])
}

fn resize(old: &Value, new: &Value) -> Outcome {
    let settings = json!({
        "rules": {"memory-headroom": "fix", "missing-limits": "deny"},
        "oversubscription": {"maxCpuRatio": 2},
        "ceilings": {"pod": {"memory": "8Gi"}},
    });
    let request = fixtures::request(new, Some(old)).merged(json!({"subResource": "resize"}));
    replay(&request).with(settings).run()
}

#[rstest]
#[case(sized("4", "9Gi"), "[ceiling]")]
#[case(sized("1", "5Gi"), "[oversubscription]")]
#[case(sized("4", "3Gi"), "[memory-over-limit]")]
fn three_rules_judge_it(#[case] new: Value, #[case] rule: &str) {
    let as_replica = |pod: &Value| replica(&stateful_set(pod));
    assert!(resize(&sized("4", "5Gi"), &new).denial().starts_with(rule));
    assert!(resize(&as_replica(&sized("4", "5Gi")), &as_replica(&new)).denial().starts_with(rule));
}

#[test]
fn no_other_rule_does_and_nothing_is_patched() {
    resize(&sized("4", "5Gi"), &sized("2", "4100Mi")).assert_untouched();
    let other = |memory| pod(resources(NONE, ["1", memory]));
    resize(&other("1Gi"), &other("99Gi")).assert_untouched();
}

#[rstest]
#[case(sized("4", "16Gi"), sized("4", "12Gi"), "ceiling")]
#[case(sized("1", "5Gi"), sized("1", "6Gi"), "oversubscription")]
#[case(sized("4", "2Gi"), sized("4", "3Gi"), "memory-over-limit")]
fn a_step_that_makes_nothing_worse_only_warns(
    #[case] old: Value,
    #[case] new: Value,
    #[case] rule: &str,
) {
    assert_eq!(resize(&old, &new).rules(), [rule]);
}
