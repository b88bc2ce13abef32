//! Volcano lets a PodGroup into its queue once `minResources` is free, and holds that room.

use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::model::scheduler::{GroupApi, Mark, Queue, Scheduler};
use crate::sizing::spark::conf::Conf;
use crate::sizing::text;

pub(crate) const GROUP: Kind =
    Kind { api_version: "scheduling.volcano.sh/v1beta1", kind: "PodGroup" };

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
