//! Kubeflow's SparkConnect: a server that is a client-mode driver, and its executors.

use super::conf::{is_maximum_typed, set_dynamic_allocation, typed};
use super::spec::{container_name, template};
use crate::kubernetes::json::records;
use crate::kubernetes::{Container, Entries, List, Metadata, PodObject, Step, Text};
use crate::model::{ConfKey, ConfPlace, Filled, PatchTarget, Patching, Workload};
use crate::reading::{ConfValue, Fault, Notes, Reading, Source};
use crate::spark::allocation::INSTANCES;
use crate::spark::application::{DEPLOY_MODE, MASTER};
use crate::spark::{Conf, Role, Version};
use crate::workload::application::{additions, conf_from, is_spec_edited, workload_of};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::read_error::parse;
use crate::workload::{
    Admitted, Holder, JobSpec, ObjectKind, Patched, Read, ReadContext, Recognised, SparkPodSpec,
};

const SERVER_CORES: &str = "spark.driver.cores";
const SERVER_REQUEST: &str = "spark.kubernetes.driver.request.cores";
const SERVER_MEMORY: &str = "spark.driver.memory";

const ADMITTED: Admitted = Admitted {
    policy: "kubeflow-connect",
    api_version: "sparkoperator.k8s.io/v1alpha1",
    kind: "SparkConnect",
    resource: "sparkconnects",
    operations: CREATE_AND_UPDATE,
    patched: Patched::Repairs,
    conditions: &[],
};

pub(crate) static KIND: ObjectKind = ObjectKind {
    // The server's pod, and then its executors.
    parts: 2,
    restarts: Some(|new, old, _| is_spec_edited(new, old)),
    defers_edits: true,
    ..ObjectKind::new(ADMITTED, read)
};

records! {
    struct SparkConnect<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        spark_version as "sparkVersion": Text<'a>,
        spark_conf as "sparkConf": Entries<'a>,
        server: RoleSpec<'a>,
        executor: RoleSpec<'a>,
        dynamic_allocation as "dynamicAllocation": Entries<'a>,
    }

    struct RoleSpec<'a> {
        cores: Option<Text<'a>>,
        memory: Option<Text<'a>>,
        instances: Option<Text<'a>>,
        template: Option<PodObject<'a>>,
    }
}

fn read(json: &str, context: &ReadContext) -> Read {
    let SparkConnect { metadata, mut spec } = parse(json)?;
    let (mut notes, mut ignored) = (Notes::default(), Vec::new());
    let conf = conf(&spec, &metadata, &mut ignored);
    let version = Version::parse(Some(&spec.spark_version));
    if context.part == 0 {
        let server =
            server(spec.server.template.take().unwrap_or_default(), &conf, version, context)?;
        let is_being_deleted = metadata.deletion_timestamp.is_some();
        return Ok(server.map(|server| Workload { is_being_deleted, ..server }));
    }
    let is_typed = is_maximum_typed(&spec.dynamic_allocation, &spec.spark_conf);
    let typed = is_typed.then_some(ConfKey::Maximum).into_iter().collect();
    let target = PatchTarget::of_conf(
        ConfPlace::Spec { root: &["spec"], typed, task_groups: None },
        &metadata,
    );

    let mut job_spec = JobSpec::new(&conf, context.peers());
    job_spec.executor_template = template(Role::Executor, spec.executor.template.as_ref());
    job_spec.declaration.executor =
        additions(&conf, Role::Executor, job_spec.executor_template, &mut notes);
    // No scheduler reads a SparkConnect. Its labels go to the executors.
    let unqueued = Metadata { labels: Entries::default(), ..metadata };
    let mut workload = workload_of(job_spec, version, &unqueued, "", notes, context.settings()?);
    workload.remarks.ignored.append(&mut ignored);
    Ok(Some(Workload { target: Some(target), queueing: None, ..workload }))
}

fn conf(spec: &Spec, metadata: &Metadata, ignored: &mut Vec<Fault>) -> Conf {
    let mut conf = conf_from(&spec.spark_conf);
    for (key, name, value) in [
        (SERVER_CORES, "spec.server.cores", &spec.server.cores),
        (SERVER_MEMORY, "spec.server.memory", &spec.server.memory),
        (INSTANCES, "spec.executor.instances", &spec.executor.instances),
        ("spark.executor.cores", "spec.executor.cores", &spec.executor.cores),
        ("spark.executor.memory", "spec.executor.memory", &spec.executor.memory),
    ] {
        typed(&mut conf, key, name, value, ignored);
    }
    set_dynamic_allocation(&mut conf, &spec.dynamic_allocation, "spec", ignored);
    let labels = metadata.labels.iter();
    let labels =
        labels.map(|(key, value)| (format!("spark.kubernetes.executor.label.{key}"), value));
    for (key, value) in
        labels.chain([(MASTER.to_owned(), "k8s://"), (DEPLOY_MODE.to_owned(), "client")])
    {
        conf.set(&key, ConfValue::new(&key, value, Source::Object));
    }
    conf
}

/// The server's pod as the operator builds it, so that it is read as the pod itself will be.
fn server(mut pod: PodObject, conf: &Conf, version: Version, context: &ReadContext) -> Read {
    let (containers, name) = (&mut pod.spec.containers, container_name(Role::Driver));
    let position = containers.iter().position(|container| container.name == name).unwrap_or(0);
    let step = if containers.is_empty() { Step::Named(name) } else { Step::Index(position) };
    if containers.is_empty() {
        containers.push(Container { name: name.into(), ..Container::default() });
    }
    let Some(container) = containers.get_mut(position) else { return Ok(None) };
    container.command = List(vec!["start-connect-server.sh".into()]);
    container.args.clear();
    // With no master among them, the executors are left to the caller.
    for prefix in ["spark.driver.", SERVER_REQUEST, "spark.testing"] {
        for (key, value) in conf.under(prefix).filter_map(|(key, value)| Some((key, value?))) {
            container.args.extend(["--conf".into(), Text(format!("{prefix}{key}={value}").into())]);
        }
    }
    let spec = SparkPodSpec {
        pod: &pod,
        recognised: Recognised { role: Role::Driver, container: position },
        holder: Holder { is_template: true, ..Holder::default() },
        version,
        given: &Conf::default(),
        peers: context.peers(),
    };
    let mut workload = spec.read(&Filled::recorded(&pod.metadata), context.cluster()?);
    if let Some(set) = workload.sets.first_mut() {
        name_as_written(&mut set.pod.process.cores, conf.get(SERVER_CORES));
        name_as_written(
            &mut set.pod.process.cpu_request,
            conf.get(SERVER_REQUEST).or_else(|| conf.get(SERVER_CORES)),
        );
        name_as_written(&mut set.pod.process.memory, conf.get(SERVER_MEMORY));
    }
    let target = PatchTarget::new(&["spec", "server", "template"], Patching::Later, &pod.metadata);
    let target = Some(PatchTarget { container: Some(step), ..target });
    workload.sets.truncate(1);
    Ok(Some(Workload { sets: workload.sets, target, ..Workload::of_notes(workload.notes) }))
}

fn name_as_written<T>(reading: &mut Reading<T>, written: Option<ConfValue>) {
    if let (Reading::Known(stated), Some(written)) = (reading, written)
        && stated.setting.source == Source::CommandLine
    {
        stated.setting = written;
    }
}
