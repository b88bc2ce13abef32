//! Which pods are Spark's, and which of their containers.

use crate::support::*;

const WORKER: &str = "org.apache.spark.deploy.worker.Worker";

/// Under `missing-limits: deny`, any recognised container is named in the denial.
fn recognised(pod: &Value) -> Option<String> {
    let outcome = create(pod).with(json!({"rules": {"missing-limits": "deny"}})).run();
    Some(outcome.response.message?.split('"').nth(1)?.to_owned())
}

fn behind_a_sidecar(pod: &Value) -> Value {
    pod.with_pod(json!({"spec": {"containers": [{"name": "logs", "image": "example.com/spark-logs"}, container(pod), {"name": "proxy"}]}}))
}

fn named(name: &str, label: &str, role: &str) -> Value {
    pod(json!({"name": name})).labelled(label, role)
}

#[rstest]
#[case::apache_master(named("master", "spark-role", "master"))]
#[case::bitnami(pod(env(&[("SPARK_MODE", "worker")])))]
#[case::oshinko(named("c-w", "oshinko-type", "worker"))]
#[case::radanalytics(named("c-m", "radanalytics.io/podType", "master"))]
#[case::class_in_args(pod(json!({"command": ["/opt/spark/bin/spark-class"], "args": [WORKER, "spark://m"]})))]
#[case::behind_an_entrypoint(pod(json!({"args": ["/usr/bin/tini", "-s", "--", "/spark/bin/spark-class", WORKER]})))]
#[case::shell_entrypoint(pod(json!({"args": ["-c", "sbin/start-slave.sh spark://m"]})))]
#[case::history_script(pod(json!({"command": ["/opt/spark/sbin/start-history-server.sh"]})))]
#[case::history_class(scripted("exec spark-class org.apache.spark.deploy.history.HistoryServer"))]
#[case::daemon_script(scripted("spark-daemon.sh start org.apache.spark.deploy.master.Master 1"))]
#[case::home_from_the_image(pod(json!({"command": ["sh", "-c", "$SPARK_HOME/sbin/start-master.sh"]})))]
#[case::after_cd(pod(json!({"command": ["sh", "-c", "cd /opt/spark && ./sbin/start-master.sh"]})))]
#[case::script_on_the_path(pod(json!({"command": ["start-master.sh"], "image": "example.com/pyspark:4"})))]
#[case::script_with_a_variable(pod(json!({"command": ["start-master.sh"]}).merged(env(&[("SPARK_NO_DAEMONIZE", "1")]))))]
#[case::wrappers_with_options(scripted(&format!("sudo -E -u app nice -n 5 env -u X spark-class {WORKER} m")))]
#[case::declared_submit(scripted("spark-submit app.jar").annotated("spark-sizing/conf", "spark.driver.memory=4g"))]
#[case::declared_client(pod(json!({"name": "driver"})).annotated("spark-sizing/conf", "spark.submit.deployMode=client"))]
#[case::connect_server(named("spark-kubernetes-driver", "spark-role", "connect-server"))]
#[case::stackable(named("spark", "spark-role", "executor"))]
#[case::renamed_driver(pod(json!({"name": "main", "args": ["driver"]})).labelled("spark-role", "driver"))]
#[case::renamed_executor(executor("1", "1g", NONE, NONE).with_container(json!({"name": "main"})))]
#[case::client_driver(scripted("spark-submit --deploy-mode client app.jar"))]
#[case::annotations(pod(json!({})).annotated("spark-sizing/role", "history-server").annotated("spark-sizing/container", "app"))]
fn each_layout_with_or_without_sidecars(#[case] pod: Value) {
    let name = container(&pod)["name"].as_str().map(str::to_owned);
    assert_eq!(recognised(&pod), name);
    assert_eq!(recognised(&behind_a_sidecar(&pod)), name);
}

#[rstest]
#[case::component(pod(json!({})).labelled("component", "worker"))]
#[case::image(pod(json!({"image": "apache/spark:4.0.0"})))]
#[case::one_variable(pod(env(&[(POOL, "nonsense")])))]
#[case::another_start_script(pod(json!({"command": ["/app/start-worker.sh"]})))]
#[case::celeborn(pod(json!({"command": ["/opt/celeborn/sbin/start-worker.sh"]})))]
#[case::celeborn_by_its_home(pod(json!({"command": ["sh", "-c", "$CELEBORN_HOME/sbin/start-master.sh"]})))]
#[case::a_longer_word(pod(json!({"command": ["start-worker.sh", "--memory=512"], "image": "example.com/spark/sparkler"}).merged(env(&[("SPARKPOST_KEY", "k")]))))]
#[case::a_client_of_spark(pod(json!({"command": ["/start-worker.sh", "--queue", "spark"]}).merged(env(&[("SPARK_HOME", "/opt/spark"), ("SPARK_MASTER_URL", "spark://m")]))))]
#[case::a_mention(scripted(&format!("echo start-worker.sh; pgrep -f {WORKER}; spark-daemon.sh status {WORKER} 1")))]
#[case::a_comment(scripted("# /opt/spark/sbin/start-worker.sh\nsleep 1"))]
#[case::cluster_mode_launcher(scripted(
    "spark-submit --deploy-mode cluster --driver-memory 4g app.jar"
))]
#[case::placeholder(named("pause", "spark-role", "worker").annotated("yunikorn.apache.org/placeholder", "true"))]
#[case::bad_quantity(pod(resources(["lots", ""], NONE)))]
#[case::malformed(pod(json!({"env": "none", "resources": 4})))]
#[case::replica_set(holding("ReplicaSet", &worker(&[], NONE, NONE)))]
#[case::another_config_map(config_map(json!({"spark.properties": "spark.driver.memory=1"})))]
fn anything_else_passes_untouched(#[case] object: Value) {
    let outcome = create(&object).among(&[]).rule("missing-limits", "deny").run();
    outcome.assert_untouched();
    assert!(outcome.lookups.is_empty());
}

#[test]
fn the_driver_label_beats_a_class_name() {
    let pod = pod(json!({"args": ["driver", "--class", WORKER, "app.jar"]})
        .merged(resources(["1", "2Gi"], NONE)));
    create(&pod.labelled("spark-role", "driver")).run().assert_untouched();
}

#[test]
fn a_sidecar_is_never_touched() {
    let pod = behind_a_sidecar(&worker(&[], NONE, ["3", "3Gi"]));
    let containers = &create(&pod).rule("missing-limits", "fix").run().object["spec"]["containers"];
    assert_eq!(
        [&containers[0], &containers[2]],
        [&pod["spec"]["containers"][0], &pod["spec"]["containers"][2]]
    );
    assert_eq!(containers[1]["env"][0], json!({"name": CORES, "value": "3"}));
}

#[rstest]
#[case::container(
    behind_a_sidecar(&named("app", "spark-role", "worker")),
    "the worker's size may come from any of the pod's containers; spark-sizing/container can name the one"
)]
#[case::role(
    scripted(
        "if [ $ID = 0 ]; then /opt/spark/sbin/start-master.sh; else /opt/spark/sbin/start-worker.sh spark://m; fi"
    ),
    "the role may come from a branch in the container's script; spark-sizing/role can name it"
)]
fn what_cannot_be_told_is_not_guessed(#[case] pod: Value, #[case] problem: &str) {
    let outcome = create(&pod).run();
    assert_eq!(outcome.warnings(), [format!("[size-hidden] {problem}. Add that annotation.")]);
    assert_eq!(outcome.object["spec"], pod["spec"]);
}

#[rstest]
#[case::role(pod(json!({})).annotated("spark-sizing/role", "boss"), "spark-sizing/role=boss is not a role. Write driver, executor, master, worker or history-server.")]
#[case::container(worker(&[], NONE, NONE).annotated("spark-sizing/container", "x"), "spark-sizing/container names \"x\", but the pod has no such container. Name the Spark container.")]
#[case::no_containers(named("", "spark-role", "worker").merged(json!({"spec": null})), "this worker has no containers. Add the Spark container.")]
#[case::wrong_type(worker(&[], NONE, NONE).with_container(json!({"env": "hunter2"})), "this Pod is malformed: expected a list at \"env\". Correct that field.")]
#[case::template(stateful_set(&named("w", "spark-role", "worker").with_container(json!({"resources": [1]}))), "this StatefulSet is malformed: expected a map at \"resources\". Correct that field.")]
#[case::quantity(worker(&[], ["", "4g"], NONE), "container \"worker\": requests.memory=4g is not a Kubernetes quantity. Write a quantity such as 2, 500m or 4Gi.")]
#[case::group(group("").merged(json!({"spec": {"minResources": "big"}})), "this PodGroup is malformed: expected a map at \"minResources\". Correct that field.")]
#[case::application(kubeflow(json!({"driver": 1})), "this SparkApplication is malformed: expected a map at \"driver\". Correct that field.")]
fn a_malformed_spark_object_is_denied(#[case] object: Value, #[case] message: &str) {
    assert_eq!(create(&object).run().denial(), format!("[size-syntax] {message}"));
    if object["kind"] != "Pod" {
        update(&object, &object.merged(json!({"metadata": {"labels": {"a": "b"}}})))
            .run()
            .assert_untouched();
    }
}

#[test]
fn the_placeholder_mark_exempts_no_real_pod() {
    let pod = worker(&[], NONE, NONE).annotated("yunikorn.apache.org/placeholder", "true");
    assert_eq!(recognised(&pod).as_deref(), Some("worker"));
}
