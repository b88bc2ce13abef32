//! A Pod, as it is created.

use super::additions;
use crate::integrations::yunikorn::task_groups;
use crate::kubernetes::PodObject;
use crate::model::{PatchTarget, Patching};
use crate::spark::Role;
use crate::workload::application::add_memory_limits;
use crate::workload::catalogue::CREATE;
use crate::workload::pod_spec::{self, recognise};
use crate::workload::read_error::parse;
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
    Ok(Some(workload))
}

fn holder(pod: &PodObject) -> Holder {
    let mut owners = pod.metadata.owner_references.iter();
    Holder {
        is_replica: owners.any(|owner| REPLICATORS.contains(&&*owner.kind)),
        ..Holder::default()
    }
}
