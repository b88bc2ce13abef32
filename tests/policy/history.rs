//! `spark-sizing history`, on what real policy-server logged in tests/captures/logs.

use std::fs;

use policy_host::fixtures::repository;

use crate::support::*;

fn log(format: &str) -> String {
    fs::read_to_string(repository(&format!("tests/captures/logs/{format}.log"))).unwrap()
}

fn ours(format: &str) -> Vec<String> {
    log(format).lines().filter(|it| it.contains("spark-sizing finding")).map(Into::into).collect()
}

fn history(options: &str, log: impl AsRef<[u8]>) -> Value {
    let run = Folder::of(&[("stdin", log)]).run(&format!("history --output json {options} -"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.json()
}

fn rows(report: &Value) -> Vec<String> {
    let row = |it: &Value| {
        ["job", "action", "times", "requests"].map(|key| it[key].to_string()).join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(|it| row(it).replace('"', "")).collect()
}

/// Two submissions were denied, and one application had four executors held.
const HAPPENED: [&str; 4] =
    ["job denied 2 2", "job capped 1 1", "notebook held 1 4", "worker fixed 1 1"];

#[rstest]
#[case::as_written(|line: &str| format!("{line}\n"))]
#[case::from_several_pods(|line: &str| format!("[pod/policy-server-default-1/server] {line}\n"))]
#[case::with_timestamps(|line: &str| format!("[pod/a/b] 2020-01-01T00:00:00.000000001Z {line}\n"))]
#[case::saved_on_windows(|line: &str| format!("{line}\r\n"))]
#[case::in_colour(|line: &str| line.replace(" policy_log: ", " \x1b[2mpolicy_log\x1b[0m\x1b[2m:\x1b[0m ").replace(" data=", " \x1b[3mdata\x1b[0m\x1b[2m=\x1b[0m") + "\n")]
fn each_way_to_print_it_reads_alike(
    #[values("text", "json")] format: &str,
    #[case] print: fn(&str) -> String,
) {
    let report =
        history("--since 2026-01-01", log(format).lines().rev().map(print).collect::<String>());
    assert_eq!(rows(&report), HAPPENED);
    assert_eq!(report["lines"]["cut"], 0);
    assert_eq!(
        report["findings"][3]["changes"][0],
        json!({"field": "requests.cpu", "old": null, "new": "3"})
    );
}

#[test]
fn a_retry_on_another_server_counts_once() {
    let folder = Folder::of(&[("logs/a.log", log("text")), ("logs/old/b.log", log("text"))]);
    let report = folder.run("history --output json logs").json();
    assert_eq!(rows(&report)[..3], ["job denied 2 4", "job capped 1 2", "notebook held 1 8"]);
}

#[rstest]
#[case("--namespace team-json", 4)]
#[case("--since 2099-01-01T00:00:00+02:00", 0)]
#[case("--since 100years", 8)]
fn options_leave_lines_out(#[case] options: &str, #[case] left: usize) {
    assert_eq!(rows(&history(options, log("text") + &log("json"))).len(), left);
}

#[rstest]
fn a_cut_line_is_counted(#[values("text", "json")] format: &str) {
    let line = &ours(format)[0];
    let cuts = [&line[..line.len() / 4], &line[..line.len() - 9], &line[..line.len() * 3 / 4]];
    let report = history("", log(format) + &cuts.join("\n"));
    assert_eq!(
        (rows(&report), &report["lines"]["cut"]),
        (HAPPENED.map(Into::into).into(), &json!(3))
    );
}

#[rstest]
fn another_policys_line_is_skipped(#[values("text", "json")] format: &str) {
    let report = history("", ours(format)[0].replace("spark-sizing finding", "image is signed"));
    assert_eq!(report["lines"], json!({"counted": 0, "leftOut": 0, "cut": 0, "other": 1}));
}

#[test]
fn a_jobs_name_stays_text() {
    let line = ours("text")[0].replace(r#""job":"job""#, r#""job":"a\u001b[2J\nb""#);
    let report = Folder::of(&[("stdin", line)]).run("history -").stdout;
    assert!(report.contains("  a?[2J?b  denied"), "{report}");
}

#[rstest]
#[case("missing.log", "missing.log: No such file")]
#[case("packed.gz", "packed.gz: not text")]
fn a_file_that_cannot_be_read_is_an_error_and_the_rest_are_reported(
    #[case] name: &str,
    #[case] error: &str,
) {
    let folder =
        Folder::of(&[("a.log", log("text").as_bytes()), ("packed.gz", b"\x1f\x8b\x08\0\0")]);
    let run = folder.run(&format!("history {name} a.log"));
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains(error) && run.stdout.contains("notebook"), "{}", run.stderr);
}
