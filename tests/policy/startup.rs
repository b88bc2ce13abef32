//! What Spark refuses as it starts, what it ignores, and its other spellings.

use crate::support::*;

fn submitted(conf: &str, version: &str) -> Outcome {
    let driver = pod(json!({})).labelled("spark-version", version);
    create(&driver_config_map(&conf.replace("; ", "\n"))).among(&[driver]).run()
}

fn held(conf: &str) -> [String; 2] {
    create(&group(&conf.replace("; ", "\n"))).run().min_resources().map(str::to_owned)
}

const UNFOUND_GPU: &str =
    "spark.executor.resource.gpu.amount=1; spark.executor.resource.gpu.vendor=nvidia.com";
const GPU: &str = "spark.executor.resource.gpu.amount=1; spark.executor.resource.gpu.vendor=nvidia.com; \
    spark.executor.resource.gpu.discoveryScript=/gpus.sh";

fn claimed(name: &str) -> String {
    let options = [("claimName", name), ("storageClass", "fast"), ("sizeLimit", "9Gi")];
    let volume = "spark.kubernetes.executor.volumes.persistentVolumeClaim.data";
    options.map(|(option, value)| format!("{volume}.options.{option}={value}")).join("; ")
}

/// Each with the conf as its advice leaves it.
#[rstest]
#[case(
    "spark.task.cpus=2",
    "4.0.0",
    "spark.task.cpus=2 is more than the default spark.executor.cores=1, so no task fits",
    "spark.task.cpus=2; spark.executor.cores=2"
)]
#[case("spark.task.cpus=1.5", "4.3.0", "so no task fits", "spark.task.cpus=0.5")]
#[case(
    "spark.task.cpus=0.5",
    "3.5.1",
    "as it must be before Spark 4.3. Write 1.",
    "spark.task.cpus=1"
)]
#[case("spark.task.cpus=0", "4.0.0", "is not a positive number", "spark.task.cpus=1")]
#[case(
    "spark.task.cpus=4; spark.kubernetes.driver.master=local[2]; spark.executor.cores=2",
    "4.0.0",
    "so no task fits",
    "spark.task.cpus=2; spark.kubernetes.driver.master=local[2]; spark.executor.cores=2"
)]
#[case("spark.task.resource.gpu.amount=1", "4.0.0", "asks for what no executor has", &format!("spark.task.resource.gpu.amount=1; {GPU}"))]
#[case(&format!("spark.task.resource.gpu.amount=2; {GPU}"), "4.0.0", "is more than spark.executor.resource.gpu.amount=1", &format!("spark.task.resource.gpu.amount=0.25; {GPU}"))]
#[case(&format!("spark.task.resource.gpu.amount=0.7; {GPU}"), "4.0.0", "at most 0.5. Write 1.", &format!("spark.task.resource.gpu.amount=1; {GPU}"))]
#[case(
    "spark.executor.extraJavaOptions=-Dpw=hunter2 -Xmx8g",
    "4.0.0",
    "spark.executor.extraJavaOptions holds -Xmx, which Spark refuses. Take it out, and set spark.executor.memory.",
    "spark.executor.extraJavaOptions=-Xms1g; spark.executor.memory=8g"
)]
#[case("spark.executor.defaultJavaOptions=-Xmx8g", "4.0.0", "holds -Xmx", "")]
#[case(
    "spark.executor.extraJavaOptions=-Dspark.a=1",
    "3.5.1",
    "holds -Dspark",
    "spark.a=1; spark.driver.extraJavaOptions=-Dspark.b=1"
)]
#[case(
    "spark.driver.extraJavaOptions=-Xmx2g",
    "4.0.0",
    "holds -Xmx",
    "spark.driver.extraJavaOptions=-Da=-Xmx"
)]
#[case(
    "spark.driver.extraJavaOptions=-Xms2g",
    "4.0.0",
    "Lower -Xms to 1024m.",
    "spark.driver.extraJavaOptions=-Xms1024m"
)]
#[case(
    "spark.executor.instances=0",
    "4.0.0",
    "is refused without dynamic allocation",
    "spark.executor.instances=0; spark.dynamicAllocation.enabled=TRUE"
)]
#[case(
    "spark.memory.fraction=1.1",
    "4.0.0",
    "must be above 0 and at most 1",
    "spark.memory.fraction=1"
)]
#[case(
    "spark.memory.storageFraction=1",
    "4.0.0",
    "must be from 0 to under 1",
    "spark.memory.storageFraction=0"
)]
#[case(
    "spark.kubernetes.memoryOverheadFactor=1",
    "3.2.4",
    "under 1 before Spark 3.3",
    "spark.kubernetes.memoryOverheadFactor=0.9"
)]
#[case(
    "spark.testing.reservedMemory=100m",
    "4.0.0",
    "Write 104857600.",
    "spark.testing.reservedMemory=104857600"
)]
#[case(
    "spark.kubernetes.driver.master=local; spark.executor.memory=300m",
    "4.0.0",
    "that the driver demands under any master",
    "spark.kubernetes.driver.master=local"
)]
#[case(
    "spark.dynamicAllocation.enabled=true; spark.dynamicAllocation.executorAllocationRatio=1.5",
    "4.0.0",
    "at most 1",
    "spark.dynamicAllocation.executorAllocationRatio=1.5"
)]
#[case(
    "spark.dynamicAllocation.enabled=true; spark.dynamicAllocation.shuffleTracking.enabled=false",
    "4.0.0",
    "would lose shuffle files. Turn it on.",
    "spark.dynamicAllocation.enabled=true; spark.dynamicAllocation.initialExecutors=-1"
)]
#[case(UNFOUND_GPU, "4.0.0", "Set spark.executor.resource.gpu.discoveryScript", &format!("{UNFOUND_GPU}; spark.resources.discoveryPlugin=a.B"))]
#[case(&UNFOUND_GPU.replace("executor", "driver"), "3.5.1", "so the driver exits", &GPU.replace("executor", "driver"))]
#[case(&claimed("scratch"), "4.3.0", "Set its claimName to OnDemand.", &claimed("OnDemand"))]
#[case(&claimed("scratch"), "4.3.0", "only the first starts", &(claimed("scratch") + "; spark.executor.instances=1"))]
#[case(&claimed("scratch"), "4.3.0", "only the first starts", &claimed("scratch-SPARK_EXECUTOR_ID"))]
fn spark_exits(
    #[case] conf: &str,
    #[case] version: &str,
    #[case] message: &str,
    #[case] mended: &str,
) {
    let outcome = submitted(conf, version);
    let denial = outcome.denial();
    assert!(denial.starts_with("[conf-refused]") && denial.contains(message), "{denial}");
    assert!(!denial.contains("hunter2"));
    submitted(mended, version).assert_untouched();
}

#[rstest]
#[case::image_may_set_the_cores("spark.submit.deployMode=client; spark.task.cpus=2", "4.0.0")]
#[case::one_executor_runs_on(&claimed("scratch"), "3.5.1")]
#[case::a_sidecar_may_serve_shuffles("spark.shuffle.service.enabled=true", "4.0.0")]
#[case::image_may_find_the_gpu(&format!("spark.submit.deployMode=client; {UNFOUND_GPU}"), "4.0.0")]
#[case::version_is_a_claim("spark.dynamicAllocation.enabled=true", "3.3.4")]
#[case::both_allocators(
    "spark.dynamicAllocation.enabled=true; spark.streaming.dynamicAllocation.enabled=true",
    "4.0.0"
)]
#[case::streaming_bounds(
    "spark.streaming.dynamicAllocation.enabled=true; spark.streaming.dynamicAllocation.minExecutors=5; spark.streaming.dynamicAllocation.maxExecutors=2",
    "4.0.0"
)]
fn what_may_run_all_the_same_only_warns(#[case] conf: &str, #[case] version: &str) {
    assert_eq!(submitted(conf, version).rules(), ["conf-refused"]);
}

fn built_driver(limit: &str) -> Value {
    let container = json!({"args": ["driver"]}).merged(resources(["1", limit], ["", limit]));
    pod(container).labelled("spark-role", "driver")
}

#[test]
fn a_drivers_limit_must_hold_some_heap() {
    for limit in ["2048", "512m", "63Mi"] {
        assert!(create(&built_driver(limit)).run().denial().contains("is too small for any heap"));
    }
    assert_eq!(create(&built_driver("400Mi")).run().rules(), ["conf-refused"]);
    create(&built_driver("450Mi")).run().assert_untouched();
}

#[rstest]
#[case("spark.kubernetes.executor.memoryOverhead", "spark.executor.memoryOverhead")]
#[case("spark.kubernetes.driver.requests.memory", "spark.driver.memory")]
#[case("spark.kubernetes.executor.limit.cpu", "spark.kubernetes.executor.limit.cores")]
#[case("spark.executor.request.cores", "spark.kubernetes.executor.request.cores")]
#[case("spark.executors.cores", "spark.executor.cores")]
#[case("spark.executor.memory.overhead", "spark.executor.memoryOverhead")]
#[case("spark.executor.memroy", "spark.executor.memory")]
#[case("spark.driver.cpus", "spark.driver.cores")]
#[case("spark.numExecutors", "spark.executor.instances")]
#[case("spark.dynamicallocation.maxexecutors", "spark.dynamicAllocation.maxExecutors")]
#[case("spark.dynamicAllocation.minExecutor", "spark.dynamicAllocation.minExecutors")]
fn a_near_miss_names_the_real_key(#[case] written: &str, #[case] meant: &str) {
    assert_eq!(
        submitted(&format!("{written}=2"), "4.0.0").warnings(),
        [format!("[setting-ignored] Spark does not read {written}. Write {meant}.")]
    );
}

#[rstest]
#[case("kubernetes.executor.request.ephemeral.storage", "Put it in a pod template")]
#[case("kubernetes.driver.limit.ephemeral-storage", "Put it in a pod template")]
#[case("kubernetes.executor.limit.nvidia.com/gpu", "Write spark.executor.resource.gpu.amount")]
#[case("executor.resources.gpu.amount", "Write spark.executor.resource.gpu.amount")]
#[case("executor.resources.limits.cpu", "Write spark.kubernetes.executor.limit.cores.")]
#[case("yarn.am.memory", "Write spark.driver.memory.")]
#[case("storage.memoryFraction", "Set spark.memory.fraction")]
#[case("cores.max", "Set spark.executor.instances")]
fn a_key_that_nothing_reads_has_its_remedy(#[case] key: &str, #[case] advice: &str) {
    let outcome = submitted(&format!("spark.{key}=2"), "4.0.0");
    assert!(outcome.warning("setting-ignored").contains(advice), "{:?}", outcome.warnings());
    submitted(&format!("spark.{key}=2; spark.master=yarn"), "4.0.0").assert_untouched();
}

#[test]
fn sparks_other_keys_are_no_near_miss() {
    let keys = "driver.port driver.host executor.uri executor.id driver.resourcesFile testing.memory task.reaper.enabled \
        memory.fraction kubernetes.driver.master kubernetes.executor.label.memory executorEnv.CORES \
        python.worker.memory driver.maxResultSize kubernetes.driver.requestTimeout kubernetes.executor.podNamePrefix";
    let conf: String = keys.split(' ').map(|key| format!("spark.{key}=1\n")).collect();
    submitted(&conf, "4.0.0").assert_untouched();
}

#[rstest]
#[case("spark.executor.minMemoryOverhead=1g", "3.5.1", "4.0.0")]
#[case("spark.driver.memoryOverheadFactor=0.2", "3.2.4", "3.3.0")]
#[case("spark.kubernetes.driver.request.cores=500m", "2.4.8", "3.0.0")]
fn a_key_is_read_only_from_its_version(
    #[case] conf: &str,
    #[case] older: &str,
    #[case] newer: &str,
) {
    let declared = |version| create(&group(conf).labelled("spark-version", version)).run();
    assert_eq!(declared(older).rules(), ["setting-ignored", "reservation-too-small"]);
    assert_eq!(declared(newer).rules(), ["reservation-too-small"]);
}

#[rstest]
#[case("spark.yarn.executor.memoryOverhead=2g", "7552Mi")]
#[case("spark.yarn.driver.memoryOverhead=2048; spark.driver.memoryOverheadFactor=3", "5888Mi")]
#[case("spark.yarn.executor.memoryOverhead=2g; spark.executor.memoryOverhead=1g", "5504Mi")]
#[case("spark.unsafe.offHeap=true; spark.memory.offHeap.size=1g", "6272Mi")]
#[case(
    "spark.unsafe.offHeap=true; spark.memory.offHeap.enabled=false; spark.memory.offHeap.size=1g",
    "4224Mi"
)]
#[case("spark.kubernetes.driverEnv.SPARK_EXECUTOR_MEMORY=2g", "6272Mi")]
fn an_alternate_counts_unless_the_real_key_is_set(#[case] conf: &str, #[case] memory: &str) {
    assert_eq!(held(conf)[1], memory);
}

#[test]
fn a_variable_that_sets_the_executors_heap_is_judged_early() {
    assert_eq!(
        submitted("spark.executorEnv.SPARK_EXECUTOR_MEMORY=8g", "4.0.0").denial(),
        "[memory-over-limit] spark.executorEnv.SPARK_EXECUTOR_MEMORY=8g is more than its memory limit of 1408Mi. \
         Remove spark.executorEnv.SPARK_EXECUTOR_MEMORY, and set spark.executor.memory."
    );
}

#[test]
fn reserved_memory_moves_the_smallest_heap() {
    for lowered in ["spark.testing.reservedMemory=0", "spark.testing=false"] {
        submitted(&format!("spark.executor.memory=300m; {lowered}"), "4.0.0").assert_untouched();
    }
    let raised =
        submitted("spark.testing.reservedMemory=800000000; spark.driver.memory=2g", "4.0.0");
    assert!(raised.denial().contains("spark.executor.memory=1g is under the 1145m"));
    // Its driver would have exited, had the conf not allowed this heap.
    let small = executor("1", "300m", ["1", "684Mi"], ["", "684Mi"]);
    create(&small.labelled("spark-app-selector", "spark-1")).run().assert_untouched();
}

#[test]
fn spark_2_takes_a_fraction_of_a_core_for_its_driver() {
    let application =
        |version| kubeflow(json!({"sparkVersion": version, "driver": {"cores": 0.5}}));
    let old = application("2.4.5");
    create(&old).run().assert_untouched();
    assert_eq!(
        create(&group_owned_by(&old)).among(&[old]).run().min_resources(),
        ["1500m", "2816Mi"]
    );
    assert!(create(&application("3.0.0")).run().denial().starts_with("[size-syntax]"));
}

const STREAMING: &str = "spark.streaming.dynamicAllocation.enabled=true\n";

#[test]
fn streaming_allocation_counts_at_its_peak() {
    let ceiling = json!({"ceilings": {"application": {"executors": 20}}});
    let run = |more: &str| {
        create(&driver_config_map(&format!("{STREAMING}{more}"))).with(ceiling.clone()).run()
    };
    assert!(run("").denial().ends_with("Set spark.streaming.dynamicAllocation.maxExecutors."));
    assert!(
        run("spark.streaming.dynamicAllocation.maxExecutors=500").denial().starts_with("[ceiling]")
    );
    // It starts with its instances, whatever its maximum.
    run("spark.streaming.dynamicAllocation.maxExecutors=2\nspark.executor.instances=20")
        .assert_untouched();
}

#[test]
fn streaming_allocation_is_reserved_but_never_denies_a_group() {
    let reserving =
        |more: &str| create(&group(&format!("{STREAMING}{more}")).annotated(RESERVE, "true"));
    let bounded = reserving("spark.streaming.dynamicAllocation.maxExecutors=5");
    assert_eq!(bounded.run().min_resources(), ["6", "8448Mi"]);
    assert_eq!(bounded.with(json!({"mutate": false})).run().rules(), ["reservation-too-small"]);
    assert_eq!(reserving("").run().rules(), ["reservation-too-small", "reservation-unbounded"]);
}

#[test]
fn a_remote_shuffle_service_needs_its_plugin_or_a_patched_spark() {
    let under = |more: &str, version| {
        let conf = "spark.dynamicAllocation.enabled=true; spark.dynamicAllocation.shuffleTracking.enabled=false";
        submitted(&format!("{conf}; spark.shuffle.{more}"), version)
    };
    let (manager, plugin) =
        ("manager=org.example.RemoteManager", "sort.io.plugin.class=org.example.Io");
    assert!(under(manager, "3.3.2").warning("conf-refused").contains("service's patch"));
    assert!(under(plugin, "3.4.1").warning("conf-refused").contains("service's patch"));
    assert!(under(manager, "3.5.1").warning("conf-refused").contains("sort.io.plugin.class"));
    under(plugin, "3.5.1").assert_untouched();
    assert!(under("manager=SORT", "3.4.1").denial().contains("would lose shuffle files"));
}
