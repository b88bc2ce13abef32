//! `headroom.nonJvmFactor`, for Python and R applications.

use crate::support::*;

fn settings() -> Value {
    json!({"headroom": {"nonJvmFactor": 0.4}})
}

fn conf(language: &str) -> Value {
    driver_config_map(&format!(
        "spark.kubernetes.resource.type={language}\nspark.executor.memory=10g\nspark.executor.memoryOverhead=1g\n\
        spark.driver.memoryOverhead=1g\n"
    ))
}

#[rstest]
fn a_python_or_r_conf_needs_the_larger_overhead(#[values("python", "r")] language: &str) {
    create(&conf(language)).run().assert_untouched();
    let denied = create(&conf(language)).with(settings()).rule("memory-headroom", "deny").run();
    assert!(denied.denial().ends_with("Raise spark.executor.memoryOverhead to 4096m."));
    let repaired = create(&conf(language)).with(settings()).with(repairing()).run();
    assert_eq!(
        record(&repaired.object)["values"],
        json!({"spark.executor.memoryOverhead": "4096m"})
    );
}

#[test]
fn a_jvm_conf_and_a_pod_of_unknown_language_keep_the_plain_factor() {
    let pod = executor("1", "10g", ["1", "11Gi"], ["", "11Gi"]);
    for object in [conf("java"), pod] {
        create(&object).with(settings()).rule("memory-headroom", "deny").run().assert_untouched();
    }
}

#[test]
fn a_group_holds_only_what_the_pods_will_be_given() {
    let declared = group(conf("python")["data"]["spark.properties"].as_str().unwrap());
    let outcome = create(&declared).with(settings()).rule("memory-headroom", "fix").run();
    assert_eq!(outcome.min_resources(), ["3", "24576Mi"]);
    assert!(outcome.rules().contains(&"memory-headroom"));
}

#[rstest]
#[case("spark-submit --master local --driver-memory 10g a.py", "14336Mi")]
#[case("pyspark --driver-memory 10g", "14336Mi")]
#[case("spark-submit --master local --driver-memory 10g a.jar", "11264Mi")]
fn a_client_mode_driver_shows_its_language(#[case] script: &str, #[case] request: &str) {
    assert_eq!(create(&scripted(script)).with(settings()).run().requests(), ["1", request]);
}
