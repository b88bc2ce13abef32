//! Volcano lets a PodGroup into its queue once `minResources` is free, and holds that room.

mod queue;

use crate::kubernetes::Kind;
use crate::model::{GroupApi, Mark, Queue, Scheduler};
use crate::spark::Conf;
use crate::text;
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::{Admitted, Condition, Integration, LookedUp, ObjectKind, Patched, pod_group};

pub(crate) const GROUP: Kind = Kind { kind: "PodGroup", ..queue::KIND };

pub(super) static INTEGRATION: Integration = Integration {
    name: "volcano",
    kinds: &[&KIND],
    lookups: &[
        LookedUp::by_name(GROUP, "podgroups"),
        LookedUp::by_name(queue::KIND, "queues"),
        LookedUp::by_name(Kind::NAMESPACE, "namespaces"),
    ],
    scheduler: Some(&SCHEDULER),
    ..Integration::EMPTY
};

const ADMITTED: Admitted = Admitted {
    policy: "volcano",
    api_version: GROUP.api_version,
    kind: GROUP.kind,
    resource: "podgroups",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Always,
    conditions: &[&pod_group::MAY_BE_SPARKS, &IS_EDITED, &IS_NOT_ITS_OWN],
};

static KIND: ObjectKind =
    pod_group::kind(ADMITTED, |json, context| pod_group::read(json, &SCHEDULER, context));

static IS_EDITED: Condition =
    Condition { name: "more-than-a-status-update", expression: || pod_group::IS_EDITED.into() };

static IS_NOT_ITS_OWN: Condition = Condition {
    name: "not-made-by-volcano",
    expression: || "!object.metadata.?name.orValue('').matches('^podgroup-[0-9a-f-]{36}$')".into(),
};

pub(crate) static SCHEDULER: Scheduler = Scheduler {
    name: "Volcano",
    queue: Some(Queue {
        holds_room: true,
        group: Some(GroupApi {
            kind: GROUP,
            joined_by: Mark::Annotation("scheduling.k8s.io/group-name"),
            is_its_own: |name| {
                name.strip_prefix("podgroup-").is_some_and(|uid| text::is_hex_id(uid, 36))
            },
            is_made_once: true,
            is_made_by_spark: has_feature_step,
        }),
        bound: Some(queue::capability),
    }),
    answers_to: |name| name == "volcano",
    is_named_in: |conf| {
        has_feature_step(conf) || conf.text("spark.kubernetes.scheduler.name") == Some("volcano")
    },
    ..Scheduler::INERT
};

fn has_feature_step(conf: &Conf) -> bool {
    conf.text("spark.kubernetes.driver.pod.featureSteps")
        .is_some_and(|steps| steps.contains("VolcanoFeatureStep"))
}
