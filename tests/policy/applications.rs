//! An application's total, and the rules on its conf.

use crate::support::*;

/// Commas part the lines, and `k8s.` is `spark.kubernetes.`.
fn conf(lines: &str) -> String {
    lines
        .split(", ")
        .map(|line| format!("spark.{}\n", line.replace("k8s.", "kubernetes.")))
        .collect()
}

#[rstest]
#[case::defaults("app.name=x", ["3", "4224Mi"])]
#[case::no_executors("executor.instances=0", ["1", "1408Mi"])]
#[case::r("k8s.resource.type=r, executor.memory=4g, executor.pyspark.memory=1g, executor.instances=1", ["2", "7167Mi"])]
#[case::shared_factor_beats_language("k8s.resource.type=python, k8s.memoryOverheadFactor=0.5", ["3", "4608Mi"])]
#[case::role_factor_beats_shared("k8s.memoryOverheadFactor=0.5, executor.memoryOverheadFactor=1.0f", ["3", "5632Mi"])]
#[case::off_heap_disabled("memory.offHeap.size=1g, memory.offHeap.enabled=false", ["3", "4224Mi"])]
#[case::off_heap("memory.offHeap.size=1g, memory.offHeap.enabled=TRUE", ["3", "6272Mi"])]
#[case::client_mode("submit.deployMode=client, k8s.resource.type=python, executor.memory=4g", ["2", "9010Mi"])]
#[case::standalone_master("master=spark://m:7077", ["1", "1408Mi"])]
#[case::local_driver("master=k8s://h, k8s.driver.master=local[*], dynamicAllocation.enabled=true", ["1", "1408Mi"])]
#[case::request_cores("executor.cores=4, k8s.executor.request.cores=250m", ["1500m", "4224Mi"])]
fn the_total(#[case] lines: &str, #[case] total: [&str; 2]) {
    let outcome = create(&group(&conf(lines))).run();
    assert_eq!((outcome.min_resources(), outcome.rules()), (total, vec!["reservation-too-small"]));
}

#[rstest]
#[case("", "7552Mi")]
#[case("4.0.0", "7552Mi")]
#[case("3.5.10", "5504Mi")]
#[case("3.2.4", "4224Mi")]
fn settings_that_older_versions_ignore(#[case] version: &str, #[case] memory: &str) {
    let lines = conf("driver.minMemoryOverhead=2432m, executor.memoryOverheadFactor=1");
    assert_eq!(
        create(&group(&lines).labelled("spark-version", version)).run().min_resources()[1],
        memory
    );
}

#[test]
fn pods_count_as_they_will_be_after_the_policys_own_fixes() {
    let tmpfs = "k8s.executor.volumes.emptyDir.spark-local-dir-1";
    let lines = conf(&format!(
        "executor.memoryOverhead=100m, {tmpfs}.options.medium=Memory, {tmpfs}.options.sizeLimit=1Gi, {tmpfs}.mount.path=/d"
    ));
    assert_eq!(create(&group(&lines)).run().min_resources()[1], "3656Mi");
    assert_eq!(
        create(&group(&lines)).rule("memory-headroom", "fix").run().min_resources()[1],
        "6272Mi"
    );
}

#[rstest]
#[case(
    "executor.cores=0.5",
    "[size-syntax] spark.executor.cores=0.5 is not a whole number. Write 1, and put the fraction in spark.kubernetes.executor.request.cores."
)]
#[case(
    "driver.memory=4gb",
    "[size-syntax] spark.driver.memory=4gb is pasted into -Xmx, where the JVM refuses that unit. Write 4g."
)]
#[case(
    "executor.memory=",
    "[size-syntax] spark.executor.memory=\"\" is not a size that Spark accepts. Write a whole number and a unit, such as 4g or 512m."
)]
#[case(
    "executor.memory=\"4g\"",
    "[size-syntax] spark.executor.memory=\"4g\" is not a size that Spark accepts. Write 4g. Quotes are part of the value here."
)]
#[case(
    "executor.memory=4g # big",
    "[size-syntax] spark.executor.memory=\"4g # big\" is not a size that Spark accepts. Put the comment on a line of its own."
)]
#[case(
    "executor.memory=8192p",
    "[size-syntax] spark.executor.memory=8192p is too large to represent. Lower it."
)]
#[case(
    "executor.memory=4096p",
    "[size-syntax] the total for the driver and 2 executors is too large to represent. Lower the sizes."
)]
#[case(
    "executor.instances=-1",
    "[size-syntax] spark.executor.instances=-1 is less than 0. Raise it."
)]
#[case(
    "k8s.memoryOverheadFactor=10%",
    "[size-syntax] spark.kubernetes.memoryOverheadFactor=10% is not a positive number. Write a fraction such as 0.1."
)]
#[case(
    "dynamicAllocation.enabled=yes",
    "[size-syntax] spark.dynamicAllocation.enabled=yes is not a value that Spark accepts. Write true or false."
)]
#[case(
    "memory.offHeap.enabled=true, memory.offHeap.size=4096",
    "[size-syntax] spark.memory.offHeap.size=4096 is under 1 MiB, which Spark refuses with off-heap memory enabled. Write a size with a unit, such as 1g."
)]
#[case(
    "executor.resource.gpu.amount=1, executor.resource.gpu.discoveryScript=/gpus.sh",
    "[size-syntax] spark.executor.resource.gpu.vendor is missing or gives no valid resource name. Set it to the device plugin's domain, such as nvidia.com."
)]
#[case(
    "driver.memory=256m",
    "[heap-too-small] spark.driver.memory=256m is under the 450m that Spark needs to start. Raise it to 512m or more."
)]
#[case(
    "executor.cores=2, k8s.executor.limit.cores=1",
    "[limit-below-request] spark.kubernetes.executor.limit.cores=1 is under the executor's CPU request of 2. Raise it to 2, or lower spark.kubernetes.executor.request.cores."
)]
#[case(
    "executor.cores=8, k8s.executor.request.cores=1",
    "[oversubscription] spark.executor.cores=8 is more than 4 times the CPU request of 1. Raise spark.kubernetes.executor.request.cores to 2, or have Spark use less."
)]
#[case(
    "dynamicAllocation.enabled=true, dynamicAllocation.minExecutors=3, dynamicAllocation.maxExecutors=2",
    "[executor-bounds] spark.dynamicAllocation.minExecutors=3 starts more executors than spark.dynamicAllocation.maxExecutors=2 allows, so the driver exits. Lower the one or raise the other."
)]
#[case(
    "dynamicAllocation.enabled=true, dynamicAllocation.maxExecutors=0",
    "[executor-bounds] spark.dynamicAllocation.maxExecutors=0 allows no executor, so the driver exits. Raise it."
)]
fn a_conf_that_cannot_work_is_denied_from_every_source(#[case] lines: &str, #[case] message: &str) {
    let text = conf(lines);
    let spark_conf = json!({"sparkConf": text.lines().filter_map(|line| line.split_once('=')).collect::<Value>()});
    for object in [group(&text), driver_config_map(&text), apache("SparkApplication", spark_conf)] {
        assert_eq!(
            create(&object).with(json!({"oversubscription": {"maxCpuRatio": 4}})).run().denial(),
            message
        );
    }
}

#[test]
fn a_unitless_executor_heap_sizes_a_group_but_stops_a_submission() {
    let text = conf("executor.memory=4096");
    let outcome = create(&group(&text)).run();
    assert_eq!(
        (outcome.min_resources(), outcome.rules()),
        (["3", "10418Mi"], vec!["size-syntax", "reservation-too-small"])
    );
    assert!(
        create(&driver_config_map(&text))
            .run()
            .denial()
            .starts_with("[size-syntax] spark.executor.memory=4096 has no unit")
    );
}

#[rstest]
#[case::reference(
    "executor.memoryOverhead=${spark.x}",
    "spark.executor.memoryOverhead may come from a ${...} reference that Spark resolves as it runs. Write a plain value in its place.",
    ""
)]
#[case::template(
    "k8s.executor.podTemplateFile=/t.yaml",
    "the executor's sidecars may come from a podTemplateFile, and are not counted. Give an operator the template inline, or check their size yourself.",
    "4224Mi"
)]
fn what_a_conf_does_not_show(#[case] lines: &str, #[case] problem: &str, #[case] memory: &str) {
    let outcome = create(&group(&conf(lines))).run();
    assert_eq!(outcome.warnings()[0], format!("[size-hidden] {problem}"));
    assert_eq!(outcome.min_resources()[1], memory);
}

#[rstest]
#[case(DYNAMIC, json!({"application": {"cpu": 12}}), "the driver and 6 executors would request cpu=13, over ceilings.application.cpu of 12. Make it smaller.")]
#[case(DYNAMIC, json!({"application": {"executors": 5}}), "spark.dynamicAllocation.maxExecutors=6 is over ceilings.application.executors of 5. Lower it.")]
#[case(DYNAMIC, json!({"pod": {"memory": "4Gi"}}), "the executor pod would request memory=4505Mi, over ceilings.pod.memory of 4096Mi. Make it smaller.")]
#[case("spark.dynamicAllocation.enabled=true", json!({"application": {"memory": "1Pi"}}), "dynamic allocation has no maximum, so it exceeds ceilings.application. Set spark.dynamicAllocation.maxExecutors.")]
fn an_application_counts_at_its_maximum(
    #[case] text: &str,
    #[case] ceilings: Value,
    #[case] message: &str,
) {
    assert_eq!(
        create(&driver_config_map(text)).with(json!({"ceilings": ceilings})).run().denial(),
        format!("[ceiling] {message}")
    );
    let exact =
        json!({"ceilings": {"application": {"cpu": 13, "memory": "29462Mi", "executors": 6}}});
    create(&driver_config_map(DYNAMIC)).with(exact).run().assert_untouched();
}

#[test]
fn the_drivers_pod_gives_its_version_and_group() {
    let driver = pod(json!({}))
        .labelled("spark-version", "3.5.10")
        .annotated("scheduling.k8s.io/group-name", "etl");
    let cluster = [driver, create(&group("")).run().object];
    let unread = create(&driver_config_map("spark.executor.minMemoryOverhead=4g")).among(&cluster);
    assert_eq!(unread.run().rules(), ["setting-ignored"]);
    assert!(
        create(&driver_config_map("spark.executor.instances=3"))
            .among(&cluster)
            .run()
            .denial()
            .starts_with("[reservation-mismatch]")
    );
    assert!(
        create(&driver_config_map("spark.executor.memory=1Gi"))
            .among(&cluster)
            .run()
            .denial()
            .contains("before Spark 4.2")
    );
}
