//! `spark-sizing plan`: how a line is read, and what it costs. e2e-tests holds it to real Spark.

use crate::support::*;

const CLUSTER: &str = "--master k8s://https://kubernetes.example --deploy-mode cluster";

fn planned(line: &str, files: &[(&str, &str)]) -> Value {
    plan(&format!("--output json -- {line}"), files).json()
}

fn size<'r>(report: &'r Value, part: &str) -> [&'r str; 2] {
    ["cpu", "memory"].map(|key| report[part][key].as_str().unwrap_or_default())
}

#[test]
fn a_dynamic_job_is_shown_at_its_start_and_at_its_peak() {
    let line = format!("spark-submit {CLUSTER} --properties-file job.conf --class Etl etl.jar");
    let report = planned(&line, &[("job.conf", DYNAMIC)]);
    let parts = ["driver", "executor", "start", "peak"].map(|part| size(&report, part));
    assert_eq!(parts, [["1", "2432Mi"], ["2", "4505Mi"], ["3", "6937Mi"], ["13", "29462Mi"]]);
    assert_eq!([&report["start"]["executors"], &report["peak"]["executors"]], [1, 6]);
    assert_eq!(
        [&report["peak"]["millicores"], &report["peak"]["bytes"]],
        [13_000, 29462_u64 << 20]
    );
    assert_eq!([&report["name"], &report["verdict"]], ["Etl", "passed"]);
}

#[test]
fn an_unbounded_job_has_no_peak_and_is_denied_or_capped() {
    let repairing = repairing().to_string();
    let files = [
        ("job.conf", UNBOUNDED),
        ("ceiling.yaml", "ceilings: {application: {cpu: 21}}"),
        ("repairing.yaml", &repairing),
    ];
    let run = |policy| {
        plan(&format!("{policy} --output json -- --properties-file job.conf a.jar"), &files)
    };
    assert_eq!(run("").json()["peak"], Value::Null);

    let denied = run("--policy ceiling.yaml");
    assert_eq!((denied.status, rules_of(&denied.json()["findings"])), (1, vec!["ceiling"]));

    let capped = run("--policy repairing.yaml");
    assert_eq!((capped.status, size(&capped.json(), "peak")), (0, ["21", "47482Mi"]));
    assert_eq!(capped.json()["findings"][0]["changes"], json!({MAXIMUM: "10"}));
    assert_eq!(run("--policy repairing.yaml --fail-on fix").status, 1);
}

#[rstest]
#[case::spaces("--executor-memory 4g --executor-cores 2 --num-executors 3 a.jar")]
#[case::equals("--executor-memory=4g --executor-cores=2 --num-executors=3 a.jar")]
#[case::conf(
    "--conf spark.executor.memory=4g --conf=spark.executor.cores=2 -c spark.executor.instances=3 a.jar"
)]
#[case::a_path(
    "/opt/spark/bin/spark-submit --executor-memory 4g --executor-cores 2 --num-executors 3 a.jar"
)]
#[case::pasted(
    "'spark-submit --executor-memory 4g \\\n --executor-cores 2 \\\r\n --num-executors 3 a.jar'"
)]
#[case::wrapped(
    "time spark3-submit --executor-memory 4g --executor-cores 2 --num-executors 3 a.jar"
)]
#[case::after_a_prompt(
    "'$ exec ./bin/spark-submit --executor-memory 4g --executor-cores 2 --num-executors 3 a.jar'"
)]
#[case::pasted_with_no_long_option(
    "'env SPARK_EXECUTOR_MEMORY=4g SPARK_EXECUTOR_CORES=2 spark-submit -c spark.executor.instances=3 a.jar'"
)]
#[case::variables(
    "SPARK_EXECUTOR_MEMORY=4g SPARK_EXECUTOR_CORES=2 spark-submit --num-executors 3 a.jar"
)]
#[case::the_applications_own(
    "--executor-memory 4g --executor-cores 2 --num-executors 3 a.jar --executor-memory 9g --unknown"
)]
fn each_spelling_gives_the_same_job(#[case] line: &str) {
    assert_eq!(size(&planned(line, &[]), "start"), ["7", "14923Mi"]);
}

#[rstest]
#[case::defaults("", "2432Mi")]
#[case::a_file_replaces_the_defaults("--properties-file job.conf", "3456Mi")]
#[case::even_for_what_it_lacks("--properties-file cores.conf", "1408Mi")]
#[case::unless_they_are_asked_for("--properties-file cores.conf --load-spark-defaults", "2432Mi")]
#[case::conf_beats_a_file("--conf spark.executor.memory=4g --properties-file job.conf", "4505Mi")]
#[case::the_later_conf("-c spark.executor.memory=9g -c spark.executor.memory=4g", "4505Mi")]
#[case::a_flag_beats_a_later_conf("--executor-memory 5g -c spark.executor.memory=4g", "5632Mi")]
fn settings_are_merged_in_sparks_order(#[case] options: &str, #[case] memory: &str) {
    let files = [
        ("conf/spark-defaults.conf", "spark.executor.memory 2g"),
        ("job.conf", "spark.executor.memory: 3g"),
        ("cores.conf", "spark.executor.cores=2"),
    ];
    let report = planned(&format!("SPARK_CONF_DIR=conf spark-submit {options} a.jar"), &files);
    assert_eq!(report["executor"]["memory"], memory);
}

#[test]
fn spark_env_is_the_last_resort() {
    let files = [("home/conf/spark-env.sh", "export SPARK_EXECUTOR_MEMORY=4g")];
    let memory = |options| planned(&format!("home/bin/spark-submit {options} a.jar"), &files);
    let folder = [files[0], ("home/bin/spark-submit", "")];
    assert_eq!(planned("home/bin/spark-submit a.jar", &folder)["executor"]["memory"], "4505Mi");
    assert_eq!(memory("--executor-memory 2g")["executor"]["memory"], "2432Mi");
}

#[rstest]
#[case("etl.jar", "4505Mi")]
#[case("local:///opt/etl.py", "5734Mi")]
#[case("etl.R", "5734Mi")]
#[case("--py-files lib.py etl.jar", "4505Mi")]
fn the_main_file_tells_the_language(#[case] file: &str, #[case] memory: &str) {
    let report = planned(&format!("{CLUSTER} --executor-memory 4g {file}"), &[]);
    assert_eq!(report["executor"]["memory"], memory);
}

#[test]
fn a_local_template_adds_its_sidecars() {
    let template = "spec:\n  containers:\n  - name: spark\n  - name: logs\n    \
        resources: {requests: {cpu: 250m, memory: 100Mi}}\n";
    let line = |file| format!("--conf spark.kubernetes.executor.podTemplateFile={file} a.jar");
    let report = planned(&line("pod.yaml"), &[("pod.yaml", template)]);
    assert_eq!(
        [size(&report, "driver"), size(&report, "executor")],
        [["1", "1408Mi"], ["1250m", "1508Mi"]]
    );

    let remote = planned(&line("s3a://bucket/pod.yaml"), &[]);
    assert!(remote["notes"].to_string().contains("is not a local file"));
    assert_eq!(plan(&format!("-- {}", line("missing.yaml")), &[]).status, 2);
}

#[test]
fn a_client_mode_job_has_no_driver_pod() {
    let report = planned("--master k8s://https://kubernetes.example a.jar", &[]);
    assert_eq!((&report["driver"], size(&report, "start")), (&Value::Null, ["2", "2816Mi"]));
}

#[test]
fn the_version_decides_what_only_newer_sparks_read() {
    let memory = |version| {
        let line = "-- --conf spark.executor.minMemoryOverhead=1g a.jar";
        plan(&format!("--output json {version} {line}"), &[]).json()["executor"]["memory"].take()
    };
    assert_eq!(
        [memory("--spark-version 4.0"), memory("--spark-version 3.5.6")],
        ["2048Mi", "1408Mi"]
    );
}

#[test]
fn the_namespace_chooses_the_profile() {
    let settings =
        "profiles: [{name: small, namespaces: [ml], settings: {ceilings: {pod: {cpu: 1}}}}]";
    let status = |flags, conf| {
        let arguments = format!("--policy s.yaml {flags} -- --executor-cores 2 {conf} a.jar");
        plan(&arguments, &[("s.yaml", settings)]).status
    };
    let own = "--conf spark.kubernetes.namespace=etl";
    assert_eq!(
        [status("", ""), status("--namespace ml", ""), status("--namespace ml", own)],
        [0, 1, 0]
    );
}

#[rstest]
#[case("--executor-memory 1.5g", "size-syntax")]
#[case("--executor-cores 2 --conf spark.task.cpus=4", "conf-refused")]
#[case("--conf spark.kubernetes.executor.limit.cores=1 --executor-cores 2", "limit-below-request")]
fn what_cannot_run_is_denied(#[case] options: &str, #[case] rule: &str) {
    let run = plan(&format!("--output json -- {options} a.jar"), &[]);
    assert_eq!((run.status, rules_of(&run.json()["findings"])), (1, vec![rule]));
}

#[rstest]
#[case(
    "--executor-memroy 4g a.jar",
    "Spark has no option --executor-memroy; did you mean --executor-memory?"
)]
#[case("--executor-memory", "--executor-memory needs a value")]
#[case("\u{2013}executor-memory 4g a.jar", "starts with a typographic dash")]
#[case(
    "--name a spark.secret=hunter2 a.jar",
    "Spark would take spark.secret=... for the main file"
)]
#[case("--conf spark.executor.memory 4g a.jar", "write --conf KEY=VALUE")]
#[case("--master yarn a.jar", "the job makes no pods")]
#[case("--num-executors 0 a.jar", "needs a positive number")]
#[case("--properties-file missing.conf a.jar", "missing.conf: No such file")]
#[case("'spark-submit --name \"etl a.jar'", "has a quote that is not closed")]
#[case("submit-job --executor-cores 4 a.py", "has no spark-submit")]
fn a_wrong_line_gets_its_cause(#[case] line: &str, #[case] cause: &str) {
    let run = plan(&format!("-- {line}"), &[]);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains(cause) && !run.stderr.contains("hunter2"), "{}", run.stderr);
}
