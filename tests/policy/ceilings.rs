//! The ceilings on a standalone cluster, and on resources other than CPU and memory.

use crate::support::*;

fn workers(replicas: u64) -> Value {
    stateful_set(&worker(&[(CORES, "8"), (POOL, "8g")], NONE, NONE))
        .merged(json!({"spec": {"replicas": replicas}}))
}

fn cluster_ceiling() -> Value {
    json!({"ceilings": {"cluster": {"cpu": 400}}})
}

#[test]
fn a_template_counts_for_each_replica_as_it_is_after_fixes() {
    assert_eq!(create(&workers(50)).with(cluster_ceiling()).run().rules(), ["missing-requests"]);
    assert_eq!(
        create(&workers(500)).with(cluster_ceiling()).run().denial(),
        "[ceiling] container \"worker\": 500 pods would request cpu=4000, over ceilings.cluster.cpu of 400. Have at most 50, or make them smaller."
    );
}

#[rstest]
fn a_change_of_replicas_is_judged_only_upward_and_never_patched(
    #[values(true, false)] was_fixed: bool,
) {
    let scale = |from, to: u64| {
        let old = if was_fixed { create(&workers(from)).run().object } else { workers(from) };
        let others = json!({"ceilings": {"pod": {"cpu": 1}}, "rules": {"missing-limits": "deny"}});
        update(&old, &old.merged(json!({"spec": {"replicas": to}})))
            .with(cluster_ceiling())
            .with(others)
            .run()
    };
    for (from, to) in [(10, 50), (500, 400), (500, 500), (500, 0)] {
        scale(from, to).assert_untouched();
    }
    assert!(scale(50, 51).denial().ends_with("51 pods would request cpu=408, over ceilings.cluster.cpu of 400. Have at most 50, or make them smaller."));
}

#[test]
fn a_cluster_that_is_over_may_still_shrink_its_pods_and_replace_them() {
    let old = create(&workers(500)).run().object;
    let smaller = old.with_container(env(&[(CORES, "4"), (POOL, "8g")]));
    assert!(update(&old, &smaller).with(cluster_ceiling()).run().rules().contains(&"ceiling"));
    create(&replica(&old)).with(cluster_ceiling()).run().assert_untouched();
}

#[test]
fn a_spark_cluster_counts_at_its_most_workers() {
    let template = &workers(1)["spec"]["template"];
    let with = |most: u64| {
        let counts =
            json!({"instanceConfig": {"initWorkers": 1, "minWorkers": 1, "maxWorkers": most}});
        let spec = json!({"clusterTolerations": counts, "workerSpec": {"statefulSetSpec": {"template": template}}});
        create(&apache("SparkCluster", spec)).with(cluster_ceiling()).run().response.accepted
    };
    assert_eq!([with(50), with(51)], [true, false]);
}

fn with_gpus(job: &Value) -> Value {
    job.merged(json!({"spec": {"executor": {"gpu": {"name": "nvidia.com/gpu", "quantity": 2}}}}))
}

fn gpu_ceiling(section: &str, most: u64) -> Value {
    json!({"ceilings": {section: {"resources": {"nvidia.com/gpu": most}}}})
}

#[rstest]
#[case(
    "pod",
    2,
    "the executor pod would request nvidia.com/gpu=2, over ceilings.pod.resources.nvidia.com/gpu of 1"
)]
#[case(
    "application",
    12,
    "the driver and 6 executors would request nvidia.com/gpu=12, over ceilings.application.resources.nvidia.com/gpu of 11"
)]
fn another_resource_has_a_ceiling_too(
    #[case] section: &str,
    #[case] needed: u64,
    #[case] message: &str,
) {
    let job = create(&with_gpus(&job_of(6)));
    job.clone().with(gpu_ceiling(section, needed)).run().assert_untouched();
    assert!(job.with(gpu_ceiling(section, needed - 1)).run().denial().contains(message));
}

#[test]
fn it_caps_only_a_job_that_takes_that_resource() {
    let unbounded = job_of(1).merged(json!({"spec": {"dynamicAllocation": {"enabled": true}}}));
    let settings = gpu_ceiling("application", 9)
        .merged(json!({"repairConf": true, "rules": {"ceiling": "fix"}}));
    create(&unbounded).with(settings.clone()).run().assert_untouched();
    let capped = create(&with_gpus(&unbounded)).with(settings).run().object;
    assert_eq!(capped["spec"]["dynamicAllocation"]["maxExecutors"], 4);
}
