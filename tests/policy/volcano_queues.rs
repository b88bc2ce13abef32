//! Volcano's webhook moves a new group from the default queue to the one that its Namespace names.

use crate::support::*;

fn site() -> Vec<Value> {
    let namespace =
        namespace("default", json!({})).annotated("scheduling.volcano.sh/queue-name", "big");
    let queues = [("default", 2), ("big", 200), ("small", 2)];
    let queues = queues.map(|(name, cpu)| volcano_queue(name, json!({"cpu": cpu})));
    [&[namespace], &queues[..]].concat()
}

fn application(executors: u64, queue: Option<&str>) -> Value {
    job_of(executors).merged(
        json!({"spec": {"batchScheduler": "volcano", "batchSchedulerOptions": {"queue": queue}}}),
    )
}

fn with_capacity(admission: Admission) -> Admission {
    admission.with(json!({"capacity": {"queues": true}})).among(&site())
}

#[rstest]
fn a_job_is_held_against_the_namespaces_queue(
    #[values(None, Some("default"))] queue: Option<&str>,
) {
    with_capacity(create(&application(4, queue))).run().assert_untouched();
    let too_large = with_capacity(create(&application(100, queue))).run();
    assert!(too_large.denial().contains("the capability of Queue \"big\" allows cpu=200"));
}

#[test]
fn a_queue_that_the_job_names_stays() {
    let outcome = with_capacity(create(&application(4, Some("small")))).run();
    assert!(outcome.denial().contains("Queue \"small\""));
    assert_eq!(outcome.lookups_of("Namespace"), [""; 0]);
}

#[test]
fn a_new_group_is_raised_as_far_as_that_queue_allows() {
    assert_eq!(create(&group(&conf_of(4))).among(&site()).run().min_resources()[0], "9");
}

#[test]
fn a_stored_group_is_where_it_stays() {
    let outcome = with_capacity(update(&group(&conf_of(0)), &group(&conf_of(4)))).run();
    assert!(outcome.denial().contains("Queue \"default\""));
}

#[test]
fn an_unreadable_namespace_denies_nothing() {
    let outcome = with_capacity(create(&application(4, None))).blind_to("Namespace").run();
    assert_eq!(outcome.rules(), ["never-fits"]);
}

#[test]
fn the_command_follows_the_annotation() {
    let input = yaml(&[site(), vec![application(4, None)]].concat());
    assert_eq!(check("-", &[("stdin", input)]).status, 0);
}
