//! Kueue counts a job from the object that carries its queue's label, and holds that quota.

mod quota;

use crate::kubernetes::Metadata;
use crate::model::{Gang, PodMarks, Queue, Scheduler};
use crate::workload::Integration;

pub(crate) const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";
const SUSPENDING_PARENT: &str = "kueue.x-k8s.io/pod-suspending-parent";
const GANG_NAME: &str = "kueue.x-k8s.io/pod-group-name";
const GANG_SIZE: &str = "kueue.x-k8s.io/pod-group-total-count";

pub(super) static INTEGRATION: Integration = Integration {
    name: "kueue",
    lookups: &quota::LOOKUPS,
    scheduler: Some(&SCHEDULER),
    ..Integration::EMPTY
};

pub(crate) static SCHEDULER: Scheduler = Scheduler {
    name: "Kueue",
    queue: Some(Queue { holds_room: true, group: None, bound: Some(quota::fetch) }),
    queue_named_by,
    holds_template: |template| template.annotations.get(SUSPENDING_PARENT).is_some(),
    gang_of,
    counts_ahead: true,
    has_counted,
    ..Scheduler::INERT
};

fn queue_named_by<'m>(metadata: &'m Metadata) -> Option<&'m str> {
    metadata.labels.get(QUEUE_LABEL).filter(|queue| !queue.is_empty())
}

/// A Deployment's pod, like a plain one, is counted from its own spec after this policy.
fn has_counted(pod: &PodMarks) -> bool {
    let annotations = &pod.metadata.annotations;
    let is_queued_child = (pod.has_parent && queue_named_by(pod.metadata).is_some())
        || annotations.get(SUSPENDING_PARENT).is_some_and(|parent| parent != "deployment")
        || annotations.get("kueue.x-k8s.io/workload").is_some();
    is_queued_child && !pod.is_template
}

fn gang_of(pod: &Metadata) -> Option<Gang> {
    Some(Gang {
        name: pod.annotations.get(GANG_NAME).or(pod.labels.get(GANG_NAME))?.to_owned(),
        field: GANG_SIZE,
        size: pod.annotations.get(GANG_SIZE)?.parse().ok()?,
        starts_early: pod.annotations.get("kueue.x-k8s.io/pod-group-fast-admission")
            == Some("true"),
        only: None,
    })
}
