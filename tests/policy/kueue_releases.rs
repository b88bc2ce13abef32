//! Kueue counted a few typed fields of an application until its pull request 15833, and Spark's sum
//! since. The later figures are from that change's source.

use crate::support::*;

const BEFORE: &str = "Kueue before September 2026";
const SINCE: &str = "Kueue since September 2026";

fn queued(spec: Value) -> Value {
    in_kueue(&job_of(2)).merged(json!({"spec": spec}))
}

fn exact() -> Value {
    json!({"driver": {"coreRequest": "1"}, "executor": {"coreRequest": "2"}})
}

fn reserved() -> Value {
    let preset = include_str!("../../deploy/chart/presets/reserved.yaml");
    serde_saphyr::from_str(preset).unwrap()
}

fn in_quota_of(cpu: u64, application: &Value) -> Outcome {
    let queues = kueue_queues("v1beta2", json!({}), &[json!({"nominalQuota": cpu})]);
    let admission = create(application).with(json!({"capacity": {"queues": true}}));
    admission.rule("queue-undercount", "ignore").among(&queues).run()
}

#[rstest]
#[case::cores_and_overhead(json!({}), "will count cpu=0, memory=9216Mi, but")]
#[case::upper_case(json!({"executor": {"memory": "4G"}}), "cannot read spec.executor.memory=4G, and refuses it")]
#[case::count_in_conf(json!({"executor": {"instances": null}, "sparkConf": {"spark.executor.instances": "2"}}), "will count cpu=0, memory=1024Mi, but")]
fn what_only_the_earlier_misreads_is_never_denied(#[case] spec: Value, #[case] problem: &str) {
    let outcome = create(&queued(spec)).rule("queue-undercount", "deny").run();
    assert_eq!(outcome.rules(), ["queue-undercount"]);
    assert!(outcome.warnings()[0].contains(&format!("{BEFORE} {problem}")), "{outcome:?}");
}

#[rstest]
#[case::least_overhead(json!({"sparkConf": {"spark.executor.minMemoryOverhead": "1g"}}), "will count cpu=5, memory=10418Mi, but", "memoryOverhead", "1024m")]
#[case::language(json!({"type": "Scala", "mainApplicationFile": "local:///job.py"}), "will count cpu=5, memory=10418Mi, but", "memoryOverhead", "1638m")]
#[case::binary_suffix(json!({"sparkVersion": "4.2.0", "executor": {"memory": "4Gi"}}), "cannot read spec.executor.memory=4Gi", "memory", "4096m")]
fn what_the_later_misreads_is_repaired(
    #[case] spec: Value,
    #[case] problem: &str,
    #[case] field: &str,
    #[case] value: &str,
) {
    let application = queued(exact().merged(json!({"sparkVersion": "4.0.1"})).merged(spec));
    let is_about_it = |warning: &&str| warning.contains(SINCE);
    let outcome = create(&application).rule("queue-undercount", "deny").run();
    let warning = outcome.warnings().into_iter().find(is_about_it).unwrap();
    assert!(warning.contains(problem), "{warning}");

    let repaired = create(&application).with(reserved()).run().object;
    assert_eq!(repaired["spec"]["executor"][field], value);
    assert_eq!(create(&repaired).run().warnings().into_iter().find(is_about_it), None);
}

#[test]
fn what_both_miss_can_be_denied() {
    let sidecar = json!({"name": "logs"}).merged(resources(["1", "1Gi"], NONE));
    let containers = json!([{"name": "spark-kubernetes-executor"}, sidecar]);
    let template = json!({"executor": {"template": {"spec": {"containers": containers}}}});
    let application = queued(exact().merged(template));
    for settings in [json!({"rules": {"queue-undercount": "deny"}}), reserved()] {
        let outcome = create(&application).with(settings).run();
        assert!(outcome.denial().contains("sidecars and initContainers, which it reads"));
    }
}

#[test]
fn a_job_never_fits_only_if_both_would_say_so() {
    let missed = in_quota_of(4, &queued(json!({})));
    assert!(
        missed
            .warning("never-fits")
            .contains(&format!("as {SINCE} counts, the driver and 2 executors would take cpu=5"))
    );

    let limited = json!({"driver": {"coreLimit": "4"}, "executor": {"coreLimit": "4"}});
    let wrong = in_quota_of(5, &queued(limited));
    assert!(
        wrong
            .warning("never-fits")
            .contains(&format!("as {BEFORE} counts, the driver and 2 executors would take cpu=12"))
    );

    let agreed = in_quota_of(4, &queued(exact()));
    assert!(
        agreed.denial().starts_with(
            "[never-fits] as Kueue counts, the driver and 2 executors would take cpu=5"
        )
    );
}

#[test]
fn under_the_preset_reserved_both_count_every_core() {
    let stored = create(&queued(json!({}))).with(reserved()).run().object;
    let requests = ["driver", "executor"].map(|role| &stored["spec"][role]["coreRequest"]);
    assert_eq!(requests, ["1", "2"]);
    assert!(in_quota_of(4, &stored).denial().starts_with("[never-fits] as Kueue counts"));
}

#[test]
fn under_that_preset_a_job_that_grows_past_its_count_is_refused() {
    let conf =
        spark_conf("spark.dynamicAllocation.enabled=true\nspark.dynamicAllocation.maxExecutors=20");
    let outcome = create(&queued(json!({"sparkConf": conf}))).with(reserved()).run();
    assert!(outcome.denial().contains("It cannot follow dynamic allocation."));
}

#[test]
fn an_elastic_job_is_left_to_kueue() {
    let dynamic = queued(json!({"dynamicAllocation": {"enabled": true, "maxExecutors": 20}}));
    let elastic = dynamic.annotated("kueue.x-k8s.io/elastic-job", "true");
    assert!(!create(&elastic).with(reserved()).run().rules().contains(&"queue-undercount"));
}
