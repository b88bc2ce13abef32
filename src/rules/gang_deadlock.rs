use super::support::{Manual, Rule};
use crate::model::{Finding, Group, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Role;

pub(crate) static RULE: Rule =
    Rule { id: "gang-deadlock", default: Action::Deny, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A group waits for pods that will not exist until it starts.",
    details: "
Executors come only from a running driver. So a driver's group must have `minMember: 1`, and no `minTaskMember` for
executors. A group of executors alone may wait for as many as the application starts with.

The same goes for `minCount` in Kubernetes' own PodGroup, and for `kueue.x-k8s.io/pod-group-total-count` on a pod or in
a conf.

Two cases only warn. Volcano skips a `minTaskMember` whose sum is over `minMember`. And a group of executors alone can
shrink under its `minMember` by dynamic allocation, after which new ones wait until there are enough.
",
    settings: "",
    example: "
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
    annotations: {spark-sizing/conf: spark.executor.instances 4}
- spec: {minMember: 5}
+ spec: {minMember: 1}
",
};

/// A group of pods that starts only once it has enough of them.
struct Wait {
    field: &'static str,
    size: u64,
    /// The one role whose pods join it, if not both.
    only: Option<Role>,
    /// It waits for an executor by name, whatever its size.
    names_executors: bool,
    /// What to do if a driver is in it.
    advice: String,
}

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let waits = of_pod_group(workload).into_iter().chain(of_gangs(workload));
    let findings = waits.filter_map(|wait| stuck(wait, workload));
    Some(findings.chain(workload.group().and_then(skipped_tasks)).collect())
}

fn of_pod_group(workload: &Workload) -> Option<Wait> {
    let group = workload.group()?;
    let names_executors = group.executor_task_members > 0 && skipped_tasks(group).is_none();
    let (field, advice) = match names_executors {
        true => ("minTaskMember", "Count only the driver; minResources holds the executors' room."),
        false => ("minMember", "Set minMember to 1; minResources holds the executors' room."),
    };
    let (size, only) = (group.minimums.members, workload.queueing.as_ref()?.only);
    Some(Wait { field, size, only, names_executors, advice: advice.to_owned() })
}

fn skipped_tasks(group: &Group) -> Option<Finding> {
    let (tasks, members) = (group.task_members, group.minimums.members);
    (tasks > members).then(|| {
        let problem = format!(
            "Volcano skips minTaskMember, since its sum of {tasks} is over minMember={members}"
        );
        Finding::advising(problem, "Remove it.").comparing(&tasks, &members).advisory_if(true)
    })
}

/// The gang that the object is, or else the one that its driver or its executors join.
fn of_gangs(workload: &Workload) -> Option<Wait> {
    let joined = |role| workload.membership(role)?.gang.as_ref().filter(|gang| !gang.starts_early);
    let (of_driver, of_executors) = (joined(Role::Driver), joined(Role::Executor));
    // A client-mode driver's gang may be of other pods altogether.
    let is_for_the_job =
        workload.pods().any(|pod| pod.role == Role::Driver && pod.context.is_built_by_spark)
            || of_driver.map(|gang| &gang.name) == of_executors.map(|gang| &gang.name);
    let (gang, only) = match (&workload.told.gang, of_driver.filter(|_| is_for_the_job)) {
        (Some(gang), _) => (gang, gang.only),
        (None, Some(gang)) => (gang, None),
        (None, None) => (of_executors?, Some(Role::Executor)),
    };
    let advice = match workload.told.gang {
        Some(_) => format!("Set {} to 1.", gang.field),
        None => "Take the driver out of the group and out of the queue.".to_owned(),
    };
    Some(Wait { field: gang.field, size: gang.size, only, names_executors: false, advice })
}

fn stuck(wait: Wait, workload: &Workload) -> Option<Finding> {
    let Wait { field, size, only, names_executors, advice } = wait;
    let includes = |role| only.is_none_or(|only| only == role);
    let may_have_driver =
        workload.job.is_none() || workload.pods().any(|pod| pod.role == Role::Driver);
    if includes(Role::Driver) && may_have_driver {
        let problem =
            format!("{field} waits for {size} pods, but executors come only from a running driver");
        return (size > 1 || names_executors)
            .then(|| Finding::advising(problem, advice).comparing(&size, &1));
    }
    let allocation = workload.allocation().filter(|_| includes(Role::Executor))?;
    let starting = allocation.starting();
    if size > starting.max(1) {
        let problem = format!(
            "{field} waits for {size} executors, but the application starts with {starting}"
        );
        let advice = format!("Lower it to {}.", fewest(workload).unwrap_or(starting).max(1));
        return Some(Finding::advising(problem, advice).comparing(&size, &starting));
    }
    let fewest = fewest(workload).filter(|fewest| size > *fewest)?;
    let problem = format!(
        "{field} waits for {size} executors, so once they have shrunk to {fewest}, new ones wait until there are {size} again"
    );
    let advice = format!("Lower it to {fewest}.");
    Some(Finding::advising(problem, advice).comparing(&size, &fewest).advisory_if(true))
}

/// How far a dynamic job's executors shrink while they are still a group.
fn fewest(workload: &Workload) -> Option<u64> {
    workload.allocation().filter(|allocation| allocation.is_dynamic())?;
    Some(workload.job?.minimum.max(1))
}
