//! Kueue counts a job from the object that carries its queue's label, and holds that quota.

use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::scheduler::{PodMarks, Queue, Scheduler};

pub const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";

pub(crate) static SCHEDULER: Scheduler = Scheduler {
    name: "Kueue",
    queue: Some(Queue { holds_room: true, group: None }),
    is_asked_by: names_a_queue,
    counts_ahead: true,
    has_counted,
    ..Scheduler::INERT
};

fn names_a_queue(metadata: &Metadata) -> bool {
    metadata.labels.get(QUEUE_LABEL).is_some_and(|queue| !queue.is_empty())
}

fn has_counted(pod: &PodMarks) -> bool {
    let has = |annotation| pod.metadata.annotations.get(annotation).is_some();
    let is_queued_child = (names_a_queue(pod.metadata) && pod.has_parent)
        || has("kueue.x-k8s.io/pod-suspending-parent")
        || has("kueue.x-k8s.io/workload");
    is_queued_child && !pod.is_template
}
