//! The coscheduling plugin checks that a PodGroup's `minResources` is free, and holds none of it.

use crate::kubernetes::Kind;
use crate::model::{GroupApi, Mark, Queue, Scheduler};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::{Admitted, Condition, Integration, LookedUp, ObjectKind, Patched, pod_group};

pub(crate) const GROUP: Kind =
    Kind { api_version: "scheduling.x-k8s.io/v1alpha1", kind: "PodGroup" };

pub(super) static INTEGRATION: Integration = Integration {
    name: "coscheduling",
    kinds: &[&KIND],
    lookups: &[LookedUp::by_name(GROUP, "podgroups")],
    scheduler: Some(&SCHEDULER),
    ..Integration::EMPTY
};

const ADMITTED: Admitted = Admitted {
    policy: "coscheduling",
    api_version: GROUP.api_version,
    kind: GROUP.kind,
    resource: "podgroups",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Always,
    conditions: &[&pod_group::MAY_BE_SPARKS, &IS_EDITED],
};

static KIND: ObjectKind =
    pod_group::kind(ADMITTED, |json, context| pod_group::read(json, &SCHEDULER, context));

/// For a rerun, Kubeflow may write the same spec again, and only the phase goes.
static IS_EDITED: Condition = Condition {
    name: "more-than-a-status-update",
    expression: || {
        let lost_phase =
            "object.?status.?phase.orValue('') == '' && oldObject.?status.?phase.orValue('') != ''";
        format!("{} || ({lost_phase})", pod_group::IS_EDITED)
    },
};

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
