//! A Pod, as it is created.

use super::{additions, executor, holding};
use crate::integrations::yunikorn::task_groups;
use crate::kubernetes::{Lookups, PodObject};
use crate::model::siblings::HELD;
use crate::model::{JobName, PatchTarget, Patching, Workload};
use crate::spark::Role;
use crate::workload::application::add_memory_limits;
use crate::workload::catalogue::CREATE;
use crate::workload::naming::Namer;
use crate::workload::pod_spec::{self, recognise};
use crate::workload::read_error::parse;
use crate::workload::signs::SPARK_ROLE_LABEL;
use crate::workload::{Admitted, Holder, ObjectKind, Patched, Read, ReadContext, signs};

/// The controllers that replace a pod from a stored template.
const REPLICATORS: [&str; 5] =
    ["StatefulSet", "ReplicaSet", "DaemonSet", "ReplicationController", "SparkConnect"];

pub(super) const ADMITTED: Admitted = Admitted {
    policy: "built-in",
    api_version: "v1",
    kind: "Pod",
    resource: "pods",
    operations: CREATE,
    patched: Patched::Always,
    conditions: &[&signs::CONDITION],
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    read_parsed: Some(read),
    rest_as_sent: Some(additions::rest_as_sent),
    is_sparks: |pod, _| recognise::shows_a_role(pod),
    job,
    began,
    ..ObjectKind::new(ADMITTED, |json, context| read(&parse(json)?, context))
};

fn read(pod: &PodObject, context: &ReadContext) -> Read {
    let target = PatchTarget::new(&[], Patching::Once, &pod.metadata);
    let Some(mut workload) = pod_spec::read(pod, holder(pod), target, context)? else {
        return Ok(None);
    };
    if workload.observed().is_some_and(|pod| pod.role == Role::Driver) {
        task_groups::add_to_driver(&pod.metadata, &mut workload, &context.sources()?);
    }
    if let Some((operator, name)) = context.peers().operator_of(&pod.metadata) {
        add_memory_limits(&mut workload, operator, name, &context.sources()?);
    }
    if let Some(own) = workload.observed().filter(|own| own.role == Role::Executor) {
        if holding::is_held(&pod.spec) {
            return Ok(Some(Workload::default()));
        }
        context.request.note_job(|namer| namer.of_pod(pod));
        workload.remarks.overgrown = executor::overgrown(pod, own, context).map(Box::new);
        workload.remarks.has_stray_label =
            pod.metadata.labels.get(HELD).is_some() && !holding::has_gate(&pod.spec);
    }
    Ok(Some(workload))
}

pub(super) fn job(json: &str, namer: &Namer) -> JobName {
    namer.of_pod(&parse(json).unwrap_or_default())
}

/// A replica may be taking the place of one that has run since any time.
fn began(json: &str, now: i64, cluster: &Lookups, account: &str) -> Option<i64> {
    let pod: PodObject = parse(json).unwrap_or_default();
    match pod.metadata.labels.get(SPARK_ROLE_LABEL) {
        _ if holder(&pod).is_replica => None,
        Some("executor") => executor::began(&pod, now, cluster, account),
        _ => Some(now),
    }
}

fn holder(pod: &PodObject) -> Holder {
    let mut owners = pod.metadata.owner_references.iter();
    Holder {
        is_replica: owners.any(|owner| REPLICATORS.contains(&&*owner.kind)),
        ..Holder::default()
    }
}
