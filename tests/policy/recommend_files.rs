//! The files that `recommend` reads, and those that it writes to.

use crate::support::*;

const KUBEFLOW: &str = "\
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: etl}
spec:
  type: Scala
  mode: cluster
";
const APACHE: &str = "\
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: etl}
spec:
";

fn failed() -> EventLog {
    EventLog::of("2g").lost("Command exited with code 52")
}

#[rstest]
#[case::conf("job.conf", "# nightly\nspark.executor.memory   SIZE\nspark.app.name etl\n".into())]
#[case::the_later_line("job.conf", "spark.executor.memory=9g\r\nspark.executor.memory=SIZE\r\n".into())]
#[case::typed("job.yaml", format!("{KUBEFLOW}  sparkConf: {{spark.executor.memory: 9g}}\n  executor:\n    memory: SIZE # wins\n"))]
#[case::in_its_conf("job.yaml", format!("{KUBEFLOW}  sparkConf:\n    spark.executor.memory: \"SIZE\"\n"))]
#[case::apache("job.yaml", format!("{APACHE}  sparkConf:\n    spark.executor.memory: SIZE\n"))]
fn the_change_goes_into_the_field_that_wins(#[case] name: &str, #[case] text: String) {
    let folder = with_logs(&[failed()], &[(name, &text.replace("SIZE", "2g"))]);
    // A second run, with the same logs, must not double it again.
    for _ in 0..2 {
        let run = folder.run(&format!("recommend logs --for {name} --in-place"));
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert_eq!(folder.read(name), text.replace("SIZE", "4096m"));
    }
    assert_eq!(folder.run(&format!("check {name}")).status, 0);
}

#[test]
fn a_lowered_file_is_not_lowered_again_until_it_has_run() {
    let logs = thrice(EventLog::of("2g").heap_peak(300));
    let folder = with_logs(&logs, &[("job.conf", "spark.executor.memory=2g\n")]);
    for _ in 0..2 {
        folder.run("recommend logs --for job.conf --in-place");
        assert_eq!(folder.read("job.conf"), "spark.executor.memory=1024m\n");
    }
}

#[test]
fn a_files_java_options_bound_the_heap() {
    let text = format!("{KUBEFLOW}  executor: {{memory: SIZE, javaOptions: -Xmn640m}}\n");
    let logs = thrice(EventLog::of("2g").heap_peak(300));
    let folder = with_logs(&logs, &[("job.yaml", &text.replace("SIZE", "2g"))]);
    folder.run("recommend logs --for job.yaml --in-place");
    assert_eq!(folder.read("job.yaml"), text.replace("SIZE", "1280m"));
}

#[test]
fn emit_prints_only_what_changes() {
    let run = with_logs(&[failed()], &[]).run("recommend logs --emit conf");
    assert_eq!((run.status, &*run.stdout), (0, "spark.executor.memory=4096m\n"));
    assert!(run.stderr.contains("ran out of heap"));
}

#[test]
fn a_ceiling_in_the_way_is_named_and_nothing_is_written() {
    let conf = "spark.executor.memory=2g\n";
    let files = [("job.conf", conf), ("settings.yaml", "ceilings: {pod: {memory: 4Gi}}")];
    let folder = with_logs(&[failed()], &files);
    let run = folder.run("recommend logs --for job.conf --in-place --policy settings.yaml");
    assert!(
        run.stdout.contains("in the way") && run.stdout.contains("ceilings.pod.memory"),
        "{}",
        run.stdout
    );
    assert_eq!((run.status, &*folder.read("job.conf")), (0, conf));
}

#[rstest]
#[case("kind: Pod\napiVersion: v1\nmetadata: {name: etl}\n", "neither a Spark conf nor")]
#[case(&format!("{KUBEFLOW}---\n{KUBEFLOW}").replace("etl", "other"), "no job in the logs has its name")]
#[case(&format!("{KUBEFLOW}---\n{}", KUBEFLOW.replace("etl}", "etl, namespace: staging}")), "several of its objects")]
#[case(&format!("{KUBEFLOW}  executor: {{memory: '${{HEAP}}'}}\n"), "is not a plain value")]
#[case(&format!("{KUBEFLOW}  executor: {{memory: 1.5g}}\n"), "Spark would refuse")]
fn a_file_that_it_cannot_be_sure_of_is_left_alone(#[case] text: &str, #[case] cause: &str) {
    let folder = with_logs(&[failed()], &[("job.yaml", text)]);
    let run = folder.run("recommend logs --for job.yaml --in-place");
    assert!(run.status == 2 && run.stderr.contains(cause), "{}", run.stderr);
    assert_eq!(folder.read("job.yaml"), text);
}

#[rstest]
#[case("notes.txt", "hello\n")]
#[case("empty", "")]
#[case("notes.inprogress", "hello\n")]
#[case("report.json", "{\"jobs\": []}\n")]
#[case("damaged.zstd", "not compressed")]
#[case("damaged.lz4", "LZ4Block\x20\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f0000")]
#[case("damaged.snappy", "\x7f\x7f\x7f\x7f")]
#[case("damaged.lzf", "ZV\x01\x00\x01\x7f\x7f\x7f")]
fn a_file_that_is_no_log_is_named_and_the_rest_are_reported(
    #[case] name: &str,
    #[case] text: &str,
) {
    let run = with_logs(&[failed()], &[(&format!("logs/{name}"), text)]).run("recommend logs");
    assert!(
        run.stderr.contains(&format!("{name}: not one of Spark's event logs")),
        "{}",
        run.stderr
    );
    assert_eq!(run.status, 2);
    assert!(run.stdout.contains("2048m -> 4096m"));
}

#[test]
fn only_the_object_in_the_logs_namespace_is_changed() {
    let object = |namespace, size| {
        KUBEFLOW.replace("etl}", &format!("etl, namespace: {namespace}}}"))
            + &format!("  executor: {{memory: {size}}}\n---\n")
    };
    let text = object("staging", "2g") + &object("prod", "2g");
    let folder =
        with_logs(&[failed().set("spark.kubernetes.namespace", "prod")], &[("job.yaml", &text)]);
    folder.run("recommend logs --for job.yaml --in-place");
    assert_eq!(folder.read("job.yaml"), object("staging", "2g") + &object("prod", "4096m"));
}

#[test]
fn nothing_is_written_while_a_log_is_unread() {
    let folder = with_logs(&[failed()], &[("job.conf", "spark.executor.memory=2g\n")]);
    let run = folder.run("recommend logs missing --for job.conf --in-place");
    assert_eq!((run.status, &*folder.read("job.conf")), (2, "spark.executor.memory=2g\n"));
}

#[test]
fn apaches_operator_keeps_the_executors_that_it_waits_for() {
    let text =
        format!("{APACHE}  applicationTolerations: {{instanceConfig: {{initExecutors: 6}}}}\n");
    let folder = with_logs(&thrice(EventLog::of("2g").executors(8, 1)), &[("job.yaml", &text)]);
    assert_eq!(
        folder.run("recommend logs --for job.yaml --emit conf").stdout,
        "spark.executor.instances=6\n"
    );
}

#[test]
fn a_heap_past_a_memory_limit_is_told_how_to_fit() {
    let text = format!("{KUBEFLOW}  executor: {{memory: 2g, memoryLimit: 3g}}\n");
    let run = with_logs(&[failed()], &[("job.yaml", &text)]).run("recommend logs --for job.yaml");
    assert!(
        run.stdout.contains("memory limit of 3072Mi. Raise the limit to 4505Mi"),
        "{}",
        run.stdout
    );
}

#[test]
fn half_a_character_in_a_message_loses_no_event() {
    let folder = Folder::of(&[("log", failed().text(1).replace("Command", "\\ud83d Command"))]);
    assert_eq!(folder.run("recommend log --emit conf").stdout, "spark.executor.memory=4096m\n");
}

#[test]
fn a_copy_of_a_log_is_not_another_run() {
    let text = EventLog::of("2g").heap_peak(300).text(1);
    let folder = Folder::of(&["logs/a", "logs/b", "logs/old/a"].map(|name| (name, &text)));
    let job = folder.run("recommend --output json logs").json()["jobs"][0].take();
    assert_eq!((&job["runs"], &job["changes"]), (&json!(1), &json!({})));
}

#[test]
fn a_rolling_logs_files_are_read_in_the_order_of_their_numbers() {
    let text = failed().executors(4, 4).text(1);
    let mut files = Vec::from_iter(text.lines().zip(1..).map(|(line, number)| {
        (format!("logs/eventlog_v2_a/events_{number}_a"), format!("{line}\n"))
    }));
    files.push(("logs/eventlog_v2_a/appstatus_a".into(), String::new()));
    let folder = Folder::of(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, text))));
    let job = folder.run("recommend --output json logs").json()["jobs"][0].take();
    assert!(files.len() > 11);
    assert_eq!((&job["runs"], &job["logs"][0]["tasks"]["completed"]), (&json!(1), &json!(4)));
    assert_eq!(job["changes"], json!({EXECUTOR_HEAP: "4096m"}));
}

#[test]
fn thousands_of_logs_are_gathered_into_their_jobs() {
    let named = |number| EventLog { name: format!("job-{}", number % 100), ..EventLog::of("2g") };
    let folder = with_logs(&Vec::from_iter((0..2000).map(named)), &[]);
    let report = folder.run("recommend --output json logs").json();
    let runs =
        Vec::from_iter(report["jobs"].as_array().unwrap().iter().map(|job| job["runs"].clone()));
    assert_eq!(runs, vec![json!(20); 100]);
}
