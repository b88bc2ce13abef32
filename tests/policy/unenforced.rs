//! `enforce: false` changes and refuses nothing, says what would happen, and strands nothing.

use crate::support::*;

const SIZES: &[(&str, &str)] = &[(CORES, "2"), (POOL, "2g")];

fn off() -> Value {
    json!({"enforce": false})
}

#[test]
fn a_fix_is_only_told() {
    let outcome = create(&stateful_set(&worker(SIZES, NONE, NONE))).with(off()).run();
    assert!(!outcome.is_patched());
    let [warning] = outcome.warnings()[..] else { panic!("{outcome:?}") };
    assert!(
        warning.ends_with(
            "If enforced, the policy would set requests.cpu=2 and requests.memory=4224Mi."
        )
    );
}

#[test]
fn a_repair_is_only_told() {
    let outcome = create(&driver_config_map(UNBOUNDED)).with(repairing()).with(off()).run();
    assert!(!outcome.is_patched());
    assert!(
        outcome.warnings()[0]
            .ends_with(&format!("If enforced, the policy would set {MAXIMUM}=10."))
    );
}

#[rstest]
#[case::over_its_limit(stateful_set(&worker(SIZES, NONE, ["2", "1Gi"])), "memory-over-limit")]
#[case::conf(driver_config_map("spark.executor.memory=1.5g"), "size-syntax")]
#[case::malformed(kubeflow(json!({"driver": []})), "size-syntax")]
#[case::group(group("").merged(json!({"spec": {"minMember": 3}})), "gang-deadlock")]
fn a_denial_is_only_told(#[case] object: Value, #[case] rule: &str) {
    assert!(create(&object).run().denial().contains(&format!("[{rule}] ")));
    let outcome = create(&object).with(off()).run();
    let told = format!("[{rule}] would be denied if enforced: ");
    assert!(outcome.warnings().iter().any(|warning| warning.starts_with(&told)), "{outcome:?}");
    assert!(!outcome.is_patched());
}

#[test]
fn filled_values_are_copied_back_until_a_resize() {
    let manifest = stateful_set(&worker(SIZES, NONE, NONE));
    let stored = create(&manifest).run().object;
    assert_eq!(update(&stored, &manifest).with(off()).run().object, stored);
    let larger = stateful_set(&worker(&[(CORES, "4"), (POOL, "2g")], NONE, NONE));
    assert_eq!(update(&stored, &larger).with(off()).run().object, larger);
}

#[test]
fn a_limit_ranges_default_is_still_raised_to_the_request() {
    let note = "LimitRanger plugin set: cpu limit for container executor";
    let pod = executor("2", "1g", ["2", "1408Mi"], ["500m", "1408Mi"]);
    let outcome = create(&pod.annotated("kubernetes.io/limit-ranger", note)).with(off()).run();
    assert_eq!(outcome.limits(), ["2", "1408Mi"]);
}
