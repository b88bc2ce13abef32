//! `gang-deadlock`: a PodGroup waits for pods that will never exist until it starts.

use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::role::Role;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let queueing = subject.queueing.as_ref()?;
    let group = queueing.group()?;
    let application = subject.application.as_ref();
    let (field, awaited) =
        if group.task_members > group.minimums.members || group.executor_task_members > 0 {
            ("minTaskMember", group.task_members.max(group.minimums.members))
        } else {
            ("minMember", group.minimums.members)
        };

    if queueing.includes(Role::Driver)
        && application.is_none_or(|application| application.driver.is_some())
    {
        let problem = (awaited > 1 || group.executor_task_members > 0).then(|| {
            format!(
                "{field} waits for {awaited} pods, but executors come only from a running driver"
            )
        })?;
        let advice = if field == "minMember" {
            "Set minMember to 1; minResources holds the executors' room."
        } else {
            "Count only the driver; minResources holds the executors' room."
        };
        return Some(vec![Finding::advising(problem, advice).comparing(&awaited, &1)]);
    }
    let starting =
        application.filter(|_| queueing.includes(Role::Executor))?.allocation.as_ref()?.starting();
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
