//! `plan` takes lines as scripts, templates and logs have them.

use crate::support::*;

const SIZES: &str = "--executor-memory 4g --executor-cores 2 --num-executors 3";

/// As one pasted word, with SIZES filled in.
fn pasted(flags: &[&str], line: &str) -> Run {
    let (folder, line) = (Folder::of::<&str>(&[]), line.replace("SIZES", SIZES));
    run_in(&folder.path(""), &[&["plan"], flags, &["--", &line]].concat())
}

#[rstest]
#[case::a_variable(
    "spark-submit --master $URL --deploy-mode cluster SIZES a.jar",
    "$URL is not expanded"
)]
#[case::a_host(
    "spark-submit --master k8s://${HOST}:${PORT:-443} --deploy-mode cluster SIZES a.jar",
    "$HOST"
)]
#[case::a_namespace(
    "spark-submit --conf spark.kubernetes.namespace=$TEAM SIZES a.jar",
    "$TEAM is not expanded"
)]
#[case::a_command(
    "spark-submit --conf spark.driver.host=$(hostname -i | cut -d' ' -f1) SIZES a.jar",
    "$(hostname ...)"
)]
#[case::backticks("spark-submit --name etl-`date +%F` SIZES a.jar", "`date ...`")]
#[case::a_template(
    "spark-submit --name {{ task.id | lower }} SIZES a.jar {{ ds }}",
    "{{ task.id }}"
)]
#[case::an_action(
    "spark-submit --conf spark.kubernetes.container.image=${{ env.IMAGE }} SIZES a.jar",
    "${{ env.IMAGE }}"
)]
#[case::part_of_a_key("spark-submit --conf spark.hadoop.key.$ACCOUNT=1 SIZES a.jar", "$ACCOUNT")]
#[case::a_jar("$SPARK_HOME/bin/spark-submit SIZES --class Etl $JAR --day 1", "")]
#[case::the_launcher("$SUBMIT SIZES a.jar", "")]
#[case::a_placeholder(
    "spark-submit --conf spark.kubernetes.container.image=<image> SIZES a.jar",
    ""
)]
#[case::a_script(
    "set -e\n# Nightly, it's slow\ncd /app && spark-submit --name $(date -I) SIZES a.jar>log 2>&1 &\nwait",
    "is not run"
)]
#[case::a_pipe("pip install pyspark; spark-submit SIZES a.jar | tee log", "is not run")]
#[case::in_a_pod("kubectl exec -it client -- spark-submit SIZES a.jar", "is not run")]
#[case::in_a_shell("bash -c \"spark-submit SIZES a.jar\"", "")]
#[case::two("spark-submit SIZES a.jar; spark-submit b.jar", "Only the first")]
#[case::lost_backslashes("spark-submit\n  SIZES\n  a.jar", "")]
#[case::by_class("spark-class org.apache.spark.deploy.SparkSubmit SIZES a.jar", "")]
#[case::an_example("run-example SIZES SparkPi 10", "")]
#[case::airflow(
    "[2026-01-02, 03:04:05 UTC] {spark_submit.py:473} INFO - Spark-Submit cmd: spark-submit --conf spark.a.password=****** \
     --conf spark.driver.extraJavaOptions=-Da=1 -Db=it's SIZES --name my daily job --verbose --queue root.default /opt/***/a.jar x",
    "***"
)]
#[case::airflow_failing(
    "AirflowException: Cannot execute: spark-submit SIZES a.jar. Error code is: 1.",
    ""
)]
#[case::airflows_list(
    "INFO - Spark-Submit cmd: ['spark-submit', '--executor-memory', '4g', '--executor-cores', '2', '--num-executors', '3', '--name', \"it's\", 'a.jar']",
    ""
)]
#[case::airflows_shell(
    "INFO - Running command: ['/bin/bash', '-c', 'spark-submit \\\\\\n SIZES a.jar']",
    ""
)]
fn a_line_gives_the_same_job(#[case] line: &str, #[case] note: &str) {
    let report = pasted(&["--output=json"], line).json();
    assert_eq!([&report["start"]["cpu"], &report["start"]["memory"]], ["7", "14923Mi"], "{report}");
    assert_eq!(report["findings"], json!([]));
    assert!(report["notes"].to_string().contains(note), "{}", report["notes"]);
}

#[test]
fn an_unknown_part_that_a_shell_has_split_is_one_word() {
    let line = format!(
        "--output json -- --name '$(date' '+%F)' --conf spark.a={{{{ ds }}}} {SIZES} a.jar"
    );
    assert_eq!(plan(&line, &[]).json()["start"]["memory"], "14923Mi");
}

#[rstest]
#[case("sbin/start-connect-server.sh --wait SIZES")]
#[case("start-thriftserver.sh --hiveconf a=b SIZES")]
#[case("spark-sql -S -e 'select 1' SIZES --database d")]
#[case("spark3-shell -i a.scala SIZES")]
#[case("spark-submit --class org.apache.spark.sql.connect.service.SparkConnectServer --wait SIZES")]
fn a_server_or_a_shell_has_executors_alone(#[case] line: &str) {
    let report = pasted(&["--output=json"], line).json();
    assert_eq!((&report["driver"], &report["start"]["memory"]), (&Value::Null, &json!("13515Mi")));
}

#[rstest]
#[case("--executor-memory $MEMORY a.jar", "spark.executor.memory depends on $MEMORY")]
#[case("--executor-memory ${GB:-4}g a.jar", "$GB")]
#[case("--num-executors {{ params.count }} a.jar", "{{ params.count }}")]
#[case("--executor-cores $(nproc --all) a.jar", "$(nproc ...)")]
#[case(
    "--conf spark.dynamicAllocation.enabled=true --conf spark.dynamicAllocation.maxExecutors=$N a.jar",
    "$N"
)]
#[case(
    "--conf spark.dynamicAllocation.enabled=$ON --conf spark.dynamicAllocation.maxExecutors=$N a.jar",
    "$ON"
)]
#[case(
    "--conf spark.memory.offHeap.enabled=true --conf spark.memory.offHeap.size=$SIZE a.jar",
    "$SIZE"
)]
#[case("--conf spark.$ROLE.memory=4g a.jar", "$ROLE")]
#[case("--conf $SETTING a.jar", "$SETTING")]
#[case("--conf spark.kubernetes.executor.podTemplateFile=$DIR/pod.yaml a.jar", "$DIR")]
#[case("--deploy-mode $MODE a.jar", "$MODE")]
#[case("--properties-file $FILE a.jar", "$FILE")]
#[case("$OPTIONS --class Etl a.jar", "$OPTIONS")]
#[case("--class Etl \"$@\" a.jar", "$@")]
#[case("--executor-memory 8g $APP", "$APP")]
fn a_size_that_is_unknown_is_named_and_never_denied(#[case] options: &str, #[case] name: &str) {
    let run = pasted(&[], &format!("spark-submit {options}"));
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(run.stderr.contains(name) && run.stderr.contains("not expanded"), "{}", run.stderr);
}

#[test]
fn a_file_leaves_out_what_only_the_line_can_hold() {
    let line = "spark-submit --conf spark.a=$A --conf 'spark.b=p$q' --conf 'spark.c= ' a.py";
    let run = pasted(&["--emit=conf"], line);
    assert_eq!(run.stdout, "spark.b=p$q\n");
    for key in ["spark.a", "spark.c"] {
        assert!(run.stderr.contains(&format!("Keep {key} on the line")), "{}", run.stderr);
    }
}
