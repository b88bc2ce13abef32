use super::Rule;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::role::Role;

pub(crate) static RULE: Rule = Rule {
    id: "gang-deadlock",
    default: Action::Deny,
    check,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A PodGroup waits for pods that will not exist until it starts.",
        details: "
Executors come only from a running driver. So a driver's group must have `minMember: 1`, and no `minTaskMember` for
executors. A group of executors alone may wait for as many as the application starts with.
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    let queueing = case.queueing.as_ref()?;
    let group = queueing.group()?;
    let waits_for_tasks =
        group.task_members > group.minimums.members || group.executor_task_members > 0;
    let (field, awaited) = if waits_for_tasks {
        ("minTaskMember", group.task_members.max(group.minimums.members))
    } else {
        ("minMember", group.minimums.members)
    };

    let may_have_driver = case.job.is_none() || case.pods().any(|pod| pod.role == Role::Driver);
    if queueing.includes(Role::Driver) && may_have_driver {
        let problem = (awaited > 1 || group.executor_task_members > 0).then(|| {
            format!(
                "{field} waits for {awaited} pods, but executors come only from a running driver"
            )
        })?;
        let advice = if waits_for_tasks {
            "Count only the driver; minResources holds the executors' room."
        } else {
            "Set minMember to 1; minResources holds the executors' room."
        };
        return Some(vec![Finding::advising(problem, advice).comparing(&awaited, &1)]);
    }
    let starting = case.allocation().filter(|_| queueing.includes(Role::Executor))?.starting();
    (awaited > starting.max(1)).then(|| {
        let problem = format!(
            "{field} waits for {awaited} executors, but the application starts with {starting}"
        );
        vec![
            Finding::advising(problem, format!("Lower it to {}.", starting.max(1)))
                .comparing(&awaited, &starting),
        ]
    })
}
