//! Drivers in pods that Spark did not build: client mode and Connect servers.

use crate::support::*;

const CONNECT: &str = "${SPARK_HOME}/sbin/start-connect-server.sh --master k8s://https://10.0.0.1:443 \
    --conf 'spark.app.name=my app' --conf spark.driver.host=$(hostname -i)";

#[rstest]
#[case::connect_defaults(CONNECT, ["1", "1408Mi"])]
#[case::connect(&format!("{CONNECT} --conf spark.driver.cores=2 --conf \"spark.driver.memory=4g\""), ["2", "4505Mi"])]
#[case::request_cores(&format!("{CONNECT} --conf spark.kubernetes.driver.request.cores=500m"), ["500m", "1408Mi"])]
#[case::later_option("spark-submit --deploy-mode client -c spark.driver.memory=8g --driver-memory=2g app.jar", ["1", "2432Mi"])]
#[case::overhead("spark-submit --deploy-mode client --driver-memory 2g --conf spark.driver.memoryOverhead=1g app.jar", ["1", "3072Mi"])]
#[case::no_python_factor("spark-submit --deploy-mode client --driver-memory 8g --verbose app.py --driver-memory 1g", ["1", "9011Mi"])]
#[case::variable("SPARK_DRIVER_MEMORY=2g spark-submit --deploy-mode client app.jar", ["1", "2432Mi"])]
fn requests_come_from_the_command_line(#[case] script: &str, #[case] requests: [&str; 2]) {
    let outcome = create(&scripted(script)).run();
    assert_eq!((outcome.requests(), outcome.rules()), (requests, vec!["missing-requests"]));
}

#[test]
fn a_notebook_is_sized_only_by_its_annotation() {
    let notebook =
        pod(json!({"command": ["jupyter", "lab"]})).annotated("spark-sizing/role", "driver");
    create(&notebook).run().assert_untouched();
    let declared =
        notebook.annotated("spark-sizing/conf", "spark.driver.memory=4g\nspark.driver.cores=2");
    assert_eq!(create(&declared).run().requests(), ["2", "4505Mi"]);
}

#[test]
fn a_heap_in_a_mounted_file_needs_a_lookup() {
    let server = scripted(CONNECT).mounting_conf("/opt/spark/conf");
    let hidden = create(&server).run();
    assert_eq!((hidden.requests(), hidden.rules()), (NONE, vec!["size-hidden"]));
    let defaults = config_map(json!({"spark-defaults.conf": "spark.driver.memory 2g"}));
    assert_eq!(create(&server).among(&[defaults]).run().requests(), ["1", "2432Mi"]);
}

#[test]
fn its_executors_are_judged_before_it_starts() {
    let server = scripted(&format!("{CONNECT} --executor-memory 256m"));
    assert_eq!(
        create(&server).run().denial(),
        "[heap-too-small] container \"spark\": --executor-memory 256m is under the 450m that Spark needs to start. Raise it to 512m or more."
    );
}

#[test]
fn a_pod_that_spark_built_is_judged_from_the_pod_alone() {
    let secret =
        json!({"envFrom": [{"secretRef": {"name": "s"}}, {"configMapRef": {"name": "conf"}}]});
    let driver =
        pod(json!({"args": ["driver", "--properties-file", "/opt/spark/conf/spark.properties"]}))
            .labelled("spark-role", "driver");
    for pod in [
        driver.with_container(resources(["1", "1Gi"], ["", "1Gi"])),
        executor("1", "1g", ["4", "8Gi"], NONE),
    ] {
        let outcome = create(&pod.with_container(secret.clone()).mounting_conf("/opt/spark/conf"))
            .among(&[])
            .run();
        outcome.assert_untouched();
        assert!(outcome.lookups.is_empty());
    }
}

#[test]
fn a_launcher_is_not_judged_as_the_driver_that_it_submits() {
    let limited = |script| scripted(script).with_container(resources(NONE, ["1", "1Gi"]));
    let launcher =
        limited("spark-submit --driver-memory 8g app.jar").mounting_conf("/opt/spark/conf");
    let defaults = config_map(json!({"spark-defaults.conf": "spark.submit.deployMode cluster"}));
    create(&launcher).among(&[defaults]).run().assert_untouched();
    assert_eq!(
        create(&launcher).without_lookups().run().warnings(),
        [
            "[size-hidden] container \"spark\": spark.submit.deployMode may come from ConfigMap \"conf\" (lookups is off). Turn on the policy's lookups setting. Or end Spark's options with --deploy-mode."
        ]
    );
    let either = limited(
        "if $HERE; then spark-submit --driver-memory 8g a.jar; else spark-submit --deploy-mode cluster a.jar; fi",
    );
    assert_eq!(create(&either).run().rules(), ["size-hidden"]);
}

#[test]
fn executors_count_only_where_the_masters_scheme_can_be_read() {
    let under_a_ceiling = |master: &str| {
        create(&scripted(&format!("spark-submit --deploy-mode client --master {master} app.jar")))
            .with(json!({"ceilings": {"application": {"executors": 1}}}))
            .run()
    };
    assert!(
        under_a_ceiling("k8s://https://$KUBERNETES_SERVICE_HOST").denial().starts_with("[ceiling]")
    );
    assert_eq!(under_a_ceiling("spark://$HOST").rules(), ["missing-requests"]);
    assert_eq!(under_a_ceiling("$MASTER").rules(), ["missing-requests", "size-hidden"]);
}

/// The rule that denies, else those that warn.
fn verdict(outcome: &Outcome) -> String {
    match outcome.response.message.as_deref().and_then(|message| message.split_once(']')) {
        Some((rule, _)) => format!("denied by {}", &rule[1..]),
        None => outcome.rules().join(" "),
    }
}

#[rstest]
#[case::heap_option(
    "spark-submit --deploy-mode client --driver-memory 2g --driver-java-options -Xmx2g a.py",
    "denied by conf-refused"
)]
#[case::in_a_shell("pyspark --conf spark.driver.extraJavaOptions=-Xmx2g", "denied by conf-refused")]
#[case::beside_an_unread_file(
    "pyspark --properties-file /a.conf --driver-memory 2g --driver-java-options -Xmx2g",
    "conf-refused"
)]
#[case::initial_heap_over(
    "pyspark --driver-memory 1g --driver-java-options -Xms2g",
    "conf-refused"
)]
#[case::initial_heap_equal("pyspark --driver-memory 2g --driver-java-options -Xms2g", "")]
#[case::misspelled("pyspark --conf spark.driver.memroy=2g", "setting-ignored")]
#[case::any_task_fits("pyspark --conf spark.task.cpus=2 --num-executors 50", "")]
#[case::no_launcher(
    "java -Xmx1g org.apache.spark.deploy.SparkSubmit --deploy-mode client --driver-java-options -Xmx2g a.jar",
    ""
)]
fn a_driver_with_no_master_has_its_conf_checked(#[case] script: &str, #[case] expected: &str) {
    let driver = scripted(script).with_container(resources(["1", "3Gi"], ["1", "3Gi"]));
    let outcome =
        create(&driver).with(json!({"ceilings": {"application": {"executors": 1}}})).run();
    assert_eq!(verdict(&outcome), expected);
}

#[rstest]
#[case::lowered("spark.testing.reservedMemory=104857600", "")]
#[case::not_far_enough("spark.testing.reservedMemory=262144000", "denied by heap-too-small")]
#[case::only_mentioned("spark.app.name=spark.testing", "denied by heap-too-small")]
fn the_least_heap_follows_the_conf_wherever_that_is(#[case] setting: &str, #[case] expected: &str) {
    let driver = |options: &str| {
        scripted(&format!("pyspark --driver-memory 300m {options}"))
            .with_container(resources(["1", "1Gi"], ["1", "1Gi"]))
    };
    assert_eq!(verdict(&create(&driver(&format!("--conf {setting}"))).run()), expected);
    let defaults = config_map(json!({"spark-defaults.conf": setting}));
    let mounting = driver("").mounting_conf("/opt/spark/conf");
    assert_eq!(verdict(&create(&mounting).among(&[defaults]).run()), expected);
    let executor = executor("1", "300m", ["1", "1Gi"], ["1", "1Gi"]);
    assert_eq!(verdict(&create(&executor.annotated("spark-sizing/conf", setting)).run()), expected);
}
