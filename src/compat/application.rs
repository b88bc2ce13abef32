//! The released readers of an application and of a SparkCluster.

use super::subject::Subject;
use super::template::Template;
use crate::sizing::kinds::operator::{Operator, conf_from};
use crate::sizing::kinds::{
    apache_application, apache_cluster, driver_config_map, kubeflow_application,
};
use crate::sizing::kubernetes::json;
use crate::sizing::kubernetes::lookup::{Cluster, Kind};
use crate::sizing::kubernetes::view::{ConfigMap, Metadata};
use crate::sizing::rules;
use crate::sizing::schedulers::{coscheduling, kueue, volcano};
use crate::sizing::settings::Settings;
use crate::sizing::spark::role::Role;

impl Kind {
    pub const VOLCANO_GROUP: Self = volcano::GROUP;
    pub const COSCHEDULING_GROUP: Self = coscheduling::GROUP;
    pub const KUBEFLOW_APPLICATION: Self = kubeflow_application::OPERATOR.kind;
    pub const APACHE_APPLICATION: Self = apache_application::OPERATOR.kind;
}

impl Metadata<'_> {
    pub fn asks_to_reserve(&self, settings: &Settings) -> bool {
        settings.is_asked_to_reserve(&self.annotations)
    }

    pub fn is_in_kueue(&self) -> bool {
        (kueue::SCHEDULER.queue_named_by)(self).is_some()
    }
}

pub struct Operated {
    pub subject: Subject,
    pub is_being_deleted: bool,
    pub has_chosen_resources: bool,
}

fn operated(operator: &Operator, json: &str, settings: &Settings) -> Result<Operated, String> {
    (operator.read)(json, settings).map(|application| Operated {
        subject: Subject::frozen(&application.case),
        is_being_deleted: application.case.is_being_deleted,
        has_chosen_resources: application.has_chosen_resources,
    })
}

pub fn read_application(json: &str, settings: &Settings) -> Result<Operated, String> {
    operated(&apache_application::OPERATOR, json, settings)
}

pub fn read_kubeflow(json: &str, settings: &Settings) -> Result<Operated, String> {
    operated(&kubeflow_application::OPERATOR, json, settings)
}

pub fn read_config_map(
    config_map: &ConfigMap,
    settings: &Settings,
    cluster: &Cluster,
) -> Option<Subject> {
    let needs_group = rules::need_joined_group(settings);
    driver_config_map::case_of(config_map, settings, cluster, needs_group)
        .as_ref()
        .map(Subject::frozen)
}

pub struct SparkCluster<'a> {
    pub templates: [Template<'a>; 2],
    pub queued_workers: Option<(u64, u64)>,
    pub is_being_deleted: bool,
}

pub fn read_cluster(json: &str) -> Result<SparkCluster<'_>, String> {
    let apache_cluster::SparkCluster { metadata, mut spec } = json::parse(json)?;
    let templates = [Role::Master, Role::Worker].map(|role| {
        let (pod, recognised) = spec.take_template(role);
        Template {
            pod,
            recognised,
            is_template: true,
            is_counted_by_kueue: false,
            version: spec.version(),
            given: conf_from(&spec.spark_conf),
        }
    });
    let is_queued = spec.worker_spec.stateful_set_metadata.is_in_kueue();
    Ok(SparkCluster {
        templates,
        queued_workers: is_queued.then(|| spec.workers()),
        is_being_deleted: metadata.deletion_timestamp.is_some(),
    })
}
