//! Plans the pods that a conf will produce, as this policy will see them at their own admission.

use super::peers::Peers;
use super::template_resources;
use crate::cause::Cause;
use crate::kubernetes::{Container, Dimension, Entries, Metadata, PodObject, Text};
use crate::model::task_groups::JOINED_BY;
use crate::model::{
    Amount, Count, Job, Plan, Pod, PodContext, PodMarks, PodSet, Remarks, RequestAndLimit,
    Scheduler, Workload,
};
use crate::reading::{Notes, Reading};
use crate::spark::application::is_non_jvm;
use crate::spark::{
    Application, Conf, ConfParser, Declaration, Launcher, MemorySyntax, Process, Role, RolePod,
    Scratch, Version, allocation, ignored_settings, scratch, startup,
};
use crate::text;
use crate::units::Quantity;

/// A pod template that an operator hands to Spark, and the container that Spark takes for its own.
#[derive(Clone, Copy)]
pub(crate) struct InlineTemplate<'a> {
    pub pod: &'a PodObject<'a>,
    pub container: usize,
}

impl<'a> InlineTemplate<'a> {
    /// As in Spark, the container of that name is Spark's, else the first.
    pub(crate) fn new(pod: &'a PodObject<'a>, container_name: Option<&str>) -> Self {
        let mut containers = pod.spec.containers.iter();
        let named = containers.position(|container| Some(&*container.name) == container_name);
        Self { pod, container: named.unwrap_or(0) }
    }

    pub(crate) fn spark_container(self) -> Option<&'a Container<'a>> {
        self.pod.spec.containers.get(self.container)
    }
}

/// Whose Spark builds the driver's pod. The image's always builds the executors'.
#[derive(Clone, Copy)]
pub(crate) enum DriverBuilder {
    SameVersion,
    /// An operator's, which is the image's version or newer.
    MaybeNewer,
    /// An operator's, which keeps up with Spark's releases.
    Newest,
    Known(Version),
}

/// All that an object says of the pods to come.
pub(crate) struct JobSpec<'a> {
    pub declaration: Declaration<'a>,
    pub driver_template: Option<InlineTemplate<'a>>,
    pub executor_template: Option<InlineTemplate<'a>>,
    pub driver_builder: DriverBuilder,
    /// The path to an operator's fields.
    pub root: &'static str,
    /// The scheduler that counts the pods from the application, before they exist.
    pub counted_by: Option<&'static Scheduler>,
    pub peers: &'a Peers,
}

impl<'a> JobSpec<'a> {
    pub(crate) fn new(conf: &'a Conf, peers: &'a Peers) -> Self {
        let declaration = conf.into();
        Self {
            declaration,
            driver_template: None,
            executor_template: None,
            driver_builder: DriverBuilder::SameVersion,
            root: "spec",
            counted_by: None,
            peers,
        }
    }

    /// The notes go to `reader`.
    pub(crate) fn plan(self, reader: &mut ConfParser) -> Workload {
        let conf = self.declaration.conf;
        let (image, newest) = (reader.version, Version::default());
        let builders = match self.driver_builder {
            DriverBuilder::SameVersion => [image; 2],
            DriverBuilder::MaybeNewer => [image, newest],
            DriverBuilder::Newest => [newest, image],
            DriverBuilder::Known(version) => [version; 2],
        };
        let application = Application::read(self.declaration, builders, reader);
        let refusals = startup::refusals(conf, &application, image);
        let reading = |role| match builders {
            [first, second] if role == Role::Driver => {
                if first == second {
                    first
                } else {
                    newest
                }
            }
            _ => image,
        };
        let remarks = Remarks {
            refusals,
            ignored: ignored_settings::settings(conf, reading),
            ..Remarks::default()
        };
        let mut workload = Workload { remarks, ..of_application(application) };
        if let Some(job) = &mut workload.job {
            job.allocation_keys = allocation::keys(conf);
            job.minimum = allocation::minimum(conf);
        }
        let mut driver = None;
        for PodSet { pod, .. } in &mut workload.sets {
            let is_driver = pod.role == Role::Driver;
            let template = if is_driver { self.driver_template } else { self.executor_template };
            pod.plan.iter_mut().for_each(|plan| plan.root = self.root);
            let metadata = metadata(pod.role, conf, template);
            complete(pod, &metadata, conf, template, self.peers, reader.notes);
            driver = driver.or(is_driver.then_some(metadata));
            pod.context.counted_by = pod.context.counted_by.or(self.counted_by);
            if !is_driver {
                override_by_variables(pod, conf, reader);
            }
            if let Some(container) = template.and_then(InlineTemplate::spark_container) {
                workload.remarks.ignored.extend(template_resources::overwritten(pod, container));
                workload.remarks.refusals.extend(template_resources::in_conflict(pod, container));
            }
        }
        workload.told.task_groups =
            driver.and_then(|driver| self.peers.task_groups(&driver, &workload));
        workload
    }
}

fn of_application(application: Application) -> Workload {
    let Application { launcher, driver, executor, allocation, is_shape_known } = application;
    let set = |built, count| PodSet { pod: pod_of(built, launcher), count };
    let driver = driver.map(|built| set(built, Count::One));
    let executors = executor.map(|built| set(built, Count::Executors(allocation)));
    let job =
        Some(Job { launcher, is_shape_known, allocation_keys: &allocation::CORE, minimum: 0 });
    Workload { sets: driver.into_iter().chain(executors).collect(), job, ..Workload::default() }
}

pub(crate) fn pod_of(built: RolePod, launcher: Launcher) -> Pod {
    let stated = |dimension, reading: &Reading<Quantity>| {
        let stated = reading.stated()?;
        let setting = Some(Box::new(stated.setting.clone()));
        Some(Amount { setting, ..Amount::of(dimension, stated.value) })
    };
    let cpu = stated(Dimension::Cpu, &built.cpu_request).map(|request| RequestAndLimit {
        request: Some(request),
        limit: stated(Dimension::Cpu, &built.additions.cpu_limit),
        ..RequestAndLimit::default()
    });
    let memory = built.memory().map(|size| {
        let amount = Some(Amount::of(Dimension::Memory, size.into()));
        let later_limit = stated(Dimension::Memory, &built.additions.memory_limit);
        RequestAndLimit {
            request: amount.clone(),
            limit: amount,
            later_limit,
            ..Default::default()
        }
    });
    Pod {
        role: built.role,
        container: String::new(),
        cpu: cpu.unwrap_or_else(RequestAndLimit::unreadable),
        memory: memory.unwrap_or_else(RequestAndLimit::unreadable),
        process: Process {
            cores: built.cores.clone(),
            memory: built.heap.clone(),
            ..Process::default()
        },
        scratch: built.additions.scratch.clone(),
        rest: built.additions.rest.clone(),
        ignored_conf: Vec::new(),
        context: PodContext { is_built_by_spark: true, ..PodContext::under(launcher) },
        plan: Some(Box::new(Plan {
            built,
            has_template_file: false,
            has_sparks_own_tmpfs: false,
            later_scratch: Scratch::default(),
            root: "spec",
        })),
    }
}

/// Such a variable comes after Spark's own, so it sets the JVM's size and leaves the pod's alone.
fn override_by_variables(executor: &mut Pod, conf: &Conf, reader: &mut ConfParser) {
    let process = &mut executor.process;
    let heap =
        reader.memory(conf.get("spark.executorEnv.SPARK_EXECUTOR_MEMORY"), MemorySyntax::Jvm);
    let cores = reader.count(conf.get("spark.executorEnv.SPARK_EXECUTOR_CORES"), 1, None);
    process.memory = heap.or_else(|| process.memory.clone());
    process.cores = cores.or_else(|| process.cores.clone());
}

/// Adds what the pod's own admission will show beside its sizes.
fn complete(
    pod: &mut Pod,
    metadata: &Metadata,
    conf: &Conf,
    template: Option<InlineTemplate>,
    peers: &Peers,
    notes: &mut Notes,
) {
    pod.context.is_non_jvm = Some(is_non_jvm(conf));
    pod.context.least_heap = startup::least_heap(conf, pod.role);
    metadata.declared_role(notes);
    metadata.declared_conf(notes);
    let is_operators = peers.operator_of(metadata).is_some();
    let has_parent = is_operators || pod.context.launcher == Launcher::Kubeflow;
    let marks = PodMarks { metadata, has_parent, is_template: false };
    pod.context.counted_by = peers.having_counted(&marks);
    // Whether a queue has the application too shows only there.
    pod.context.membership = peers.membership_of(metadata).filter(|_| !is_operators);
    pod.context.task_group = metadata.annotations.get(JOINED_BY).map(str::to_owned);

    if let Some(pod_level) = template.and_then(|template| template.pod.spec.resources.as_ref()) {
        pod.cpu.is_bound_by_pod = pod_level.states("cpu");
        pod.memory.is_bound_by_pod = pod_level.states("memory");
    }
    let Some(plan) = &mut pod.plan else { return };
    plan.has_template_file = template.is_none() && has_template_file(conf, pod.role);
    let container = template.and_then(InlineTemplate::spark_container);
    plan.has_sparks_own_tmpfs = scratch::adds_own_tmpfs(pod.role, conf, container);
    if plan.has_sparks_own_tmpfs {
        pod.scratch.unlimited.push(text::quoted(&format!("{}1", scratch::LOCAL_DIR_PREFIX)));
    }
}

/// The labels and annotations that Spark will give the pod.
pub(crate) fn metadata<'a>(
    role: Role,
    conf: &'a Conf,
    template: Option<InlineTemplate<'a>>,
) -> Metadata<'a> {
    let entries = |noun: &str, of_template: Option<&Entries<'a>>| {
        let mut entries = of_template.cloned().unwrap_or_default();
        let prefix = format!("spark.kubernetes.{}.{noun}.", role.name());
        let entry = |(key, value): (&'a str, Option<&'a str>)| {
            Some((Text(key.into()), Text(value?.into())))
        };
        entries.0.extend(conf.under(&prefix).filter_map(entry));
        entries
    };
    let of_template = template.map(|template| &template.pod.metadata);
    Metadata {
        labels: entries("label", of_template.map(|metadata| &metadata.labels)),
        annotations: entries("annotation", of_template.map(|metadata| &metadata.annotations)),
        ..Metadata::default()
    }
}

fn has_template_file(conf: &Conf, role: Role) -> bool {
    conf.has(&format!("spark.kubernetes.{}.podTemplateFile", role.name()))
}

pub(crate) fn note_template_file(conf: &Conf, role: Role, notes: &mut Notes) {
    if has_template_file(conf, role) {
        notes.hide(
            &format!("the {}'s sidecars", role.name()),
            &Cause::new(
                "a podTemplateFile, and are not counted",
                "Give an operator the template inline, or check their size yourself.",
            ),
        );
    }
}
