//! Advice names a size that Spark can have, in the units of the other figures, and where it goes.

use crate::support::*;

fn under_quota(hard: Value, application: Value) -> Outcome {
    create(&kubeflow(application))
        .with(json!({"capacity": {"quotas": true}}))
        .among(&[quota(hard)])
        .run()
}

#[rstest]
#[case::no_room_beside_the_driver(
    json!({"requests.cpu": "1"}),
    "Make the driver and 1 executor no larger than cpu=500m each. A fraction of a core goes in spec.executor.coreRequest.",
    json!({"driver": {"coreRequest": "500m"}, "executor": {"coreRequest": "500m"}})
)]
#[case::a_fraction(
    json!({"requests.cpu": "1500m"}),
    "1 executor, of cpu=500m. A fraction of a core goes in spec.executor.coreRequest.",
    json!({"executor": {"coreRequest": "500m"}})
)]
#[case::too_little_for_a_heap(
    json!({"requests.memory": "2G"}),
    "no larger than memory=953Mi each.",
    json!({"driver": {"memory": "569m"}, "executor": {"memory": "569m"}})
)]
fn following_it_fits_the_quota(#[case] hard: Value, #[case] advice: &str, #[case] followed: Value) {
    let outcome = under_quota(hard.clone(), json!({}));
    assert!(outcome.denial().ends_with(advice), "{}", outcome.denial());
    under_quota(hard, followed).assert_untouched();
}

#[rstest]
fn a_bound_that_no_job_fits_is_to_be_raised(
    #[values(json!({"cpu": "0"}), json!({"memory": "1Gi"}), json!({"pods": "1"}))] hard: Value,
) {
    assert!(under_quota(hard, json!({})).denial().ends_with("have that bound raised."));
}

#[rstest]
#[case(json!({"capacity": {"nodes": [{"cpu": 8, "memory": "8000001Ki"}]}}))]
#[case(json!({"ceilings": {"pod": {"memory": "8000001Ki"}}}))]
fn a_bound_is_in_mebibytes(#[case] settings: Value) {
    let outcome = create(&kubeflow(json!({"executor": {"memory": "8g"}}))).with(settings).run();
    assert!(
        outcome.denial().contains("9011Mi") && outcome.denial().contains("7812Mi"),
        "{}",
        outcome.denial()
    );
}

#[rstest]
fn a_fraction_of_a_core_has_its_field(
    #[values(json!(0.25), json!("250m"), json!("0.25"))] cores: Value,
) {
    let run = check("-", &[("stdin", kubeflow(json!({"driver": {"cores": cores}})).to_string())]);
    assert!(run.stderr.contains("write cores: 1 and coreRequest: 250m"), "{}", run.stderr);
}

#[test]
fn binary_data_leaves_no_room_for_a_repair() {
    let with = |bytes: usize| {
        let binary = json!({"binaryData": {"keytab": "AAAA".repeat(bytes / 3)}});
        create(&driver_config_map(UNBOUNDED).merged(binary)).with(repairing()).run()
    };
    assert!(with(1_040_000).is_patched());
    assert!(with(1_048_000).denial().starts_with("[ceiling]"));
}

#[rstest]
#[case::quotas((0..65).map(|it| quota(json!({"cpu": "9"})).merged(json!({"metadata": {"name": format!("q{it}")}}))).collect())]
#[case::amounts(vec![quota((0..65).map(|it| (format!("requests.a.io/r{it}"), "1")).collect())])]
#[case::ranges(vec![limit_range(json!({})).merged(json!({"spec": {"limits": vec![json!({"type": "Pod"}); 65]}}))])]
fn a_bound_past_the_limit_is_not_dropped_in_silence(#[case] bounds: Vec<Value>) {
    let outcome = create(&kubeflow(json!({})))
        .with(json!({"capacity": {"quotas": true}}))
        .among(&bounds)
        .run();
    assert!(outcome.warning("never-fits").contains("over the limit of 64"));
}
