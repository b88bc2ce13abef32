//! A Pod, as it is created.

use super::context::{Context, parse};
use super::pod_spec::{self, Holder, recognise};
use super::{ObjectKind, Read, kubeflow_application, task_groups};
use crate::sizing::kubernetes::view::Workload;
use crate::sizing::model::site::{Patching, Site};
use crate::sizing::spark::role::Role;

/// The controllers that replace a pod from a stored template.
const REPLICATORS: [&str; 5] =
    ["StatefulSet", "ReplicaSet", "DaemonSet", "ReplicationController", "SparkConnect"];

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group.is_empty() && kind == "Pod",
    read: |json, context| read(&parse(json)?, context),
    read_parsed: Some(read),
    is_judged_on_update: false,
    is_sparks: recognise::shows_a_role,
    ..ObjectKind::SPARKS_OWN
};

fn read(pod: &Workload, context: &Context) -> Read {
    let site = Site::new(&[], Patching::Once, &pod.metadata);
    let Some(mut case) = pod_spec::read(pod, holder(pod), site, context)? else { return Ok(None) };
    if case.observed().is_some_and(|pod| pod.role == Role::Driver) {
        task_groups::of_driver(&pod.metadata, &mut case, context)?;
    }
    if let Some(name) = pod.metadata.labels.get(kubeflow_application::OPERATOR.pod_label) {
        let (settings, cluster) = (context.settings()?, context.cluster()?);
        kubeflow_application::add_memory_limits(&mut case, name, settings, cluster);
    }
    Ok(Some(case))
}

fn holder(pod: &Workload) -> Holder {
    let mut owners = pod.metadata.owner_references.iter();
    Holder {
        is_replica: owners.any(|owner| REPLICATORS.contains(&&*owner.kind)),
        ..Holder::default()
    }
}
