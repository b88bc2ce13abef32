//! The Apache operator's SparkCluster: a master's template and a worker's.

use super::queueing::{self, CLUSTER};
use crate::kubernetes::json::records;
use crate::kubernetes::{Container, Entries, Metadata, PodObject, PodSpec, Step};
use crate::model::{Count, Filled, PatchTarget, Patching, PodSet, Workload};
use crate::reading::Fault;
use crate::spark::{Role, Version};
use crate::workload::application::conf_from;
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::read_error::parse;
use crate::workload::{
    Admitted, Holder, ObjectKind, Patched, Read, ReadContext, Recognised, SparkPodSpec,
};

const ADMITTED: Admitted = Admitted {
    policy: "apache-cluster",
    api_version: CLUSTER.api_version,
    kind: CLUSTER.kind,
    resource: "sparkclusters",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Never,
    conditions: &[],
};

pub(crate) static KIND: ObjectKind = ObjectKind { parts: 2, ..ObjectKind::new(ADMITTED, read) };

records! {
    pub(crate) struct SparkCluster<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    pub(crate) struct Spec<'a> {
        spark_conf as "sparkConf": Entries<'a>,
        runtime_versions as "runtimeVersions": Entries<'a>,
        master_spec as "masterSpec": RoleSpec<'a>,
        worker_spec as "workerSpec": RoleSpec<'a>,
        cluster_tolerations as "clusterTolerations": Tolerations<'a>,
    }

    pub(crate) struct RoleSpec<'a> {
        stateful_set_spec as "statefulSetSpec": PodSpec<'a>,
        stateful_set_metadata as "statefulSetMetadata": Metadata<'a>,
    }

    pub(crate) struct Tolerations<'a> {
        instance_config as "instanceConfig": Entries<'a>,
    }
}

fn read(json: &str, context: &ReadContext) -> Read {
    let SparkCluster { metadata, mut spec } = parse(json)?;
    let (role, root): (_, &[_]) = match context.part {
        0 => (Role::Master, &["spec", "masterSpec", "statefulSetSpec", "template"]),
        _ => (Role::Worker, &["spec", "workerSpec", "statefulSetSpec", "template"]),
    };
    let (pod, recognised) = spec.take_template(role);
    // The operator copies only this to the StatefulSet, which a queue then counts with our fixes in it.
    let queued_in = context.peers().asked_by(&spec.of(role).stateful_set_metadata);
    let holder =
        Holder { is_template: true, queued_in, is_queued_whole: true, ..Holder::default() };
    let given = &conf_from(&spec.spark_conf);
    let pod_spec = SparkPodSpec {
        pod: &pod,
        recognised,
        holder,
        version: spec.version(),
        given,
        peers: context.peers(),
    };
    let mut workload = pod_spec.read(&Filled::recorded(&pod.metadata), context.cluster()?);
    if let (Role::Worker, Some(workers)) = (role, workload.sets.first_mut()) {
        let (fewest, most) = spec.workers();
        workers.count = Count::Replicas { fewest, most };
    }
    workload.queue = context.peers().queue_named_by(&spec.of(role).stateful_set_metadata);
    if let Some(queue) = context.peers().queue_named_by(&metadata).filter(|_| queued_in.is_none())
        && let Some(PodSet { pod: daemon, .. }) = workload.sets.first_mut()
        && let Some(container) = pod.spec.containers.get(recognised.container)
    {
        let count = if role == Role::Worker { spec.count("initWorkers") } else { 1 };
        daemon.context.charged_memory = Some(queueing::memory_by_formula(daemon, container));
        workload.told.operator_count = Some(queueing::of_daemons(daemon, container, count));
        workload.queue = Some(queue);
    }
    let container = Some(Step::Named(role.name()));
    let is_edit = context.stored().is_some();
    let patching = if is_edit { Patching::Never } else { Patching::Later };
    let target = PatchTarget { container, ..PatchTarget::new(root, patching, &pod.metadata) };
    workload.remarks.ignored.extend(is_edit.then(|| Fault {
        problem: format!(
            "the operator applies a SparkCluster only once, so this edit leaves the {} as it is",
            role.name()
        ),
        advice:
            "Edit its StatefulSet too, or delete the SparkCluster and apply it again.".to_owned(),
        is_certain: false,
    }));
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    Ok(Some(Workload { target: Some(target), is_being_deleted, ..workload }))
}

impl<'a> Spec<'a> {
    pub(crate) fn version(&self) -> Version {
        Version::parse(self.runtime_versions.get("sparkVersion"))
    }

    pub(crate) fn of(&mut self, role: Role) -> &mut RoleSpec<'a> {
        if role == Role::Master { &mut self.master_spec } else { &mut self.worker_spec }
    }

    /// The fewest and the most.
    pub(crate) fn workers(&self) -> (u64, u64) {
        (self.count("minWorkers"), self.count("maxWorkers"))
    }

    fn count(&self, key: &str) -> u64 {
        let counts = &self.cluster_tolerations.instance_config;
        counts.get(key).and_then(|count| count.parse().ok()).unwrap_or(0)
    }

    /// The operator runs the daemon in the container named for the role, which it adds if need be.
    pub(crate) fn take_template(&mut self, role: Role) -> (PodObject<'a>, Recognised) {
        let mut pod = *self.of(role).stateful_set_spec.template.take().unwrap_or_default();
        let containers = &mut pod.spec.containers;
        let named = containers.iter().position(|container| container.name == role.name());
        let container = named.unwrap_or(containers.len());
        if named.is_none() {
            containers.push(Container { name: role.name().into(), ..Container::default() });
        }
        // It appends its own, which holds `sparkConf`.
        if let Some(container) = containers.get_mut(container) {
            container.env.retain(|variable| variable.name != "SPARK_WORKER_OPTS");
        }
        (pod, Recognised { role, container })
    }
}
