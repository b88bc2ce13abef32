//! The ways in which a container starts Spark, and which launch counts where it has several.

use crate::support::*;

/// For 2 cores and 4g.
const WORKER_REQUESTS: [&str; 2] = ["2", "6272Mi"];

fn spelled(text: &str) -> String {
    text.replace("START", "/opt/spark/sbin/start-worker.sh spark://m:7077")
        .replace("JVM", "$JAVA_HOME/bin/java -cp '/opt/spark/jars/*'")
        .replace("CLASS", "org.apache.spark.deploy.worker.Worker spark://m:7077")
        .replace("CLIENT", "spark-submit --deploy-mode client --driver-memory")
}

fn script(text: &str) -> Value {
    scripted(&spelled(text))
}

#[track_caller]
fn assert_sized(pod: &Value, requests: [&str; 2]) {
    let outcome = create(pod).run();
    assert_eq!((outcome.requests(), outcome.rules()), (requests, vec!["missing-requests"]));
}

#[rstest]
#[case::su("su app -c 'START'")]
#[case::user_last("su -s /bin/bash -c 'exec START' app")]
#[case::joined_options("su -mc 'START' app")]
#[case::long_option("exec su app --command='START'")]
#[case::su_with_arguments("su app -c 'START -c $1' sh 2")]
#[case::runuser("runuser app -c 'START'")]
#[case::runuser_with_no_shell("runuser -u app -- START -c 2")]
#[case::setpriv("setpriv --reuid=185 --init-groups START")]
#[case::all_arguments(r#"sh -c 'exec "$@"' -- START"#)]
#[case::name_and_arguments(r#"sh -c 'umask 2; exec "$0" "${@}"' START"#)]
#[case::unquoted_arguments("sh -c 'exec $*' sh START")]
#[case::numbered(r#"sh -c 'START -m "$2" -c ${3:-$1}' sh 2 4g"#)]
#[case::shifted(r#"sh -c 'nc -z $1 7077; shift; "$@"' sh m START"#)]
#[case::replaced(r#"set -e -- -m 4g; set -- "$@" -c 2; START "$@""#)]
#[case::after_a_function(r#"sh -c 'log() { echo "$1"; }; START -c $1' sh 2"#)]
#[case::java("JVM -Xmx1g CLASS")]
#[case::java_ignores_the_launchers_variable("SPARK_DAEMON_MEMORY=9g JVM -Xmx8g -Xmx1024m CLASS")]
#[case::java_after_an_argument_file("JVM @/etc/jvm.args $OPTS -Xmx1g CLASS")]
#[case::java_tool_options("JAVA_TOOL_OPTIONS='-ea -Xmx1g' JVM CLASS")]
#[case::after_an_or_in_a_subshell("(mkdir /w || true; export SPARK_WORKER_CORES=2; START)")]
#[case::after_a_test_in_a_subshell("([ -d /w ] && echo old\nN=2\nSTART -c $N) &")]
#[case::branches_that_agree("if [ -f /x ]; then START --port 1; else START --port 2; fi")]
#[case::second_try("spark-class CLASS || spark-class CLASS")]
#[case::beside_a_query("START; if [ -f /q ]; then spark-sql -f /q; fi")]
fn a_worker(#[case] text: &str) {
    assert_sized(&script(text).with_container(env(&[(CORES, "2"), (POOL, "4g")])), WORKER_REQUESTS);
}

#[test]
fn a_containers_args_are_its_scripts_arguments() {
    let args = ["spark-class", "org.apache.spark.deploy.worker.Worker", "m", "-c", "2", "-m", "4g"];
    assert_sized(
        &pod(json!({"command": ["sh", "-c", "exec \"$@\"", "--"], "args": args})),
        WORKER_REQUESTS,
    );
}

#[rstest]
#[case::shift_in_a_branch("sh -c '[ -f /x ] && shift; START -c $1' sh 2 8")]
#[case::parameter_of_a_function("sh -c 'go() { START -c $1; }; go 8' sh 2")]
#[case::subshell_in_a_branch("[ -f /x ] || (true; N=8; START -c $N)")]
#[case::after_a_subshell_that_may_fail("(grep -q x /y) && export SPARK_WORKER_CORES=8; START")]
#[case::login("runuser -l app -c 'START'")]
fn cores_that_are_not_sure(#[case] text: &str) {
    let outcome = create(&script(text).with_container(env(&[(CORES, "2"), (POOL, "4g")]))).run();
    assert_eq!((outcome.requests()[0], outcome.rules().pop()), ("", Some("size-hidden")));
}

#[test]
fn flags_outlast_a_login() {
    assert_eq!(create(&script("su - app -c 'START -c 2 -m 4g'")).run().requests(), WORKER_REQUESTS);
}

#[test]
fn plain_java_sources_no_spark_env() {
    let pod = script("JVM -Xmx2g CLASS -c 2").with_container(env(&[(POOL, "4g")]));
    let conf = config_map(json!({"spark-env.sh": "SPARK_WORKER_MEMORY=64g"}));
    let outcome = create(&pod.mounting_conf("/opt/spark/conf")).among(&[conf]).run();
    assert_eq!(outcome.requests(), ["2", "7296Mi"]);
}

#[rstest]
#[case::master("JVM -Xmx2g org.apache.spark.deploy.master.Master")]
#[case::java_ignores_the_conf(
    "JVM -Xmx2g org.apache.spark.deploy.SparkSubmit --master local --driver-memory 8g a.jar"
)]
#[case::su("su app -c 'CLIENT 2g a.jar'")]
#[case::python_on_standalone("SPARK_DRIVER_MEMORY=2g spark-submit --master spark://m:7077 a.py")]
#[case::r_on_standalone("SPARK_MEM=2g MASTER=spark://m:7077 spark-submit a.R")]
#[case::local("SPARK_MEM=8g SPARK_DRIVER_MEMORY=2g spark-submit --master 'local[*]' a.jar")]
#[case::mode_from_a_variable("DEPLOY_MODE=client SPARK_DRIVER_MEMORY=2g spark-submit a.jar")]
#[case::shell("spark-sql -S -e 'select 1' --driver-memory 2g")]
#[case::later_conf(
    "spark-submit --deploy-mode client --driver-memory 8g --conf spark.driver.memory=2g a.jar"
)]
#[case::connect(
    "SPARK_DAEMON_MEMORY=2g /opt/spark/sbin/start-connect-server.sh --driver-memory 8g"
)]
#[case::thrift("SPARK_DAEMON_MEMORY=2g start-thriftserver.sh --hiveconf a=b --driver-memory 8g")]
#[case::thrift_by_class(
    "SPARK_DAEMON_MEMORY=2g spark-submit --class org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"
)]
#[case::not_a_server("SPARK_DAEMON_MEMORY=8g CLIENT 2g a.jar")]
#[case::two_that_agree("CLIENT 2g a.py\nCLIENT 2048m b.py")]
#[case::largest_in_turn("CLIENT 1g a.py && CLIENT 2g b.py | tee log; CLIENT 512m c.py")]
#[case::smaller_in_a_branch("CLIENT 2g a.py || CLIENT 1g b.py")]
#[case::beside_other_errands(
    "spark-submit --version; spark-submit --deploy-mode cluster --driver-memory 8g a.jar; CLIENT 2g b.py"
)]
fn a_heap_of_two_gibibytes(#[case] text: &str) {
    assert_sized(&script(text), ["1", "2432Mi"]);
}

#[rstest]
#[case::jar_on_standalone("SPARK_DRIVER_MEMORY=6g spark-submit --master spark://m:7077 a.jar")]
#[case::python_on_kubernetes("spark-submit --master k8s://https://k a.py")]
#[case::cluster_by_a_variable("DEPLOY_MODE=cluster spark-submit --driver-memory 8g a.jar")]
#[case::version("pip install pyspark && pyspark --version")]
#[case::another_jar("JVM -jar tool.jar org.apache.spark.deploy.worker.Worker")]
#[case::a_mention("su app -c 'pgrep -f org.apache.spark.deploy.worker.Worker'")]
fn no_proof_of_a_process(#[case] text: &str) {
    create(&script(text)).run().assert_untouched();
}

#[rstest]
#[case::defaults_are_skipped("--properties-file /opt/spark/conf/cores", ["3", "1408Mi"])]
#[case::defaults_are_loaded("--properties-file /opt/spark/conf/cores --load-spark-defaults", ["3", "2432Mi"])]
#[case::later_extra_wins("--extra-properties-file /opt/spark/conf/cores --extra-properties-file /opt/spark/conf/more", ["5", "2432Mi"])]
fn properties_files(#[case] options: &str, #[case] requests: [&str; 2]) {
    let conf = config_map(json!({
        "spark-defaults.conf": "spark.driver.memory 2g\nspark.driver.cores 2",
        "cores": "spark.driver.cores 3",
        "more": "spark.driver.cores 5",
    }));
    let pod = scripted(&format!("spark-submit --master local {options} a.jar"));
    assert_eq!(
        create(&pod.mounting_conf("/opt/spark/conf")).among(&[conf]).run().requests(),
        requests
    );
}

#[test]
fn a_servers_heap_is_looked_up_in_spark_env() {
    let pod = scripted("start-thriftserver.sh --driver-memory 8g").mounting_conf("/opt/spark/conf");
    let conf = config_map(json!({"spark-env.sh": "SPARK_DAEMON_MEMORY=2g"}));
    assert_eq!(create(&pod).among(&[conf]).run().requests(), ["1", "2432Mi"]);
}

#[test]
fn variables_size_a_client_drivers_executors() {
    let under_a_ceiling = |options: &str| {
        let text =
            format!("SPARK_EXECUTOR_MEMORY=3g MASTER=k8s://https://k CLIENT 1g {options} a.py");
        create(&script(&text)).with(json!({"ceilings": {"pod": {"memory": "2Gi"}}})).run()
    };
    assert!(under_a_ceiling("").denial().contains("3456Mi"));
    for options in ["--executor-memory 1g", "--conf spark.kubernetes.driver.master=local[4]"] {
        assert_eq!(under_a_ceiling(options).rules(), ["missing-requests"]);
    }
}

#[rstest]
#[case::larger_in_a_branch("CLIENT 4g a.py; if [ -f /x ]; then CLIENT 8g b.py; fi")]
#[case::one_unknown("CLIENT 4g a.py; CLIENT $(cat /heap) b.py")]
#[case::at_once("(CLIENT 4g a.py | tee log) & CLIENT 4g b.py")]
#[case::two_workers("START -c 1 -m 4g; START -c 1 -m 4g")]
fn a_floor_is_held_against_a_limit_but_never_requested(#[case] text: &str) {
    let outcome = create(&script(text)).run();
    assert_eq!((outcome.requests(), outcome.rules()), (NONE, vec!["size-hidden"]));
    let limited =
        |memory| create(&script(text).with_container(resources(NONE, ["1", memory]))).run();
    assert!(limited("3Gi").denial().starts_with("[memory-over-limit]"));
    assert_eq!(limited("32Gi").rules(), ["size-hidden"]);
}
