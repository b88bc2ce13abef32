//! What the operators' applications share.

use super::peers::{Operator, Sources};
use super::planned::{InlineTemplate, JobSpec, note_template_file};
use crate::kubernetes::{Entries, LookupError, Metadata, json, requests, rollout};
use crate::model::{Pod, Queueing, Stage, Workload};
use crate::reading::{ConfValue, Notes, Reading, Source};
use crate::settings::Settings;
use crate::spark::{Additions, Conf, ConfParser, Launcher, Role, Version, scratch};

/// `batch_scheduler` is the one that the operator's own fields name, if any.
pub(crate) fn workload_of(
    job_spec: JobSpec,
    version: Version,
    metadata: &Metadata,
    batch_scheduler: &str,
    mut notes: Notes,
    settings: &Settings,
) -> Workload {
    let peers = job_spec.peers;
    let chosen = peers.chosen(batch_scheduler, job_spec.declaration.conf, metadata);
    let counted_by = chosen.iter().copied().find(|scheduler| scheduler.counts_ahead);
    let launcher = job_spec.declaration.launcher;
    let planned =
        JobSpec { counted_by, ..job_spec }.plan(&mut ConfParser { version, notes: &mut notes });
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
    Workload {
        queueing: Some(queueing),
        queue: peers.queue_named_by(metadata),
        notes,
        is_being_deleted,
        ..planned
    }
}

pub(crate) fn conf_from(spark_conf: &Entries) -> Conf {
    let mut conf = Conf::default();
    spark_conf
        .iter()
        .for_each(|(key, value)| conf.set(key, ConfValue::new(key, value, Source::Object)));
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
        cpu_limit.map(|limit| ConfValue::new("the template's limits.cpu", limit, Source::Object));
    Additions {
        rest: requests::rest_of_pod(spec, template.container, notes),
        scratch: container.map(|container| scratch::mounted(spec, container)).unwrap_or_default(),
        cpu_limit: ConfParser { version: Version::default(), notes }.quantity(cpu_limit),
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

/// Where a limit looks too low, asks the application what the operator's webhook will make of it.
pub(crate) fn add_memory_limits(
    workload: &mut Workload,
    operator: &Operator,
    name: &str,
    sources: &Sources,
) {
    let settings = sources.settings;
    let is_short = |pod: &Pod| {
        let need =
            pod.need(settings.headroom_for(pod.context.is_non_jvm), settings.executor_memory());
        need.zip(pod.memory.enforced_limit()).is_some_and(|(need, limit)| limit.value < need.into())
    };
    if !operator.sets_memory_limit || !workload.pods().any(is_short) {
        return;
    }
    let application = sources.application(operator, name);
    for pod in workload.sets.iter_mut().map(|set| &mut set.pod) {
        match &application {
            Ok(application) => {
                let planned = application.workload.planned().find(|it| it.role == pod.role);
                pod.memory.later_limit = planned.and_then(|it| it.memory.later_limit.clone());
            }
            Err(error) => pod.memory.may_change_later = *error != LookupError::NotFound,
        }
    }
}
