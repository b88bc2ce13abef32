//! Kubeflow's SparkConnect: a server that is a client-mode driver, and its executors.

use super::context::{Context, parse};
use super::kubeflow::{self, container_name, set_dynamic_allocation, typed};
use super::operator::{self, additions, conf_from};
use super::planned::Outline;
use super::pod_spec::recognise::Recognised;
use super::pod_spec::{Holder, SparkPodSpec};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::document::Step;
use crate::sizing::kubernetes::json::{Entries, List, Text, records};
use crate::sizing::kubernetes::view::{Container, Metadata, Workload};
use crate::sizing::model::case::Case;
use crate::sizing::model::filled::Filled;
use crate::sizing::model::repair::{ConfPlace, Knob};
use crate::sizing::model::site::{Patching, Site};
use crate::sizing::reading::{Fault, Notes, Reading, Setting, Source};
use crate::sizing::spark::allocation::INSTANCES;
use crate::sizing::spark::application::{DEPLOY_MODE, MASTER};
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::Version;
use crate::sizing::spark::role::Role;

const SERVER_CORES: &str = "spark.driver.cores";
const SERVER_REQUEST: &str = "spark.kubernetes.driver.request.cores";
const SERVER_MEMORY: &str = "spark.driver.memory";

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == kubeflow::GROUP && kind == "SparkConnect",
    read,
    // The server's pod, and then its executors.
    parts: 2,
    restarts: Some(|new, old, _| operator::is_spec_edited(new, old)),
    defers_edits: true,
    ..ObjectKind::SPARKS_OWN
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
        template: Option<Workload<'a>>,
    }
}

fn read(json: &str, context: &Context) -> Read {
    let SparkConnect { metadata, mut spec } = parse(json)?;
    let (mut notes, mut ignored) = (Notes::default(), Vec::new());
    let conf = conf(&spec, &metadata, &mut ignored);
    let version = Version::parse(Some(&spec.spark_version));
    if context.part == 0 {
        let server =
            server(spec.server.template.take().unwrap_or_default(), &conf, version, context)?;
        let is_being_deleted = metadata.deletion_timestamp.is_some();
        return Ok(server.map(|server| Case { is_being_deleted, ..server }));
    }
    let is_typed = kubeflow::is_maximum_typed(&spec.dynamic_allocation, &spec.spark_conf);
    let typed = is_typed.then_some(Knob::Maximum).into_iter().collect();
    let site =
        Site::of_conf(ConfPlace::Spec { root: &["spec"], typed, task_groups: None }, &metadata);

    let mut outline = Outline::from(&conf);
    outline.executor_template = kubeflow::template(Role::Executor, spec.executor.template.as_ref());
    outline.declaration.executor =
        additions(&conf, Role::Executor, outline.executor_template, &mut notes);
    // No scheduler reads a SparkConnect. Its labels go to the executors.
    let unqueued = Metadata { labels: Entries::default(), ..metadata };
    let mut case = operator::case_of(outline, version, &unqueued, "", notes, context.settings()?);
    case.ignored.append(&mut ignored);
    Ok(Some(Case { site: Some(site), queueing: None, ..case }))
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
        conf.set(&key, Setting::new(&key, value, Source::Object));
    }
    conf
}

/// The server's pod as the operator builds it, so that it is read as the pod itself will be.
fn server(mut pod: Workload, conf: &Conf, version: Version, context: &Context) -> Read {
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
    };
    let mut case = spec.read(&Filled::recorded(&pod.metadata), context.cluster()?);
    if let Some(set) = case.sets.first_mut() {
        name_as_written(&mut set.pod.process.cores, conf.get(SERVER_CORES));
        name_as_written(
            &mut set.pod.process.cpu_request,
            conf.get(SERVER_REQUEST).or_else(|| conf.get(SERVER_CORES)),
        );
        name_as_written(&mut set.pod.process.memory, conf.get(SERVER_MEMORY));
    }
    let site = Site::new(&["spec", "server", "template"], Patching::Later, &pod.metadata);
    let site = Some(Site { container: Some(step), ..site });
    case.sets.truncate(1);
    Ok(Some(Case { sets: case.sets, site, ..Case::of_notes(case.notes) }))
}

fn name_as_written<T>(reading: &mut Reading<T>, written: Option<Setting>) {
    if let (Reading::Known(stated), Some(written)) = (reading, written)
        && stated.setting.source == Source::CommandLine
    {
        stated.setting = written;
    }
}
