//! Doing what a message says clears its finding, and raises no other.

use crate::support::*;

/// The word after `lead` in the one message, without the sentence's punctuation.
fn after<'m>(message: &'m str, lead: &str) -> &'m str {
    let (_, rest) = message.split_once(lead).unwrap_or_else(|| panic!("no {lead:?} in {message}"));
    rest.split(' ').next().unwrap().trim_end_matches(['.', ','])
}

fn strictly(object: &Value) -> Outcome {
    let rules = json!({"memory-headroom": "deny", "setting-ignored": "deny"});
    create(object).with(json!({"rules": rules, "oversubscription": {"maxCpuRatio": 2}})).run()
}

/// The executor's fields, and each field that the advice sets with the words that lead to its value.
#[rstest]
#[case(json!({"memory": "4.5g"}), &[("memory", "Write ")])]
#[case(json!({"memory": "4Gi"}), &[("memory", "Write ")])]
#[case(json!({"memory": "4096"}), &[("memory", "Write ")])]
#[case(json!({"memory": "0.25g"}), &[("memory", "Write ")])]
#[case(json!({"memory": "256m"}), &[("memory", "Raise it to ")])]
#[case(json!({"memory": "8g", "memoryOverhead": "0.25"}), &[("memoryOverhead", "Write ")])]
#[case(json!({"memory": "1g", "memoryOverhead": "0.05"}), &[("memoryOverhead", "Write ")])]
#[case(json!({"memory": "8g", "memoryOverhead": "1.5g"}), &[("memoryOverhead", "Write ")])]
#[case(json!({"memory": "8g", "memoryOverhead": "100m"}), &[("memoryOverhead", "memoryOverhead to ")])]
#[case(json!({"memory": "8g", "memoryOverhead": "100m", "memoryLimit": "8400m"}), &[("memoryOverhead", "memoryOverhead to "), ("memoryLimit", "memoryLimit to ")])]
#[case(json!({"memoryLimit": "1g"}), &[("memoryLimit", "Raise it to ")])]
#[case(json!({"memoryLimit": "2GiB"}), &[("memoryLimit", "Write ")])]
#[case(json!({"cores": 2, "coreLimit": "1"}), &[("coreLimit", "Raise it to ")])]
#[case(json!({"cores": 8, "coreRequest": "1"}), &[("coreRequest", "coreRequest to ")])]
#[case(json!({"cores": 8, "coreRequest": "1", "coreLimit": "2"}), &[("coreRequest", "limit to "), ("coreLimit", "limit to ")])]
fn on_an_application(#[case] mut executor: Value, #[case] remedies: &[(&str, &str)]) {
    let denial = strictly(&kubeflow(json!({"executor": executor}))).denial().to_owned();
    remedies.iter().for_each(|(field, lead)| executor[field] = after(&denial, lead).into());
    strictly(&kubeflow(json!({"executor": executor}))).assert_untouched();
}

#[test]
fn a_fraction_for_an_overhead_is_pointed_to_the_factor() {
    let outcome =
        strictly(&kubeflow(json!({"executor": {"memory": "8g", "memoryOverhead": "0.25"}})));
    assert_eq!(
        outcome.denial(),
        "[size-syntax] spec.executor.memoryOverhead=0.25 is a fraction, where Spark takes a size. \
         Write 2048m, or set spark.executor.memoryOverheadFactor=0.25 in its place."
    );
    let conf = json!({"spark.executor.memoryOverheadFactor": "0.25"});
    strictly(&kubeflow(json!({"executor": {"memory": "8g"}, "sparkConf": conf})))
        .assert_untouched();
}

#[rstest]
#[case(&[(CORES, "4"), (POOL, "8g")], "4Gi", "Raise the limit to ")]
#[case(&[(CORES, "4"), (POOL, "8g")], "9Gi", "Set limits.memory=")]
#[case(&[(CORES, "1"), (POOL, "1g"), ("SPARK_DAEMON_MEMORY", "8g")], "4Gi", "Raise the limit to ")]
fn on_a_workers_limit(#[case] variables: &[(&str, &str)], #[case] limit: &str, #[case] lead: &str) {
    let denial = strictly(&worker(variables, NONE, ["4", limit])).denial().to_owned();
    strictly(&worker(variables, NONE, ["4", after(&denial, lead)])).assert_untouched();
}

#[test]
fn on_a_near_miss() {
    let conf = |key: &str| driver_config_map(&format!("{key}=4g"));
    let denial = strictly(&conf("spark.kubernetes.executor.memoryOverhead")).denial().to_owned();
    strictly(&conf(after(&denial, "Write "))).assert_untouched();
}
