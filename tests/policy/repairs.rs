//! Fixes that write a Spark setting. e2e-tests/tests/test_repairs.py shows real Spark obeying them.

use std::collections::HashMap;

use proptest::prelude::*;

use crate::random::seeded;
use crate::support::*;

const THIN: &str = "spark.executor.memory=16g\nspark.executor.memoryOverhead=512m\n";
const JOINS: &str = "spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=etl\n";

fn submit(conf: &str) -> Admission {
    create(&driver_config_map(conf)).with(repairing())
}

fn properties(outcome: &Outcome) -> String {
    without_notices(&outcome.object)["data"]["spark.properties"].as_str().unwrap().to_owned()
}

fn repaired(outcome: &Outcome) -> Value {
    assert_eq!(outcome.response.message, None);
    record(&without_notices(&outcome.object))["values"].clone()
}

fn holding(cpu: &str, memory: &str) -> Value {
    bare_group("etl").merged(json!({"spec": {"minResources": {"cpu": cpu, "memory": memory}}}))
}

#[test]
fn an_unbounded_job_is_capped_under_a_comment_that_names_the_rule() {
    let outcome = submit(UNBOUNDED).run();
    assert_eq!(
        properties(&outcome),
        format!("{UNBOUNDED}\n# spark-sizing: ceiling\n{MAXIMUM}=10\n")
    );
    assert_eq!(
        record(&without_notices(&outcome.object)),
        json!({"version": 1, "values": {MAXIMUM: "10"}})
    );
    assert_eq!(
        outcome.warnings(),
        [format!(
            "[ceiling] dynamic allocation has no maximum, so it exceeds ceilings.application. The policy set {MAXIMUM}=10."
        )]
    );
    create(&outcome.object).with(repairing()).run().assert_untouched();
}

#[rstest]
#[case::a_core_short(json!({"cpu": 20}), "9")]
#[case::memory(json!({"memory": "47481Mi"}), "9")]
#[case::memory_exactly(json!({"cpu": null, "memory": "47482Mi"}), "10")]
#[case::executors(json!({"executors": 7}), "7")]
#[case::the_tightest(json!({"memory": "24Gi", "executors": 7}), "4")]
fn the_cap_fits_every_ceiling(#[case] ceilings: Value, #[case] cap: &str) {
    let admission = submit(&format!("{UNBOUNDED}{MAXIMUM}=50\n"));
    let outcome = admission.with(json!({"ceilings": {"application": ceilings}})).run();
    let expected = json!({"version": 1, "values": {MAXIMUM: cap}, "replaced": {MAXIMUM: "50"}});
    assert_eq!(record(&without_notices(&outcome.object)), expected);
}

#[test]
fn a_maximum_that_fits_is_never_raised() {
    submit(&format!("{UNBOUNDED}{MAXIMUM}=3\n")).run().assert_untouched();
}

#[rstest]
#[case::static_count("spark.executor.cores=2\nspark.executor.instances=11\n".to_owned())]
#[case::start(format!("{UNBOUNDED}spark.dynamicAllocation.minExecutors=11\n"))]
#[case::no_executor_fits(format!("{UNBOUNDED}spark.executor.cores=21\n"))]
fn what_no_cap_can_mend_is_denied(#[case] conf: String) {
    assert!(submit(&conf).run().denial().starts_with("[ceiling] "));
}

#[test]
fn a_streaming_job_is_capped_in_its_own_setting() {
    let conf = "spark.executor.cores=2\nspark.streaming.dynamicAllocation.enabled=true\n";
    let expected = json!({"spark.streaming.dynamicAllocation.maxExecutors": "10"});
    assert_eq!(repaired(&submit(conf).run()), expected);
    let outcome =
        submit(&format!("{conf}spark.streaming.dynamicAllocation.minExecutors=11\n")).run();
    assert!(outcome.denial().starts_with("[ceiling] "));
}

#[rstest]
fn without_repairs_the_denial_states_the_change(
    #[values(json!({"repairConf": false}), json!({"mutate": false}))] off: Value,
    #[values(driver_config_map(UNBOUNDED), apache("SparkApplication", json!({"sparkConf": spark_conf(UNBOUNDED)})))]
    object: Value,
) {
    let outcome = create(&object).with(repairing()).with(off).run();
    assert!(outcome.denial().ends_with(&format!(" Set {MAXIMUM}=10.")), "{}", outcome.denial());
}

#[rstest]
fn without_repairs_no_conf_is_patched(
    #[values(driver_config_map(THIN), kubeflow(json!({"sparkConf": spark_conf(THIN)})))]
    object: Value,
) {
    let fixing = create(&object).with(repairing()).rule("missing-limits", "fix");
    assert!(fixing.clone().run().is_patched());
    let outcome = fixing.with(json!({"repairConf": false})).run();
    assert!(outcome.response.accepted && !outcome.is_patched());
}

#[test]
fn a_client_mode_driver_is_beyond_reach() {
    let script = "spark-submit --master k8s://h --deploy-mode client --conf spark.dynamicAllocation.enabled=true a.jar";
    let outcome = create(&scripted(script)).with(repairing()).run();
    assert!(outcome.denial().ends_with(&format!(" Set {MAXIMUM}=21.")), "{}", outcome.denial());
}

#[test]
fn a_group_is_sized_for_the_job_as_it_will_be_capped() {
    let settings = repairing().merged(json!({"dynamicAllocation": {"reserve": "max"}}));
    let group = create(&group(UNBOUNDED)).with(settings.clone()).run();
    assert_eq!(group.min_resources(), ["21", "47482Mi"]);
    let conf = submit(&format!("{UNBOUNDED}{JOINS}")).with(settings).among(&[group.object]).run();
    assert_eq!(repaired(&conf), json!({MAXIMUM: "10"}));
}

#[rstest]
#[case::unset("")]
#[case::larger("spark.dynamicAllocation.maxExecutors=50\n")]
fn a_job_is_capped_at_what_its_group_holds(#[case] maximum: &str) {
    let admission = submit(&format!("{UNBOUNDED}{JOINS}{maximum}"));
    let admission = admission.with(json!({"dynamicAllocation": {"reserve": "max"}}));
    let outcome = admission.clone().among(&[holding("15", "24Gi")]).run();
    assert_eq!(repaired(&outcome), json!({MAXIMUM: "4"}));
    assert_eq!(properties(&outcome).matches("# spark-sizing: reservation-mismatch\n").count(), 1);
    let too_small = admission.among(&[holding("2", "24Gi")]).run();
    assert!(too_small.denial().contains("[reservation-mismatch] "));
}

#[test]
fn an_overhead_and_a_limit_are_written_for_executors_only() {
    let conf = format!("{THIN}spark.driver.memory=16g\nspark.driver.memoryOverhead=512m\n");
    let outcome = submit(&conf).rule("missing-limits", "fix").run();
    let expected = json!({"spark.kubernetes.executor.limit.cores": "1", "spark.executor.memoryOverhead": "1638m"});
    assert_eq!(repaired(&outcome), expected);
}

#[test]
fn off_heap_memory_is_no_part_of_a_repaired_overhead() {
    let conf = format!("{THIN}spark.memory.offHeap.enabled=true\nspark.memory.offHeap.size=4g\n");
    assert_eq!(repaired(&submit(&conf).run()), json!({"spark.executor.memoryOverhead": "1638m"}));
}

#[rstest]
#[case::task_group("spark.kubernetes.executor.annotation.yunikorn.apache.org/task-group-name=e\n")]
#[case::template_file("spark.kubernetes.executor.podTemplateFile=/t.yaml\n")]
#[case::group_not_read(JOINS)]
fn executors_never_outgrow_what_may_have_counted_them(#[case] line: &str) {
    assert_eq!(repaired(&submit(&format!("{THIN}{line}")).run()), Value::Null);
}

#[rstest]
#[case::room("37452Mi", true)]
#[case::a_mebibyte_short("37451Mi", false)]
fn executors_grow_only_into_room_that_their_group_holds(#[case] held: &str, #[case] grows: bool) {
    let outcome = submit(&format!("{THIN}{JOINS}")).among(&[holding("3", held)]).run();
    assert_eq!(outcome.is_patched(), grows, "{:?}", outcome.response);
}

#[test]
fn a_repair_of_what_only_warns_gets_no_job_denied() {
    let application = kubeflow(json!({"driver": {"memory": "16g", "memoryOverhead": "512m"}}));
    let under = |ceiling: &str| {
        create(&application)
            .with(repairing())
            .with(json!({"ceilings": {"pod": {"memory": ceiling}}}))
            .run()
    };
    assert_eq!(repaired(&under("18022Mi")), json!({"driver.memoryOverhead": "1638m"}));
    assert_eq!(
        (under("17Gi").is_patched(), under("17Gi").rules()),
        (false, vec!["memory-headroom"])
    );
}

#[test]
fn the_cap_counts_the_repaired_overhead() {
    let conf = format!("{THIN}spark.dynamicAllocation.enabled=true\n");
    // Three executors of 16896Mi would fit beside the driver, but not three of 18022Mi.
    let ceilings = json!({"ceilings": {"application": {"memory": "52096Mi"}}});
    let expected = json!({"spark.executor.memoryOverhead": "1638m", MAXIMUM: "2"});
    assert_eq!(repaired(&submit(&conf).with(ceilings).run()), expected);
}

#[rstest]
#[case::typed(json!({"dynamicAllocation": {"enabled": true}}), "/spec/dynamicAllocation/maxExecutors", json!(20))]
#[case::typed_beats_conf(
    json!({"dynamicAllocation": {"enabled": true, "maxExecutors": 50}, "sparkConf": {MAXIMUM: "50"}}),
    "/spec/dynamicAllocation/maxExecutors",
    json!(20)
)]
#[case::block_is_off(
    json!({"sparkConf": {"spark.dynamicAllocation.enabled": "true"}}),
    "/spec/sparkConf/spark.dynamicAllocation.maxExecutors",
    json!("20")
)]
#[case::overhead(json!({"executor": {"memory": "16g", "memoryOverhead": "512m"}}), "/spec/executor/memoryOverhead", json!("1638m"))]
#[case::overhead_in_conf(json!({"sparkConf": spark_conf(THIN)}), "/spec/sparkConf/spark.executor.memoryOverhead", json!("1638m"))]
fn kubeflow_is_repaired_in_the_field_that_wins(
    #[case] spec: Value,
    #[case] pointer: &str,
    #[case] value: Value,
) {
    let application = kubeflow(spec);
    let outcome = create(&application).with(repairing()).run();
    assert_eq!(outcome.object.pointer(pointer), Some(&value), "{:?}", outcome.response);
    assert!(!create(&outcome.object).with(repairing()).run().is_patched());

    let scheduled = create(&schedule_of(&application)).with(repairing()).run();
    assert_eq!((scheduled.is_patched(), scheduled.rules()), (false, outcome.rules()));
}

#[test]
fn a_spark_connect_is_capped() {
    let spec = json!({"sparkVersion": "4.0.0", "executor": {"cores": 2}, "dynamicAllocation": {"enabled": true}});
    let connect = json!({"apiVersion": "sparkoperator.k8s.io/v1alpha1", "kind": "SparkConnect", "metadata": {"name": "c"}, "spec": spec});
    let outcome = create(&connect).with(repairing()).run();
    assert_eq!(
        without_notices(&outcome.object)["spec"],
        spec.merged(json!({"dynamicAllocation": {"maxExecutors": 10}}))
    );
}

#[test]
fn a_file_with_no_room_for_more_lines_is_denied_instead() {
    let conf = format!("{UNBOUNDED}#{}\n", "x".repeat((1 << 20) - 300));
    assert!(submit(&conf).run_natively().denial().ends_with(&format!(" Set {MAXIMUM}=10.")));
}

#[test]
fn every_repair_and_the_notices_together_never_overfill_a_config_map() {
    let conf = format!("{UNBOUNDED}{JOINS}spark.executor.memoryOverhead=400m\n");
    let stored_bytes = |conf: &str| {
        let admission = submit(conf).with(json!({"dynamicAllocation": {"reserve": "max"}}));
        let admission = admission.rule("missing-limits", "fix").among(&[holding("15", "24Gi")]);
        admission.run_natively().object["data"]["spark.properties"].as_str().unwrap().len()
    };
    let added = stored_bytes(&conf) - conf.len();
    println!("the repairs add {added} bytes");
    assert!(added > 0);
    let padding = (1 << 20) - conf.len() - added;
    assert!(stored_bytes(&format!("{conf}#{}\n", "x".repeat(padding))) <= 1 << 20);
}

#[test]
fn java_reads_every_other_key_unchanged_whatever_the_file_ends_in() {
    let ending = "(x[a-z]?[=: ]|[#!]|[a-z]|\\\\\\\\|\\\\\n|\\\\\r\n|\\\\\r|\n|\r|[ \t]){0,8}\\\\?";
    let read =
        |text: &str| -> HashMap<String, String> { java_properties::read(text.as_bytes()).unwrap() };
    let tally = Tally::default();
    seeded(&proptest::string::string_regex(ending).unwrap(), |ending| {
        let file = format!("{UNBOUNDED}{ending}");
        let outcome = submit(&file).run_natively();
        prop_assert!(&properties(&outcome).starts_with(&file));
        // The crate loses a last line that ends in a backslash, which Java keeps.
        let mut expected = read(&format!("{file}\n\n"));
        expected.insert(MAXIMUM.to_owned(), "10".to_owned());
        prop_assert_eq!(read(&properties(&outcome)), expected);
        prop_assert!(!create(&outcome.object).with(repairing()).run_natively().is_patched());
        tally.count_if(file.ends_with('\\'), "backslash");
        tally.count_if(file.ends_with('\r'), "carriage return");
        tally.count_if(file.ends_with("\\\n"), "continued");
        Ok(())
    });
    tally.assert_at_least(&[("backslash", 100), ("carriage return", 30), ("continued", 20)]);
}

#[test]
fn the_command_writes_a_repaired_config_map() {
    let files =
        [("job.yaml", yaml(&[driver_config_map(UNBOUNDED)])), ("p.json", repairing().to_string())];
    let run = check("--policy p.json --fix job.yaml", &files);
    let written: Value = serde_saphyr::from_str(&run.stdout).unwrap();
    assert_eq!((run.status, written), (0, submit(UNBOUNDED).run().object));
}

#[test]
fn a_policy_that_cannot_patch_applications_agrees_with_one_that_can() {
    let unbounded = kubeflow(json!({"dynamicAllocation": {"enabled": true}}));
    let beside = repairing().merged(json!({"patchApplications": false}));
    let promised = create(&unbounded).with(beside.clone()).run();
    assert!(!promised.is_patched() && promised.warning("ceiling").contains("The policy will set"));

    let stored = create(&unbounded).with(repairing()).run().object;
    let edited = unbounded.merged(json!({"spec": {"arguments": ["again"]}}));
    for manifest in [&unbounded, &edited] {
        let mutated = update(&stored, manifest).with(repairing()).run().object;
        for sent in [&mutated, manifest] {
            let outcome = update(&stored, sent).with(beside.clone()).run();
            assert_eq!((outcome.is_patched(), &outcome.response.message), (false, &None));
        }
    }
    assert!(create(&driver_config_map(UNBOUNDED)).with(beside).run().is_patched());
}
