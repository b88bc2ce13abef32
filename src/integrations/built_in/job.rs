//! Jobs and CronJobs, which are judged as they are applied. Their pods get any fixes.

use super::pod;
use crate::kubernetes::{Container, Env, Metadata, PodObject, Unknowns, json};
use crate::model::{JobName, Lifecycle, PatchTarget, Patching, Workload};
use crate::reading::Notes;
use crate::spark::submitter::{self, Line};
use crate::spark::{ConfParser, Version};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::naming::Namer;
use crate::workload::pod_spec::{self, recognise};
use crate::workload::read_error::parse;
use crate::workload::{
    Admitted, Condition, Holder, JobSpec, ObjectKind, Patched, Read, ReadContext, ReadError, signs,
};

/// Nobody can edit a Job's template.
const ADMITTED: Admitted = Admitted {
    api_version: "batch/v1",
    kind: "Job",
    resource: "jobs",
    patched: Patched::Never,
    conditions: &[&signs::CONDITION, &CONDITION],
    ..pod::ADMITTED
};

/// Nobody would see such a Job refused. Its CronJob has been judged, and its pods will be.
static CONDITION: Condition = Condition {
    name: "no-job-of-a-cronjob",
    expression: || {
        "request.kind.kind != 'Job' \
         || !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')"
            .into()
    },
};

pub(super) static JOB: ObjectKind = kind::<false>(ADMITTED);
pub(super) static CRON_JOB: ObjectKind = kind::<true>(Admitted {
    kind: "CronJob",
    resource: "cronjobs",
    operations: CREATE_AND_UPDATE,
    ..ADMITTED
});

const fn template_path(is_scheduled: bool) -> &'static [&'static str] {
    if is_scheduled { &["spec", "jobTemplate", "spec", "template"] } else { &["spec", "template"] }
}

const fn kind<const IS_SCHEDULED: bool>(admitted: Admitted) -> ObjectKind {
    ObjectKind {
        sized_by: template_path(IS_SCHEDULED),
        is_sparks: |object, _| {
            object.at(template_path(IS_SCHEDULED)).is_some_and(recognise::shows_a_role)
        },
        job: |json, namer| job(json, template_path(IS_SCHEDULED), namer),
        ..ObjectKind::new(admitted, |json, context| {
            read(json, template_path(IS_SCHEDULED), context)
        })
    }
}

fn part<'a, T: json_slots::Target<'a> + Default>(
    json: &'a str,
    path: &[&str],
) -> Result<T, ReadError> {
    json::raw_at(json, path).map_or_else(|| Ok(T::default()), parse)
}

fn job(json: &str, path: &[&str], namer: &Namer) -> JobName {
    let metadata = part(json, &["metadata"]).unwrap_or_default();
    namer.of_holder(&metadata, &part(json, path).unwrap_or_default())
}

fn read(json: &str, path: &'static [&'static str], context: &ReadContext) -> Read {
    let (metadata, template): (Metadata, PodObject) =
        (part(json, &["metadata"])?, part(json, path)?);
    if metadata.owner_references.iter().any(|owner| owner.kind == "CronJob") {
        return Ok(None);
    }
    let of_each_job: Metadata = part(json, &["spec", "jobTemplate", "metadata"])?;
    let counted_by =
        [&metadata, &of_each_job].into_iter().find_map(|it| context.peers().asked_by(it));
    let holder = Holder { is_template: true, counted_by, ..Holder::default() };
    let target = PatchTarget::new(path, Patching::Later, &template.metadata);
    let workload = match pod_spec::read(&template, holder, target, context)? {
        Some(workload) => Some(workload),
        None => submitted(&template, context)?,
    };
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    Ok(workload.map(|workload| Workload { is_being_deleted, ..workload }))
}

/// The application that the template submits in cluster mode. What cannot be read here is left to its
/// driver's ConfigMap.
fn submitted(template: &PodObject, context: &ReadContext) -> Read {
    let may_submit = |it: &&Container| it.command_line().any(|word| word.contains("spark-submit"));
    let Some(container) = template.spec.containers.iter().find(may_submit) else { return Ok(None) };
    let unknowns = Unknowns::default();
    let lines = submitter::lines(&Env::new(template, container, context.cluster()?, &unknowns));
    let Some(line) = lines.iter().find(|line| line.is_whole && Line::is_in_cluster_mode(line))
    else {
        return Ok(None);
    };
    let mut notes = Notes::default();
    let reader = &mut ConfParser { version: Version::default(), notes: &mut notes };
    let planned = JobSpec::new(&line.conf, context.peers()).plan(reader);
    notes.hidden.clear();
    // Another namespace may have other settings, and a branch may never be taken.
    let namespace = line.conf.get("spark.kubernetes.namespace").and_then(|it| it.text.ok());
    let is_sure =
        !line.is_conditional && namespace.is_none_or(|it| it == context.request.namespace);
    let lifecycle = if is_sure { Lifecycle::New } else { Lifecycle::Unsure };
    Ok(Some(Workload { notes, lifecycle, is_preview: true, ..planned }))
}
