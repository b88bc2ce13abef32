//! A stray backslash joins the next line of a conf, which may be a secret, to a setting.

use crate::support::*;

fn annotated(conf: &str) -> Value {
    worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE)
        .merged(json!({"metadata": {"annotations": {"spark-sizing/conf": conf}}}))
}

#[rstest]
fn no_message_repeats_a_continued_line(
    #[values(
        "spark.executor.memory \\\n  zq7",
        "spark.executor.memory=4g\\\r\nzq7",
        "spark.executor.cores=\\\n\\\nzq7",
        "\\\nspark.executor.memory=\\\nzq7",
        "spark.executor.memory\\\nzq7=\\u"
    )]
    conf: &str,
    #[values(driver_config_map, annotated)] holder: fn(&str) -> Value,
) {
    let response = create(&holder(conf)).run().response;
    let said = format!("{:?} {:?}", response.message, response.warnings);
    assert!(said.contains("[size-syntax]") && !said.contains("zq7"), "{said}");
}

#[test]
fn the_command_says_that_the_line_was_continued() {
    let run = check("a.conf", &[("a.conf", "spark.executor.memory \\\n  zq7\n")]);
    let place = "spark.executor.memory (from a continued line in the conf)";
    assert!(run.stdout.contains(place) && !run.stdout.contains("zq7"), "{}", run.stdout);
}

#[test]
fn a_continued_size_is_still_read() {
    let reserved = |conf| {
        check("--output json a.conf", &[("a.conf", conf)]).json()["objects"][0]["minResources"]["memory"].clone()
    };
    // A driver of 1408Mi, and two executors of 4505Mi.
    assert_eq!(reserved("spark.executor.memory \\\n  4g"), "10418Mi");
}
