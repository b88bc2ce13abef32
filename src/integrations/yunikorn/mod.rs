//! YuniKorn makes a placeholder pod for each member of a task group. A pod that is larger than its
//! placeholder loses the gang.

pub(crate) mod task_groups;

use crate::kubernetes::{Container, PodObject};
use crate::model::Scheduler;
use crate::model::task_groups::JOINED_BY;
use crate::workload::Integration;

pub(super) static INTEGRATION: Integration =
    Integration { name: "yunikorn", scheduler: Some(&SCHEDULER), ..Integration::EMPTY };

pub(crate) static SCHEDULER: Scheduler = Scheduler {
    name: "YuniKorn",
    answers_to: |name| name == "yunikorn",
    counts_ahead: true,
    has_counted: |pod| pod.metadata.annotations.get(JOINED_BY).is_some(),
    task_groups_of: task_groups::read,
    is_placeholder,
    ..Scheduler::INERT
};

/// Placeholders copy the labels of the pods that they stand in for, and may get the same sidecars.
/// None of their containers runs Spark, so the mark cannot exempt a real pod.
fn is_placeholder(pod: &PodObject) -> bool {
    let (metadata, containers) = (&pod.metadata, &pod.spec.containers);
    let is_idle = |container: &Container| {
        container.env.is_empty() && container.command_line().next().is_none()
    };
    let may_run_spark = |container: &Container| {
        container.env.iter().any(|variable| variable.name.starts_with("SPARK_"))
            || container.command_line().any(|word| {
                ["driver", "executor"].contains(&word)
                    || word.contains("spark")
                    || word.contains("start-")
            })
    };
    let flags = [
        metadata.annotations.get("yunikorn.apache.org/placeholder"),
        metadata.labels.get("placeholder"),
    ];
    flags.contains(&Some("true"))
        && containers.iter().any(is_idle)
        && !containers.iter().any(may_run_spark)
}
