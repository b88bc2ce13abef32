//! Volcano lets a PodGroup into its queue once `minResources` is free, and holds that room.

use crate::kubernetes::json::records;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Entries, Kind, Lookups, Maxima};
use crate::model::{FailedLookup, GroupApi, Mark, Queue, QueueBound, Scheduler};
use crate::spark::Conf;
use crate::text;
use crate::units::Quantity;
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::{Admitted, Condition, Integration, LookedUp, ObjectKind, Patched, pod_group};

pub(crate) const GROUP: Kind =
    Kind { api_version: "scheduling.volcano.sh/v1beta1", kind: "PodGroup" };
const QUEUE: Kind = Kind { kind: "Queue", ..GROUP };

pub(super) static INTEGRATION: Integration = Integration {
    name: "volcano",
    kinds: &[&KIND],
    lookups: &[LookedUp::by_name(GROUP, "podgroups"), LookedUp::by_name(QUEUE, "queues")],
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
        bound: Some(capability),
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

records! {
    struct QueueView<'a> {
        spec: QueueSpec<'a>,
    }

    struct QueueSpec<'a> {
        capability: Entries<'a>,
    }
}

fn capability(name: &str, _: &Lookups, global: &Lookups) -> Result<QueueBound, FailedLookup> {
    let fetched = global.object(QUEUE, name);
    let queue: QueueView =
        parsed(&fetched).map_err(|error| FailedLookup(QUEUE, name.into(), error))?;
    let mut total = Maxima::read(queue.spec.capability.iter());
    // Volcano takes zero as no bound.
    total.0.retain(|(_, most)| *most > Quantity::ZERO);
    let title = format!("the capability of Queue {}", text::quoted(name));
    Ok(QueueBound { title, total, one_set: Maxima::default() })
}
