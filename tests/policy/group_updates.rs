//! A PodGroup through its application's edits and reruns, and under the audit scanner.

use policy_host::fixtures;

use crate::support::*;

fn application(executors: u32, memory: &str) -> Value {
    kubeflow(json!({"executor": {"instances": executors, "memory": memory}}))
}

/// As Kubeflow writes it: it counts a CPU for each pod, and drops sizes such as `4g`.
fn operators_group(api_group: &str, executors: u32) -> Value {
    let spec = json!({"minResources": {"cpu": (executors + 1).to_string()}});
    group_owned_by(&application(executors, "1g"))
        .merged(json!({"apiVersion": api_group, "spec": spec}))
}

fn coscheduled(executors: u32) -> Value {
    operators_group("scheduling.x-k8s.io/v1alpha1", executors)
}

fn in_phase(group: &Value, phase: &str) -> Value {
    group.merged(json!({"status": {"phase": phase}}))
}

fn first_run(group: &Value) -> Value {
    let outcome = create(group).among(&[application(2, "4g")]).run();
    assert_eq!(outcome.min_resources(), ["3", "10418Mi"]);
    outcome.object
}

#[rstest]
#[case::same_figures(2, "8g", ["3", "19430Mi"])]
#[case::more_executors(4, "4g", ["5", "19428Mi"])]
#[case::smaller(2, "1g", ["3", "4224Mi"])]
#[case::retry(2, "4g", ["3", "10418Mi"])]
fn a_coscheduling_rerun_is_sized_from_the_application_again(
    #[case] executors: u32,
    #[case] memory: &str,
    #[case] needed: [&str; 2],
    #[values("Pending", "Running")] phase: &str,
) {
    let old = in_phase(&first_run(&coscheduled(2)), phase);
    let rerun = update(&old, &coscheduled(executors)).among(&[application(executors, memory)]);
    assert_eq!(rerun.run().min_resources(), needed);
}

#[test]
fn a_rerun_is_sized_even_where_the_first_run_was_not() {
    let rerun = update(&in_phase(&coscheduled(2), "Running"), &coscheduled(2));
    assert_eq!(rerun.among(&[application(2, "4g")]).run().min_resources(), ["3", "10418Mi"]);
}

#[test]
fn a_rerun_keeps_its_size_where_the_application_cannot_be_read() {
    let rerun = update(&in_phase(&first_run(&coscheduled(2)), "Running"), &coscheduled(2));
    for rerun in [rerun.clone(), rerun.failing(|_| "timed out".into())] {
        assert_eq!(rerun.run().min_resources(), ["3", "10418Mi"]);
    }
}

#[test]
fn a_rerun_of_a_group_that_ran_is_not_denied() {
    let rerun = update(&in_phase(&coscheduled(2), "Running"), &coscheduled(2));
    let outcome = rerun.among(&[application(2, "4g")]).with(json!({"mutate": false})).run();
    assert_eq!(outcome.rules(), ["reservation-too-small"]);
}

#[rstest]
#[case("Pending", "19430Mi")]
#[case("Running", "10418Mi")]
fn a_volcano_group_follows_its_application_only_while_pending(
    #[case] phase: &str,
    #[case] memory: &str,
) {
    let group = in_phase(&operators_group("scheduling.volcano.sh/v1beta1", 2), phase);
    let reverted = update(&first_run(&group), &group).among(&[application(2, "8g")]);
    assert_eq!(reverted.run().min_resources(), ["3", memory]);
}

#[rstest]
#[case::unreadable("spark.executor.instances many")]
#[case::smaller("spark.executor.instances 1")]
#[case::larger("spark.executor.instances 9")]
fn a_running_group_that_is_replaced_keeps_what_it_holds(#[case] conf: &str) {
    let manifest = |conf| {
        let spec = json!({"spec": {"minResources": {"cpu": "1"}}});
        in_phase(&group(conf).merged(spec), "Running")
    };
    let old = create(&manifest("spark.executor.instances 3")).run().object;
    assert_eq!(update(&old, &manifest(conf)).run().min_resources(), ["4", "5632Mi"]);
}

#[rstest]
fn the_audit_neither_denies_nor_raises_a_group_that_has_left_pending(
    #[values(true, false)] mutate: bool,
) {
    let audit = |group: &Value| {
        let request =
            fixtures::request(group, None).merged(json!({"userInfo": {"username": null}}));
        replay(&request).with(json!({"mutate": mutate})).run()
    };
    let short = group("spark.executor.instances 3");
    let outgrown = create(&group("")).run().object.annotated("spark-sizing/conf", DYNAMIC);
    for stored in [&short, &outgrown] {
        let outcome = audit(&in_phase(stored, "Running"));
        assert!(!outcome.is_patched() && outcome.rules().contains(&"reservation-too-small"));
    }
    let waiting = audit(&in_phase(&short, "Pending"));
    let claimed = create(&in_phase(&short, "Running")).with(json!({"mutate": mutate})).run();
    for outcome in [waiting, claimed] {
        assert_eq!((outcome.is_patched(), outcome.response.accepted), (mutate, mutate));
    }
}
