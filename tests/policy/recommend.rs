//! What `recommend` advises. `make bench-recommend` proves that advice with real executors.

use crate::support::*;

const OVERHEAD: &str = "spark.executor.memoryOverhead";
const PYSPARK: &str = "spark.executor.pyspark.memory";
const INSTANCES: &str = "spark.executor.instances";
const EXIT_52: &str = "The executor with id 0 exited with exit code 52(JVM OOM).";
const NO_BUFFERS: &str =
    "java.lang.OutOfMemoryError: Cannot reserve 1048576 bytes of direct buffer memory";
const OPTIONS: &str = "spark.executor.extraJavaOptions";
const BUFFER_LIMIT: &str = "-XX:MaxDirectMemorySize=1500m";
const OOM_KILLED: &str = "exited with exit code 137(SIGKILL, possible container OOM).\n\
    \t container name: spark-kubernetes-executor\n\t exit code: 137\n\t termination reason: OOMKilled";

fn advised(logs: &[EventLog]) -> Value {
    let run = with_logs(logs, &[]).run("recommend --output json logs");
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.json()["jobs"][0].take()
}

fn setting(job: &Value, key: &str) -> Value {
    job["settings"].as_array().unwrap().iter().find(|it| it["key"] == key).unwrap().clone()
}

fn roomy() -> EventLog {
    EventLog::of("2g").heap_peak(300)
}

#[rstest]
#[case::heap(EventLog::of("2g").lost(EXIT_52), json!({EXECUTOR_HEAP: "4096m"}))]
#[case::container(EventLog::of("1g").lost(OOM_KILLED), json!({OVERHEAD: "768m"}))]
#[case::python(EventLog::of("2g").set(PYSPARK, "1g").lost("Traceback:\nMemoryError"), json!({PYSPARK: "2048m"}))]
#[case::buffers(EventLog::of("2g").lost(NO_BUFFERS).lost(EXIT_52), json!({EXECUTOR_HEAP: "4096m"}))]
#[case::buffers_with_their_own_limit(EventLog::of("2g").set(OPTIONS, BUFFER_LIMIT).lost(NO_BUFFERS).lost(EXIT_52), json!({}))]
#[case::any_kill(EventLog::of("2g").lost("exited with exit code 137(SIGKILL, possible container OOM)."), json!({}))]
#[case::no_memory(EventLog::of("2g").lost("The node was drained."), json!({}))]
fn one_default_log_raises_the_memory_that_ran_out(#[case] log: EventLog, #[case] changes: Value) {
    assert_eq!(advised(&[log])["changes"], changes);
}

#[rstest]
#[case::near_its_limit(1000, json!({PYSPARK: "2048m"}))]
#[case::far_from_it(300, json!({}))]
#[case::unmeasured(0, json!({}))]
fn a_python_worker_that_vanished(#[case] mapped: u64, #[case] changes: Value) {
    let log = roomy().set(PYSPARK, "1g").peak("ProcessTreePythonVMemory", mapped);
    assert_eq!(advised(&[log.lost("Python worker exited unexpectedly")])["changes"], changes);
}

#[test]
fn a_removal_after_the_end_means_nothing() {
    let late = json!({"Event": "SparkListenerExecutorRemoved", "Executor ID": "0", "Removed Reason": EXIT_52});
    let folder = Folder::of(&[("log", format!("{}{late}\n", EventLog::of("2g").text(1)))]);
    assert_eq!(folder.run("recommend --output json log").json()["jobs"][0]["changes"], json!({}));
}

#[test]
fn an_old_failure_raises_nothing_and_bounds_what_is_lowered() {
    let logs = [vec![EventLog::of("1g").lost(EXIT_52)], thrice(roomy())].concat();
    assert_eq!(advised(&logs)["changes"], json!({EXECUTOR_HEAP: "1280m"}));
}

#[rstest]
#[case::by_half_at_most(roomy(), Some("1024m"))]
#[case::over_its_peak(roomy().heap_peak(1200), Some("1440m"))]
#[case::for_its_pool(roomy().heap_peak(600).peak("OnHeapStorageMemory", 500), Some("1344m"))]
#[case::near_its_peak(roomy().heap_peak(1764), None)]
#[case::a_full_cache(roomy().peak("OnHeapStorageMemory", 900).peak("OnHeapUnifiedMemory", 900), None)]
#[case::spilled(EventLog { metrics: json!({"Memory Bytes Spilled": 1}), ..roomy() }, None)]
#[case::collecting(EventLog { metrics: json!({"Executor Run Time": 100, "JVM GC Time": 30}), ..roomy() }, None)]
fn three_measured_runs_lower_a_heap(#[case] log: EventLog, #[case] proposed: Option<&str>) {
    assert_eq!(advised(&thrice(log))["changes"][EXECUTOR_HEAP].as_str(), proposed);
}

#[rstest]
#[case::buffers(roomy().peak("DirectPoolMemory", 1024), "1280m")]
#[case::buffers_that_the_jvm_does_not_count(roomy().peak("ProcessTreeJVMRSSMemory", 1324), "1280m")]
#[case::buffers_with_their_own_limit(roomy().peak("DirectPoolMemory", 1024).set(OPTIONS, BUFFER_LIMIT), "1024m")]
#[case::touched_beforehand(roomy().peak("ProcessTreeJVMRSSMemory", 2200).set(OPTIONS, "-XX:+AlwaysPreTouch"), "1024m")]
#[case::initial_heap_under_a_worker(roomy().set(OPTIONS, "-Xms1g -Dx=y -Xms1600M").set("spark.master", "spark://master"), "1600m")]
#[case::initial_heap_that_the_image_overrides(roomy().set(OPTIONS, "-Xms2g"), "1024m")]
#[case::young_generation(roomy().set("spark.executor.defaultJavaOptions", "-Xmn671088640"), "1280m")]
fn a_heap_stays_over_what_the_jvm_takes_from_its_size(
    #[case] log: EventLog,
    #[case] proposed: &str,
) {
    assert_eq!(advised(&thrice(log))["changes"][EXECUTOR_HEAP], proposed);
}

#[rstest]
#[case::in_its_pod("cluster", "1280m")]
#[case::beside_other_jvms("client", "1024m")]
fn a_drivers_resident_memory_counts_only_in_a_pod(#[case] mode: &str, #[case] proposed: &str) {
    let peaks = json!({"JVMHeapMemory": 100 * MIB, "ProcessTreeJVMRSSMemory": 1124 * MIB});
    let heartbeat = json!({"Event": "SparkListenerExecutorMetricsUpdate", "Executor ID": "driver",
        "Executor Metrics Updated": [{"Executor Metrics": peaks}]});
    let log = EventLog { more: vec![heartbeat; 60], ..roomy() }
        .set("spark.driver.memory", "2g")
        .set("spark.submit.deployMode", mode);
    assert_eq!(advised(&thrice(log))["changes"]["spark.driver.memory"], proposed);
}

#[rstest]
#[case::stored(352, 0)]
#[case::too_large_to_store(80, 352)]
fn a_driver_keeps_room_to_build_its_broadcasts(#[case] stored: u64, #[case] built: u64) {
    let peaks = json!({"JVMHeapMemory": 540 * MIB, "OnHeapStorageMemory": stored * MIB});
    let heartbeat = json!({"Event": "SparkListenerExecutorMetricsUpdate", "Executor ID": "driver",
        "Executor Metrics Updated": [{"Executor Metrics": peaks}]});
    let metrics = json!([{"name": "data size", "accumulatorId": 9, "metricType": "size"}]);
    let query = vec![
        json!({"Event": "SparkListenerSQLExecutionStart", "sparkPlanInfo": {"metrics": metrics}}),
        json!({"Event": "SparkListenerDriverAccumUpdates", "accumUpdates": [[8, 900 * MIB], [9, built * MIB]]}),
    ];
    let more = [query, vec![heartbeat; 60]].concat();
    let log = EventLog { more, ..roomy() }.set("spark.driver.memory", "1400m");
    assert_eq!(advised(&thrice(log))["changes"]["spark.driver.memory"], "960m");
}

/// The real JVMs' regions go from 1 MiB to 2 above 2048m in Java 17, and at 4096m in Java 11.
#[rstest]
#[case::with_room_to_double(EventLog::of("3g").heap_peak(800), "1760m")]
#[case::without(EventLog::of("3g").heap_peak(1200), "2080m")]
#[case::stated(EventLog::of("3g").heap_peak(1200).set(OPTIONS, "-XX:G1HeapRegionSize=2m"), "1536m")]
#[case::sparks_own_pool(EventLog::of("3g").heap_peak(1200).peak("OnHeapUnifiedMemory", 1000), "1664m")]
#[case::garbage(EventLog::of("2400m").heap_peak(1500), "1888m")]
#[case::java_11(EventLog { java: "11.0.24 (Eclipse Adoptium)", ..EventLog::of("3g").heap_peak(1200) }, "1536m")]
#[case::java_11_at_its_own_step(EventLog { java: "11.0.24", ..EventLog::of("6g").heap_peak(2400) }, "4096m")]
fn large_arrays_may_double_in_smaller_regions(#[case] log: EventLog, #[case] proposed: &str) {
    assert_eq!(advised(&thrice(log))["changes"][EXECUTOR_HEAP], proposed);
}

#[test]
fn a_peak_that_did_not_follow_the_heap_is_no_garbage() {
    let [larger, present] = ["4800m", "2400m"].map(|heap| EventLog::of(heap).heap_peak(1500));
    let job = advised(&[vec![larger], thrice(present)].concat());
    assert_eq!(job["changes"][EXECUTOR_HEAP], "2080m");
}

#[rstest]
#[case::too_few(vec![roomy(); 2])]
#[case::one_failed(vec![roomy(), EventLog { has_failed: true, ..roomy() }, roomy()])]
#[case::at_another_size(vec![EventLog::of("4g").heap_peak(300), roomy(), roomy()])]
#[case::with_other_cores(vec![roomy(), roomy(), roomy().set("spark.executor.cores", "4")])]
#[case::one_unmeasured(vec![EventLog::of("2g"), roomy(), roomy()])]
#[case::one_had_no_task(vec![roomy().executors(1, 0), roomy(), roomy()])]
#[case::a_failed_run_needed_more([vec![EventLog { has_failed: true, ..roomy().heap_peak(1900) }], thrice(roomy())].concat())]
#[case::it_spilled_with_more([vec![EventLog { metrics: json!({"Memory Bytes Spilled": 1}), ..EventLog::of("4g") }], thrice(roomy())].concat())]
#[case::it_was_killed([thrice(roomy()), vec![roomy().lost("Command exited with code 137")]].concat())]
#[case::one_heartbeat_is_too_few(thrice(roomy().set("spark.executor.metrics.pollingInterval", "0").executors(40, 40)))]
#[case::the_largest_run_counts(vec![roomy().heap_peak(1900), roomy(), roomy()])]
fn other_runs_lower_nothing(#[case] logs: Vec<EventLog>) {
    assert_eq!(advised(&logs)["changes"], json!({}));
}

#[rstest]
fn an_unmeasured_heap_names_the_setting_to_add(#[values(0, -1)] figure: i64) {
    let log = EventLog { peaks: json!({"JVMHeapMemory": figure}), ..roomy() };
    let job = advised(&thrice(log));
    let heap = setting(&job, EXECUTOR_HEAP);
    assert_eq!((&heap["verdict"], &heap["proposed"]), (&json!("unknown"), &Value::Null));
    assert!(heap["evidence"].as_str().unwrap().contains("spark.executor.metrics.pollingInterval"));
    assert_eq!(job["changes"], json!({}));
}

#[test]
fn an_unmeasured_overhead_does_not_shrink_with_the_heap() {
    let job = advised(&thrice(EventLog::of("20g").peak("JVMHeapMemory", 1000)));
    assert_eq!(job["changes"], json!({EXECUTOR_HEAP: "10240m", OVERHEAD: "2048m"}));
    assert_eq!(job["after"]["executor"]["memory"], "12288Mi");
}

#[test]
fn python_that_lived_in_an_empty_heap_gets_room_as_that_goes() {
    let log = EventLog::of("4g").heap_peak(200).peak("ProcessTreePythonRSSMemory", 1500);
    assert_eq!(
        advised(&thrice(log))["changes"],
        json!({EXECUTOR_HEAP: "2048m", OVERHEAD: "2016m"})
    );
}

#[rstest]
#[case::idle(10, 2, Some("5"))]
#[case::nearly_busy(10, 8, Some("8"))]
#[case::busy(10, 10, None)]
fn executors_that_were_never_needed_go(
    #[case] executors: u64,
    #[case] busy: u64,
    #[case] proposed: Option<&str>,
) {
    let job = advised(&thrice(EventLog::of("2g").heap_peak(1900).executors(executors, busy)));
    assert_eq!(job["changes"][INSTANCES].as_str(), proposed);
    assert_eq!(job["after"]["seconds"], 60.0);
}

#[rstest]
#[case::room_for_two(roomy(), Some("4"))]
#[case::unmeasured(EventLog::of("2g"), None)]
#[case::own_objects(roomy().heap_peak(1500), None)]
#[case::python(roomy().peak("ProcessTreePythonRSSMemory", 300), None)]
#[case::off_heap(roomy().peak("OffHeapUnifiedMemory", 900).set("spark.memory.offHeap.enabled", "true").set("spark.memory.offHeap.size", "1g"), None)]
fn tasks_share_an_executor_only_where_they_fit(
    #[case] log: EventLog,
    #[case] proposed: Option<&str>,
) {
    let job = advised(&thrice(log.set("spark.executor.cores", "4").executors(8, 8)));
    assert_eq!(job["changes"][INSTANCES].as_str(), proposed);
}

#[rstest]
#[case::room_for_twice_as_much(300, Some("2"))]
#[case::for_a_third_more(1200, Some("3"))]
#[case::for_no_more(1500, None)]
fn a_stage_of_one_task_for_each_slot_may_get_larger_tasks(
    #[case] peak: u64,
    #[case] proposed: Option<&str>,
) {
    let log = EventLog { idle_minutes: 20, ..roomy().heap_peak(peak).executors(4, 4) };
    assert_eq!(advised(&thrice(log))["changes"][INSTANCES].as_str(), proposed);
}

#[test]
fn a_barrier_stage_keeps_its_slots() {
    let log = EventLog { is_barrier: true, ..roomy().executors(8, 8) };
    let count = setting(&advised(&thrice(log)), INSTANCES);
    assert!(count["evidence"].as_str().unwrap().ends_with("It needs 8 for a barrier stage."));
}

#[test]
fn a_busy_job_is_given_no_maximum() {
    let log =
        roomy().executors(4, 4).set(INSTANCES, "1").set("spark.dynamicAllocation.enabled", "true");
    let maximum = setting(&advised(&thrice(log)), "spark.dynamicAllocation.maxExecutors");
    assert_eq!((&maximum["verdict"], &maximum["declared"]), (&json!("keep"), &Value::Null));
}

#[rstest]
#[case::retried_and_not_seen_since(EventLog { has_failed: false, ..roomy().executors(2, 2).lost(EXIT_52) }, None)]
#[case::cured_by_more_executors(roomy().lost(EXIT_52), None)]
#[case::failed_at_this_size(roomy().executors(2, 2).lost(EXIT_52), Some("4096m"))]
fn a_shortage_before_good_runs(#[case] first: EventLog, #[case] proposed: Option<&str>) {
    let job = advised(&[vec![first], thrice(roomy().executors(2, 2))].concat());
    assert_eq!(job["changes"][EXECUTOR_HEAP].as_str(), proposed);
}

#[test]
fn a_dynamic_jobs_maximum_stays_over_its_minimum() {
    let log = roomy()
        .executors(10, 2)
        .set(INSTANCES, "1")
        .set("spark.dynamicAllocation.enabled", "true")
        .set("spark.dynamicAllocation.minExecutors", "7")
        .set("spark.dynamicAllocation.maxExecutors", "10");
    let job = advised(&thrice(log));
    assert_eq!(job["changes"]["spark.dynamicAllocation.maxExecutors"], "7");
}

#[test]
fn the_most_wasteful_job_comes_first() {
    let named =
        |name: &str, executors| EventLog { name: name.into(), ..roomy().executors(executors, 1) };
    let folder = with_logs(&[named("a", 2), named("b", 50), named("c", 9)], &[]);
    let report = folder.run("recommend --output json logs").json();
    assert_eq!([0, 1, 2].map(|place| report["jobs"][place]["name"].clone()), ["b", "c", "a"]);
}

#[test]
fn a_name_stays_text_and_no_secret_is_shown() {
    const SECRET: &str = "hunter2";
    let name = format!("<script>x</script>\u{1b}[2J https://files/job.jar?sig={SECRET}");
    let log = EventLog { name, ..EventLog::of("2g") }
        .set("spark.executorEnv.KEY", SECRET)
        .set("spark.driver.memory", SECRET)
        .set("spark.kubernetes.namespace", &format!("x?{SECRET}"))
        .lost(&format!("{EXIT_52} jdbc:db?password={SECRET}"));
    let broken = format!(r#"{{"Event": 1, "password": "{SECRET}"}}"#);
    let folder = with_logs(&[log], &[("logs/broken", &broken)]);
    for output in ["text", "json", "html", "html --emit conf"] {
        let run = folder.run(&format!("recommend --output {output} logs"));
        let all = run.stdout + &run.stderr;
        assert!(all.contains("4096m") && !all.contains(SECRET) && !all.contains('\u{1b}'), "{all}");
        assert!(!output.starts_with("html") || !all.contains("<script"));
    }
}
