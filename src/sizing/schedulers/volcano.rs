//! Volcano lets a PodGroup into its queue once `minResources` is free, and holds that room.

use crate::sizing::kubernetes::json::{Entries, records};
use crate::sizing::kubernetes::lookup::{Cluster, Kind, parsed};
use crate::sizing::kubernetes::resources::Maxima;
use crate::sizing::model::capacity::{QueueBound, Unread};
use crate::sizing::model::scheduler::{GroupApi, Mark, Queue, Scheduler};
use crate::sizing::spark::conf::Conf;
use crate::sizing::text;
use crate::sizing::units::Quantity;

pub(crate) const GROUP: Kind =
    Kind { api_version: "scheduling.volcano.sh/v1beta1", kind: "PodGroup" };
const QUEUE: Kind = Kind { kind: "Queue", ..GROUP };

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

pub(crate) fn queue_or_default(name: &str) -> String {
    if name.is_empty() { "default" } else { name }.to_owned()
}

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

fn capability(name: &str, _: &Cluster, global: &Cluster) -> Result<QueueBound, Unread> {
    let fetched = global.object(QUEUE, name);
    let queue: QueueView = parsed(&fetched).map_err(|error| Unread(QUEUE, name.into(), error))?;
    let mut total = Maxima::read(queue.spec.capability.iter());
    // Volcano takes zero as no bound.
    total.0.retain(|(_, most)| *most > Quantity::ZERO);
    let title = format!("the capability of Queue {}", text::quoted(name));
    Ok(QueueBound { title, total, one_set: Maxima::default() })
}
