//! What the operators' applications share.

use super::Read;
use super::context::{Context, Unread};
use super::planned::{InlineTemplate, Outline, note_template_file};
use crate::sizing::kubernetes::json::{self, Entries};
use crate::sizing::kubernetes::lookup::Kind;
use crate::sizing::kubernetes::requests;
use crate::sizing::kubernetes::rollout;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::case::Case;
use crate::sizing::model::queueing::{Queueing, Stage};
use crate::sizing::reading::{Notes, Reading, Setting, Source};
use crate::sizing::schedulers;
use crate::sizing::settings::Settings;
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::{Reader, Version};
use crate::sizing::spark::role::{Launcher, Role};
use crate::sizing::spark::role_pod::Additions;
use crate::sizing::spark::scratch;

/// An operator whose applications can own a PodGroup.
pub(crate) struct Operator {
    pub kind: Kind,
    /// The error says how the object is malformed.
    pub read: fn(&str, &Settings) -> Result<OperatorApplication, String>,
    /// The label that names the application on each of its pods.
    pub pod_label: &'static str,
    /// Its own Spark builds the driver, and the image's builds the executors. This says which of the
    /// two is in the driver's `spark-version` label.
    pub labels_driver_with_own_version: bool,
    /// Whether a rerun joins the group of the run before.
    pub keeps_its_group: bool,
}

impl Operator {
    pub(crate) fn is_named(&self, group: &str, kind: &str) -> bool {
        kind == self.kind.kind && group == self.kind.group()
    }

    pub(crate) fn read_case(&self, json: &str, context: &Context) -> Read {
        Ok(Some((self.read)(json, context.settings()?).map_err(Unread::Malformed)?.case))
    }
}

pub(crate) struct OperatorApplication {
    pub case: Case,
    /// A person has chosen its PodGroup's `minResources`.
    pub has_chosen_resources: bool,
    /// That of its image.
    pub version: Version,
}

/// `batch_scheduler` is the one that the operator's own fields name, if any.
pub(crate) fn case_of(
    outline: Outline,
    version: Version,
    metadata: &Metadata,
    batch_scheduler: &str,
    mut notes: Notes,
    settings: &Settings,
) -> Case {
    let chosen = schedulers::chosen(batch_scheduler, outline.declaration.conf, metadata);
    let counted_by = chosen.iter().copied().find(|scheduler| scheduler.counts_ahead);
    let launcher = outline.declaration.launcher;
    let planned =
        Outline { counted_by, ..outline }.plan(&mut Reader { version, notes: &mut notes });
    let scheduler = chosen.into_iter().find(|scheduler| scheduler.queue.is_some());
    // Without a group only an operator can reserve, under an annotation of its own. Kubeflow's has none.
    let can_reserve = scheduler.is_none_or(|scheduler| scheduler.group().is_some())
        || (launcher != Launcher::Kubeflow
            && settings.is_operator_asked_to_reserve(&metadata.annotations));
    let queueing = Queueing {
        scheduler,
        can_reserve,
        is_annotated: Some(settings.is_asked_to_reserve(&metadata.annotations)),
        only: None,
        stage: Stage::Declared,
    };
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    Case {
        queueing: Some(queueing),
        queue: schedulers::queue_named_by(metadata),
        notes,
        is_being_deleted,
        ..planned
    }
}

pub(crate) fn conf_from(spark_conf: &Entries) -> Conf {
    let mut conf = Conf::default();
    spark_conf
        .iter()
        .for_each(|(key, value)| conf.set(key, Setting::new(key, value, Source::Object)));
    conf
}

/// What a pod template adds to the pod that the conf describes.
pub(crate) fn additions(
    conf: &Conf,
    role: Role,
    template: Option<InlineTemplate>,
    notes: &mut Notes,
) -> Additions {
    let Some(template) = template else {
        note_template_file(conf, role, notes);
        return Additions::default();
    };
    let (spec, container) = (&template.pod.spec, template.spark_container());
    let cpu_limit = container.and_then(|container| container.resources.limits.get("cpu"));
    let cpu_limit =
        cpu_limit.map(|limit| Setting::new("the template's limits.cpu", limit, Source::Object));
    Additions {
        rest: requests::rest_of_pod(spec, template.container, notes),
        scratch: container.map(|container| scratch::mounted(spec, container)).unwrap_or_default(),
        cpu_limit: Reader { version: Version::default(), notes }.quantity(cpu_limit),
        memory_limit: Reading::Unset,
    }
}

/// Kueue changes more than `suspend` as it starts or stops a job, and that is no person's edit.
pub(crate) fn is_spec_edited(new: &str, old: &str) -> bool {
    let [new, old] = [new, old].map(|json| json::raw_at(json, &["spec"]).unwrap_or("null"));
    let is_suspended = |spec| json::raw_at(spec, &["suspend"]) == Some("true");
    is_suspended(new) == is_suspended(old)
        && rollout::adds_a_value(new, old, &["suspend", "timeToLiveSeconds"])
}
