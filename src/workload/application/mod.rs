//! The four sources of an application, and the PodGroups that hold one.

pub mod apache;
pub mod driver_config_map;
pub mod kubeflow;
pub mod pod_group;

use super::books;
use super::view::{Metadata, Workload};
use crate::json::Entries;
use crate::settings::Settings;
use crate::spark::application::{Application, Declaration};
use crate::spark::conf::Conf;
use crate::spark::group::{Queueing, Scheduler, Stage};
use crate::spark::reader::{Reader, Version};
use crate::spark::role::Role;
use crate::spark::role_pod::Additions;
use crate::spark::setting::{Notes, Reading, Setting, Source};
use crate::spark::subject::Subject;

const VOLCANO_GROUP_ANNOTATION: &str = "scheduling.k8s.io/group-name";
const COSCHEDULING_GROUP_LABEL: &str = "scheduling.x-k8s.io/pod-group";

/// Either operator's SparkApplication.
pub struct Operated {
    pub subject: Subject,
    pub is_being_deleted: bool,
    /// A person has chosen its PodGroup's `minResources`.
    pub has_chosen_resources: bool,
}

impl Operated {
    /// `scheduler` is the one that the operator's own fields name.
    fn new(
        declaration: Declaration,
        version: Version,
        metadata: &Metadata,
        scheduler: Option<Scheduler>,
        mut notes: Notes,
        settings: &Settings,
    ) -> Self {
        let scheduler = scheduler
            .or(names_volcano(declaration.conf).then_some(Scheduler::Volcano))
            .or(metadata.is_in_kueue().then_some(Scheduler::Kueue))
            .unwrap_or(Scheduler::Unnamed);
        let application =
            Application::read(declaration, &mut Reader { version, notes: &mut notes });
        let is_annotated = Some(metadata.asks_to_reserve(settings));
        let queueing = Queueing { scheduler, is_annotated, only: None, stage: Stage::Declared };
        Self {
            subject: Subject {
                application: Some(application),
                queueing: Some(queueing),
                notes,
                ..Subject::default()
            },
            is_being_deleted: metadata.deletion_timestamp.is_some(),
            has_chosen_resources: false,
        }
    }
}

fn has_volcano_step(conf: &Conf) -> bool {
    conf.text("spark.kubernetes.driver.pod.featureSteps")
        .is_some_and(|steps| steps.contains("VolcanoFeatureStep"))
}

fn names_volcano(conf: &Conf) -> bool {
    has_volcano_step(conf) || conf.text("spark.kubernetes.scheduler.name") == Some("volcano")
}

fn conf_from(spark_conf: &Entries) -> Conf {
    let mut conf = Conf::default();
    spark_conf
        .iter()
        .for_each(|(key, value)| conf.set(key, Setting::new(key, value, Source::Object)));
    conf
}

/// What a pod template adds. As in Spark, the container of that name is Spark's, else the first.
fn additions(
    conf: &Conf,
    role: Role,
    template: Option<&Workload>,
    container_name: Option<&str>,
    notes: &mut Notes,
) -> Additions {
    let Some(Workload { spec, .. }) = template else {
        note_template_file(conf, role, notes);
        return Additions::default();
    };
    let named =
        spec.containers.iter().position(|container| Some(&*container.name) == container_name);
    let position = named.unwrap_or(0);
    let container = spec.containers.get(position);
    let cpu_limit = container.and_then(|container| container.resources.limits.get("cpu"));
    let cpu_limit =
        cpu_limit.map(|limit| Setting::new("the template's limits.cpu", limit, Source::Object));
    Additions {
        rest: books::rest_of_pod(spec, position, notes),
        scratch: container.map(|container| books::scratch(spec, container)).unwrap_or_default(),
        cpu_limit: Reader { version: Version::default(), notes }.quantity(cpu_limit),
        memory_limit: Reading::Unset,
    }
}

fn note_template_file(conf: &Conf, role: Role, notes: &mut Notes) {
    if conf.has(&format!("spark.kubernetes.{}.podTemplateFile", role.name())) {
        notes.hide(
            &format!("the {}'s sidecars", role.name()),
            "a podTemplateFile, and are not counted",
        );
    }
}
