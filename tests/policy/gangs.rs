//! Groups that wait for pods which will not come, under each scheduler.

use crate::support::*;

const GANG: &str = "kueue.x-k8s.io/pod-group-name";
const COUNT: &str = "kueue.x-k8s.io/pod-group-total-count";

fn in_a_kueue_gang(roles: &[&str], size: u64) -> Admission {
    let marks = |role| {
        let prefix = format!("spark.kubernetes.{role}");
        format!(
            "{prefix}.label.{QUEUE_NAME}=team\n{prefix}.label.{GANG}=g\n{prefix}.annotation.{COUNT}={size}\n"
        )
    };
    let conf = conf_of(6) + &roles.iter().map(marks).collect::<String>();
    create(&driver_config_map(&conf)).rule("queue-undercount", "ignore")
}

#[test]
fn a_kueue_pod_group_may_not_wait_for_a_driver_and_its_executors() {
    let message = "kueue.x-k8s.io/pod-group-total-count waits for 7 pods, but executors come only from a running driver. Take the driver out of the group and out of the queue.";
    let pod = in_kueue(&driver()).labelled(GANG, "g").annotated(COUNT, "7");
    for admission in [create(&pod), in_a_kueue_gang(&["driver", "executor"], 7)] {
        assert!(admission.run().denial().ends_with(message));
    }
    let early = pod.annotated("kueue.x-k8s.io/pod-group-fast-admission", "true");
    create(&early).run().assert_untouched();
}

#[test]
fn one_of_executors_alone_may_wait_for_as_many_as_start() {
    in_a_kueue_gang(&["executor"], 6).run().assert_untouched();
    assert!(
        in_a_kueue_gang(&["executor"], 7).run().denial().ends_with("starts with 6. Lower it to 6.")
    );
}

#[test]
fn kubernetes_own_pod_group_is_judged_and_never_patched() {
    let native = |count: u64| {
        let spec = json!({"minMember": null, "schedulingPolicy": {"gang": {"minCount": count}}});
        group(&conf_of(6)).merged(json!({"apiVersion": "scheduling.k8s.io/v1alpha2", "spec": spec}))
    };
    create(&native(1)).run().assert_untouched();
    assert_eq!(
        create(&native(7)).run().denial(),
        "[gang-deadlock] minCount waits for 7 pods, but executors come only from a running driver. Set minCount to 1."
    );
    create(&native(6).annotated("spark-sizing/role", "executor")).run().assert_untouched();
    create(&native(7).merged(json!({"metadata": {"annotations": null}}))).run().assert_untouched();
}

#[test]
fn volcano_skips_task_members_whose_sum_is_over_min_member() {
    let with = |executors: u64| {
        create(
            &group(&conf_of(6)).merged(json!({"spec": {"minTaskMember": {"executor": executors}}})),
        )
        .run()
    };
    assert!(with(1).denial().starts_with("[gang-deadlock] minTaskMember"));
    assert_eq!(
        with(2).warnings()[1],
        "[gang-deadlock] Volcano skips minTaskMember, since its sum of 2 is over minMember=1. Remove it."
    );
}

#[test]
fn a_group_of_executors_that_can_shrink_under_its_size_is_warned() {
    let conf = format!(
        "{DYNAMIC}spark.dynamicAllocation.minExecutors 2\nspark.dynamicAllocation.initialExecutors 4"
    );
    let with = |members: u64| {
        let group =
            group(&conf).annotated("spark-sizing/role", "executor").annotated(RESERVE, "true");
        create(&group.merged(json!({"spec": {"minMember": members}}))).run()
    };
    assert_eq!(with(2).rules(), ["reservation-too-small"]);
    assert!(
        with(4).warnings()[1].ends_with("new ones wait until there are 4 again. Lower it to 2.")
    );
}
