//! From 1.1 Apache's operator queues its own objects in Kueue. The figures are from its source.

use crate::support::*;

const OPERATOR: &str = "Apache's operator since 1.1";

fn application(conf: &str) -> Value {
    in_kueue(&apache("SparkApplication", json!({"sparkConf": spark_conf(conf)})))
}

fn variables() -> Value {
    env(&[(CORES, "8"), (POOL, "16g")])
}

fn cluster(worker: Value, most_workers: u64) -> Value {
    let containers = [json!({"name": "worker"}).merged(worker)];
    let counts = json!({"initWorkers": 3, "minWorkers": 3, "maxWorkers": most_workers});
    let spec = json!({
        "clusterTolerations": {"instanceConfig": counts},
        "workerSpec": {"statefulSetSpec": {"template": {"spec": {"containers": containers}}}},
    });
    apache("SparkCluster", spec)
}

fn its_stateful_set() -> Value {
    let owners = json!([{"kind": "SparkCluster", "name": "app"}]);
    let set = stateful_set(&worker(&[], NONE, NONE).with_container(variables()));
    set.merged(json!({"metadata": {"ownerReferences": owners}}))
}

#[test]
fn a_static_application_is_charged_what_it_takes() {
    create(&application(&conf_of(6))).rule("queue-undercount", "deny").run().assert_untouched();
}

#[rstest]
#[case(
    "spark.dynamicAllocation.enabled=true\nspark.dynamicAllocation.maxExecutors=10",
    "dynamic allocation"
)]
#[case("spark.kubernetes.executor.podTemplateFile=/opt/executor.yaml", "a pod template file")]
fn what_it_refuses_only_warns_since_earlier_releases_run_it(
    #[case] conf: &str,
    #[case] what: &str,
) {
    let outcome = create(&application(conf)).rule("queue-undercount", "deny").run();
    assert!(
        outcome
            .warning("queue-undercount")
            .contains(&format!("{OPERATOR} refuses {what} in a Kueue queue"))
    );
}

#[rstest]
#[case::fixed(application(&conf_of(6)), "the driver and 6 executors would take cpu=13")]
#[case::reserving(application(DYNAMIC.replace(' ', "=").as_str()).annotated("example.com/reserve", "true"), "the driver and 6 executors would take cpu=13")]
#[case::workers(in_kueue(&cluster(variables(), 3)), "3 workers would take cpu=24")]
fn what_its_queue_could_never_hold_is_warned_of(#[case] object: Value, #[case] charge: &str) {
    let queues = kueue_queues("v1beta2", json!({}), &[json!({"nominalQuota": 12})]);
    let settings = json!({"capacity": {"queues": true}, "dynamicAllocation": {"reserveAnnotations": ["example.com/reserve"]}});
    let outcome = create(&object).with(settings).among(&queues).run();
    assert!(outcome.warning("never-fits").contains(&format!("as {OPERATOR} counts, {charge}")));
}

#[test]
fn an_autoscaled_cluster_is_warned_of() {
    let outcome =
        create(&in_kueue(&cluster(variables(), 9))).rule("autoscaled-in-queue", "deny").run();
    assert!(outcome.warning("autoscaled-in-queue").contains(&format!("so {OPERATOR} refuses it")));
}

#[test]
fn a_queued_clusters_workers_request_what_is_charged() {
    let queued = in_kueue(&cluster(variables(), 3));
    let promised = create(&queued).run();
    assert_eq!(promised.rules(), ["missing-requests", "missing-requests"]);
    assert!(promised.warnings()[1].ends_with("requests.cpu=8 and requests.memory=19148Mi."));

    let filled = |owner: Value| create(&its_stateful_set()).among(&[owner]).run();
    assert_eq!(filled(queued).requests(), ["8", "19148Mi"]);
    assert_eq!(filled(cluster(variables(), 3)).requests(), ["8", "20864Mi"]);
}

#[test]
fn that_request_outlasts_a_restart_whose_look_up_fails() {
    let owner = [in_kueue(&cluster(variables(), 3))];
    let stored = create(&its_stateful_set()).among(&owner).run().object;
    let restart = update(&stored, &restarted(&stored)).among(&owner);
    for admission in [restart.clone(), restart.blind_to("SparkCluster")] {
        assert_eq!(admission.run().requests(), ["8", "19148Mi"]);
    }
}

#[test]
fn a_size_that_the_operator_cannot_read_is_to_be_requested() {
    let referring = env(&[("N", "8"), (CORES, "$(N)"), ("M", "16g"), (POOL, "$(M)")]);
    let outcome = create(&in_kueue(&cluster(referring.clone(), 3))).run();
    let advice = "Set requests.cpu=8 and requests.memory=20864Mi, which it reads.";
    assert!(outcome.warning("queue-undercount").ends_with(advice), "{outcome:?}");

    let advised = referring.merged(resources(["8", "20864Mi"], NONE));
    assert_eq!(create(&in_kueue(&cluster(advised, 3))).run().rules(), ["missing-requests"]);
}
