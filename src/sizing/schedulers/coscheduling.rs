//! The coscheduling plugin checks that a PodGroup's `minResources` is free, and holds none of it.

use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::model::scheduler::{GroupApi, Mark, Queue, Scheduler};

pub(crate) const GROUP: Kind =
    Kind { api_version: "scheduling.x-k8s.io/v1alpha1", kind: "PodGroup" };

pub(crate) static SCHEDULER: Scheduler = Scheduler {
    name: "coscheduling",
    queue: Some(Queue {
        holds_room: false,
        group: Some(GroupApi {
            kind: GROUP,
            joined_by: Mark::Label("scheduling.x-k8s.io/pod-group"),
            is_its_own: |_| false,
            is_made_once: false,
            is_made_by_spark: |_| false,
        }),
        bound: None,
    }),
    // A name that no other scheduler answers to is a profile of kube-scheduler.
    answers_to: |name| !name.is_empty(),
    ..Scheduler::INERT
};
