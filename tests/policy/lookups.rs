//! Sizes in ConfigMaps, and look-ups that fail.

use policy_host::{HostCall, fixtures};

use crate::support::*;

const SPARK_ENV: &str =
    "#!/usr/bin/env bash\nexport SPARK_WORKER_CORES=1\nSPARK_WORKER_MEMORY=\"2G\"\n";
const REQUESTS: [&str; 2] = ["1", "3840Mi"];

fn conf() -> [Value; 1] {
    [config_map(
        json!({"spark-env.sh": SPARK_ENV, "other": SPARK_ENV.replace("SPARK_", "X_"), "cores": "1", POOL: "2G"}),
    )]
}

fn spark_env(script: &str) -> [Value; 1] {
    [config_map(json!({"spark-env.sh": script}))]
}

fn bare() -> Value {
    worker(&[], NONE, NONE)
}

fn mounted(mount: Value, volume: Value) -> Value {
    let named = json!({"name": "conf"});
    bare()
        .with_container(json!({"volumeMounts": [named.merged(mount)]}))
        .with_pod(json!({"spec": {"volumes": [named.merged(volume)]}}))
}

#[test]
fn an_oshinko_worker_is_sized_from_its_spark_env() {
    let objects = fixtures::example("worker-config-map").unwrap();
    let outcome = create(&objects[1]).among(&objects).run();
    assert_eq!(
        (outcome.requests(), outcome.lookups_of("ConfigMap")),
        (REQUESTS, vec!["worker-conf"])
    );
    assert_eq!(
        outcome.warnings(),
        [
            "[missing-requests] container \"demo-w\": its requests do not account for SPARK_WORKER_CORES=1 and SPARK_WORKER_MEMORY=2G \
          (from spark-env.sh in ConfigMap \"worker-conf\"). The policy set requests.cpu=1 and requests.memory=3840Mi."
        ]
    );
}

#[rstest]
#[case::default_directory(bare().mounting_conf("/opt/spark/conf/"))]
#[case::conf_dir(worker(&[("SPARK_CONF_DIR", "/etc/s")], NONE, NONE).mounting_conf("/etc/s"))]
#[case::home(worker(&[("SPARK_HOME", "/s")], NONE, NONE).mounting_conf("/s/conf"))]
#[case::home_in_the_image(bare().mounting_conf("/usr/local/spark-3.5/conf"))]
#[case::bitnami(bare().mounting_conf("/bitnami/spark/conf"))]
#[case::bitnami_direct(bare().mounting_conf("/opt/bitnami/spark/conf"))]
#[case::beats_env(worker(&[(CORES, "9"), (POOL, "nine")], NONE, NONE).mounting_conf("/opt/spark/conf"))]
#[case::sub_path(mounted(json!({"mountPath": "/opt/spark/conf/spark-env.sh", "subPath": "spark-env.sh"}), json!({"configMap": {"name": "conf"}})))]
#[case::projected(mounted(json!({"mountPath": "/opt/spark/conf"}), json!({"projected": {"sources": [{"configMap": {"name": "conf"}}]}})))]
fn a_mounted_spark_env(#[case] pod: Value) {
    let outcome = create(&pod).among(&spark_env(SPARK_ENV)).run();
    assert_eq!((outcome.requests(), outcome.rules()), (REQUESTS, vec!["missing-requests"]));
}

#[test]
fn items_rename_a_key() {
    let items = json!({"configMap": {"name": "conf", "items": [{"key": "worker", "path": "spark-env.sh"}]}});
    let pod = mounted(json!({"mountPath": "/opt/spark/conf"}), items);
    let outcome = create(&pod).among(&[config_map(json!({"worker": SPARK_ENV}))]).run();
    assert_eq!((outcome.requests(), outcome.rules()), (REQUESTS, vec!["missing-requests"]));
}

#[test]
fn only_radanalytics_init_container_is_known_to_copy() {
    let mounts = json!([{"name": "conf", "mountPath": "/tmp/conf"}, {"name": "source", "mountPath": "/tmp/from"}]);
    let volumes = json!([{"name": "conf", "emptyDir": {}}, {"name": "source", "configMap": {"name": "conf"}}]);
    let pod = bare().mounting_conf("/opt/spark/conf").with_pod(json!({"spec": {"volumes": volumes, "initContainers": [{"name": "copy", "volumeMounts": mounts}]}}));
    assert_eq!(
        create(&pod.labelled("radanalytics.io/podType", "worker"))
            .among(&spark_env(SPARK_ENV))
            .run()
            .requests(),
        REQUESTS
    );
    assert!(
        create(&pod).among(&spark_env(SPARK_ENV)).run().warnings()[0]
            .contains("may come from files that init container \"copy\" writes")
    );
}

#[rstest]
#[case::key_and_env_from(json!({
    "env": [{"name": CORES, "valueFrom": {"configMapKeyRef": {"name": "conf", "key": "cores"}}}],
    "envFrom": [{"configMapRef": {"name": "conf"}}, {"configMapRef": {"name": "gone", "optional": true}}],
}))]
#[case::through_a_reference(json!({"args": ["-c", "$(X_cores)", "-m", "2g"], "envFrom": [{"prefix": "X_", "configMapRef": {"name": "conf"}}]}))]
fn variables_from_a_config_map(#[case] container: Value) {
    let outcome = create(&bare().with_container(container)).among(&conf()).run();
    assert_eq!((outcome.requests(), outcome.rules()), (REQUESTS, vec!["missing-requests"]));
    assert_eq!(outcome.lookups.iter().filter(|asked| *asked == "ConfigMap conf").count(), 1);
}

#[test]
fn flags_beat_spark_env_and_spark_defaults_gives_the_executor_size() {
    let pod = bare()
        .mounting_conf("/opt/spark/conf")
        .with_container(json!({"args": ["-c", "8", "-m", "8g"]}));
    let files = config_map(
        json!({"spark-env.sh": SPARK_ENV, "spark-defaults.conf": "spark.executor.memory 4g"}),
    );
    assert_eq!(create(&pod).among(&[files]).run().requests(), ["8", "10419Mi"]);
}

#[rstest]
#[case::property_as_key(json!({"spark.executor.memory": "2g"}), "spark.executor.memory")]
#[case::variable_as_key(json!({CORES: "1"}), CORES)]
#[case::misnamed_file(json!({"worker.sh": SPARK_ENV, "log4j2.properties": "spark.x=1", "notes": "none"}), "worker.sh")]
fn conf_ignored(#[case] data: Value, #[case] key: &str) {
    let outcome = create(&bare().mounting_conf("/opt/spark/conf")).among(&[config_map(data)]).run();
    assert_eq!(outcome.rules(), ["worker-unsized", "conf-ignored"]);
    assert_eq!(
        outcome.warnings()[1],
        format!(
            "[conf-ignored] container \"worker\": Spark ignores \"{key}\" in ConfigMap \"conf\". Put variables under the key spark-env.sh, and properties under spark-defaults.conf."
        )
    );
}

#[test]
fn pods_that_share_a_config_map_each_leave_their_own_properties_file_out_of_conf_ignored() {
    let reading = |file: &str| {
        let arguments = ["--properties-file".to_owned(), format!("/opt/spark/conf/{file}")];
        let pod =
            bare().mounting_conf("/opt/spark/conf").with_container(json!({"args": arguments}));
        pod.merged(json!({"metadata": {"name": file}}))
    };
    let files = ["a", "b", "c", "d", "e"].map(|key| (key, "spark.worker.timeout 90"));
    let input = yaml(&[config_map(Value::from_iter(files)), reading("a"), reading("e")]);

    let report = check("--output json in.yaml", &[("in.yaml", input)]).json();

    for (index, named) in [r#""b", "c" and "d""#, r#""a", "b" and "c""#].into_iter().enumerate() {
        let findings = report["objects"][index]["findings"].as_array().unwrap();
        let ignored = findings.iter().find(|it| it["rule"] == "conf-ignored").unwrap();
        assert!(ignored["message"].as_str().unwrap().contains(named), "{ignored}");
    }
}

#[rstest]
#[case::not_granted(
    HostCall::not_granted,
    "(access not granted). Let the policy get it, as policy.yaml does."
)]
#[case::no_rbac(|_: &HostCall| "ApiError: configmaps \"conf\" is forbidden: User cannot get resource".to_owned(), "(access not granted). Let the policy get it, as policy.yaml does.")]
#[case::not_found(HostCall::not_found, "(not found). Create that first.")]
#[case::other(|_: &HostCall| "connection reset".to_owned(), "(the look-up failed). Try again, and see the PolicyServer's log.")]
fn a_failed_lookup_is_a_warning_that_names_the_cause(
    #[case] failure: fn(&HostCall) -> String,
    #[case] ending: &str,
) {
    let outcome = create(&worker(&[], NONE, ["2", "8Gi"]).mounting_conf("/opt/spark/conf"))
        .failing(failure)
        .run();
    assert_eq!((outcome.variables(), outcome.lookups.len()), (NONE, 1));
    assert_eq!(
        outcome.warnings(),
        [format!(
            "[size-hidden] container \"worker\": SPARK_WORKER_CORES, SPARK_WORKER_MEMORY, SPARK_DAEMON_MEMORY and spark.executor.memory may come from ConfigMap \"conf\" {ending}"
        )]
    );
}

#[rstest]
#[case::elsewhere(bare().mounting_conf("/etc/hadoop"))]
#[case::another_file(mounted(json!({"mountPath": "/opt/spark/conf/log4j2.properties", "subPath": "log4j2.properties"}), json!({"configMap": {"name": "conf"}})))]
#[case::empty_directory(mounted(json!({"mountPath": "/opt/bitnami/spark/conf", "subPath": "conf"}), json!({"emptyDir": {}})))]
#[case::unrelated_variable(bare().with_container(json!({"args": ["--host", "$(H)"], "env": [{"name": "H", "valueFrom": {"configMapKeyRef": {"name": "conf", "key": "h"}}}]})))]
fn nothing_is_looked_up_where_the_answer_cannot_matter(#[case] pod: Value) {
    let outcome = create(&pod).among(&conf()).run();
    assert_eq!((outcome.rules(), outcome.lookups.len()), (vec!["worker-unsized"], 0));
}

#[test]
fn a_secret_is_never_looked_up() {
    let outcome = create(&mounted(
        json!({"mountPath": "/opt/spark/conf"}),
        json!({"secret": {"secretName": "conf"}}),
    ))
    .among(&conf())
    .run();
    assert!(
        outcome.lookups.is_empty()
            && outcome.warnings()[0].contains("may come from Secret \"conf\"")
    );
}

#[test]
fn a_spark_env_saved_on_windows_fails_as_it_would_in_bash() {
    let pod = bare().mounting_conf("/opt/spark/conf");
    assert_eq!(
        create(&pod).among(&spark_env(&SPARK_ENV.replace('\n', "\r\n"))).run().denial(),
        "[size-syntax] container \"worker\": SPARK_WORKER_CORES=1 (from spark-env.sh in ConfigMap \"conf\") ends in a carriage return, \
         which the shell keeps. Save the file with Unix line endings, not CRLF."
    );
    assert_eq!(
        create(&pod).among(&spark_env(&format!("\u{feff}{SPARK_ENV}"))).run().requests(),
        REQUESTS
    );
    let broken_line = create(&pod).among(&spark_env("\u{feff}SPARK_WORKER_CORES=1")).run();
    assert!(broken_line.warnings()[0].contains("byte-order mark breaks its first line"));
}

#[test]
fn with_a_cache_a_shared_config_map_is_read_once_for_each_namespace() {
    use std::cell::Cell;

    use spark_sizing_policy::{Cluster, ConfigMapCache, Policy, Status, Unavailable, Wanted};

    struct Counting(String, Cell<usize>, ConfigMapCache);
    impl Cluster for Counting {
        fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
            self.1.update(|gets| gets + usize::from(wanted.kind == "ConfigMap"));
            Ok(self.0.clone())
        }

        fn cache(&self) -> Option<&ConfigMapCache> {
            Some(&self.2)
        }
    }
    let objects = fixtures::example("worker-config-map").unwrap();
    let cluster = Counting(objects[0].to_string(), Cell::new(0), ConfigMapCache::default());
    let policy = Policy::new(r#"{"lookups": true}"#).unwrap();

    for index in 0..1000 {
        let worker =
            objects[1].merged(json!({"metadata": {"namespace": format!("team-{}", index % 2)}}));
        let verdict = policy.review(&fixtures::request(&worker, None).to_string(), &cluster);
        assert_eq!(verdict.status(), Status::Fixed);
    }

    assert_eq!(cluster.1.get(), 2);
}
