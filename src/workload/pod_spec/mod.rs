//! Reads a Pod or a pod template into an observed pod.

pub(crate) mod amounts;
mod commands;
pub(crate) mod recognise;
mod weak_signs;

use super::context::{Read, ReadContext};
use super::peers::Peers;
use super::planned::JobSpec;
use crate::kubernetes::{Container, Dimension, Env, Lookups, PodObject, Step, Unknowns, requests};
use crate::model::task_groups::JOINED_BY;
use crate::model::{
    Count, Field, Filled, Lifecycle, PatchTarget, Pod, PodContext, PodMarks, PodSet, Remarks,
    Scheduler, Workload, annotations,
};
use crate::reading::Notes;
use crate::spark::{
    Conf, ConfParser, Daemon, IgnoredConf, Launcher, Process, Role, Version, driver,
    multiple_launches, scratch, startup,
};
use crate::units::Mebibytes;
use crate::workload::siblings::APPLICATION_LABEL;
use recognise::Recognised;

/// The owners whose pods a queue counts each by itself.
const ONE_BY_ONE: [&str; 3] = ["Pod", "ReplicaSet", "DaemonSet"];

/// What the object around a pod spec says of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holder {
    pub is_template: bool,
    pub is_replica: bool,
    pub queued_in: Option<&'static Scheduler>,
    /// A queue takes all of its replicas at once, and lets nobody change their requests.
    pub is_queued_whole: bool,
    /// The queue counted it when it was stored.
    pub is_frozen: bool,
    pub counted_by: Option<&'static Scheduler>,
}

/// A recognised Pod or pod template.
pub(crate) struct SparkPodSpec<'a> {
    pub pod: &'a PodObject<'a>,
    pub recognised: Recognised,
    pub holder: Holder,
    pub version: Version,
    /// Settings that an operator will pass to a daemon as options.
    pub given: &'a Conf,
    pub peers: &'a Peers,
}

/// Spark's side of the books.
#[derive(Default)]
struct Sizes {
    process: Process,
    /// The pods that a client-mode driver will make, and the notes on everything read.
    planned: Workload,
    ignored_conf: Vec<IgnoredConf>,
    follows_memory: bool,
    least_heap: Option<Mebibytes>,
    is_worth_a_lookup: bool,
    is_non_jvm: bool,
}

pub(crate) fn read(
    pod: &PodObject,
    holder: Holder,
    target: PatchTarget,
    context: &ReadContext,
) -> Read {
    let peers = context.peers();
    if peers.is_placeholder(pod) {
        return Ok(None);
    }
    let lifecycle = if holder.is_replica { Lifecycle::Replica } else { Lifecycle::New };
    let mut notes = Notes::default();
    let mut recognised = recognise::recognise(pod, &mut notes);
    // A slip in our own annotations stops no process, and must hide none from the rules.
    if holder.is_replica && !notes.faults.is_empty() {
        notes.faults.iter_mut().for_each(|fault| fault.is_certain = false);
        recognised = recognise::without_annotations(pod, &mut notes);
    }
    let Some(recognised) = recognised else {
        if notes != Notes::default() {
            return Ok(Some(Workload { lifecycle, ..Workload::of_notes(notes) }));
        }
        let likely = |worker| {
            let remarks = Remarks { likely_worker: Some(worker), ..Remarks::default() };
            Workload { lifecycle, remarks, ..Workload::default() }
        };
        return Ok(weak_signs::likely_worker(pod).map(likely));
    };
    let (version, given) = (pod.metadata.spark_version(), &Conf::default());
    let spec = SparkPodSpec { pod, recognised, holder, version, given, peers };
    let mut workload = spec.read(&Filled::recorded(&pod.metadata), context.cluster()?);
    workload.notes.faults.append(&mut notes.faults);
    let target = PatchTarget { container: Some(Step::Index(recognised.container)), ..target };
    Ok(Some(Workload { lifecycle, target: Some(target), ..workload }))
}

impl SparkPodSpec<'_> {
    pub(crate) fn read(&self, filled: &Filled, cluster: &Lookups) -> Workload {
        let Some(container) = self.pod.spec.containers.get(self.recognised.container) else {
            return Workload::default();
        };
        let Sizes {
            process,
            planned: mut workload,
            ignored_conf,
            follows_memory,
            least_heap,
            is_non_jvm,
            ..
        } = self.visible_sizes(container, cluster);
        let is_built_by_spark = self.is_built_by_spark(container);
        let notes = &mut workload.notes;
        let is_filled = |dimension| {
            let value = || container.literal_env(Field::variable_name(dimension));
            !filled.0.is_empty() && filled.holds(&Field::Variable(dimension), value())
        };
        let operator = self.peers.operator_of(&self.pod.metadata).map(|(operator, _)| operator);
        let (metadata, is_template) = (&self.pod.metadata, self.holder.is_template);
        let mut owners = metadata.owner_references.iter();
        // Kubeflow's webhook adds the owner only after this policy has run.
        let has_parent = operator.is_some() || owners.any(|it| !ONE_BY_ONE.contains(&&*it.kind));
        let counted_by = self.peers.having_counted(&PodMarks { metadata, has_parent, is_template });
        // An earlier object has answered for an executor.
        let is_first = self.recognised.role != Role::Executor && !is_template;
        let pod = Pod {
            role: self.recognised.role,
            container: container.name.to_string(),
            cpu: amounts::read(self.pod, container, Dimension::Cpu, filled, notes),
            memory: amounts::read(self.pod, container, Dimension::Memory, filled, notes),
            process,
            scratch: scratch::mounted(&self.pod.spec, container),
            rest: requests::rest_of_pod(&self.pod.spec, self.recognised.container, notes),
            ignored_conf,
            context: PodContext {
                launcher: operator.map_or(Launcher::SparkSubmit, |it| it.launcher),
                is_built_by_spark,
                counted_by: counted_by.or(self.holder.counted_by),
                is_queued_whole: self.holder.is_queued_whole,
                is_frozen: self.holder.is_frozen
                    || (self.holder.is_replica && counted_by.is_some_and(Scheduler::holds_room)),
                charged_memory: None,
                membership: (is_first && counted_by.is_none())
                    .then(|| self.peers.membership_of(metadata))
                    .flatten(),
                task_group: is_first
                    .then(|| metadata.annotations.get(JOINED_BY))
                    .flatten()
                    .map(str::to_owned),
                queued_in: self.holder.queued_in,
                is_template,
                shows_defaults: metadata.annotations.get(requests::LIMIT_RANGER).is_some(),
                is_non_jvm: (!is_built_by_spark).then_some(is_non_jvm),
                least_heap,
                are_cores_filled: is_filled(Dimension::Cpu),
                is_pool_filled: is_filled(Dimension::Memory),
                follows_memory,
            },
            plan: None,
        };
        workload.sets.insert(0, PodSet { pod, count: Count::One });
        workload
    }

    fn is_built_by_spark(&self, container: &Container) -> bool {
        let role = self.recognised.role;
        role == Role::Executor || recognise::is_built_by_spark(container, role)
    }

    /// A pod that Spark submitted does not show its conf, which is judged itself.
    fn least_heap_if_built(&self, shown: &Conf) -> Option<Mebibytes> {
        let is_submitted = self.pod.metadata.labels.get(APPLICATION_LABEL).is_some();
        startup::least_heap(shown, self.recognised.role).filter(|_| !is_submitted)
    }

    fn visible_sizes(&self, container: &Container, cluster: &Lookups) -> Sizes {
        let metadata = &self.pod.metadata;
        let with_declared = |for_sizes| {
            let mut notes = Notes::default();
            let declared = metadata.declared_conf(&mut notes);
            self.sizes(container, declared, notes, for_sizes, cluster)
        };
        // Look things up only where a size is hidden without.
        let off = Lookups::off();
        let mut sizes = with_declared(&off);
        if (sizes.is_worth_a_lookup || !sizes.planned.notes.hidden.is_empty()) && !cluster.is_off()
        {
            sizes = with_declared(cluster);
        }
        // A replica is refused only for what stops it, and Spark never sees the annotation.
        let faults = &mut sizes.planned.notes.faults;
        if self.holder.is_replica
            && !faults.is_empty()
            && metadata.annotations.get(annotations::CONF).is_some()
        {
            let real = self.sizes(container, None, Notes::default(), cluster, cluster).planned;
            faults
                .iter_mut()
                .for_each(|fault| fault.is_certain &= real.notes.faults.contains(fault));
        }
        sizes
    }

    /// Sizes are read from `for_sizes`; `cluster` is only searched for settings that Spark ignores.
    fn sizes(
        &self,
        container: &Container,
        declared: Option<Conf>,
        mut notes: Notes,
        for_sizes: &Lookups,
        cluster: &Lookups,
    ) -> Sizes {
        let unknowns = Unknowns::default();
        let env = Env::new(self.pod, container, for_sizes, &unknowns);
        let mut sizes = Sizes::default();
        let reader = &mut ConfParser { version: self.version, notes: &mut notes };
        sizes.process = match self.recognised.role {
            Role::Executor => {
                let declared = declared.unwrap_or_default();
                sizes.least_heap = self.least_heap_if_built(&declared);
                driver::executor(&env, &declared, reader)
            }
            Role::Driver if self.is_built_by_spark(container) => {
                let (process, conf) =
                    driver::built_driver(&env, declared.unwrap_or_default(), reader);
                sizes.least_heap = self.least_heap_if_built(&conf);
                process
            }
            Role::Driver => {
                let is_marked = recognise::is_marked(&self.pod.metadata);
                let (process, job) =
                    multiple_launches::read(Role::Driver, &env, reader, |launch, reader| {
                        driver::client_driver(&env, launch, declared.clone(), is_marked, reader)
                    });
                if job.is_whole {
                    sizes.planned = JobSpec::new(&job.conf, self.peers).plan(reader);
                } else {
                    sizes.planned.remarks.refusals =
                        startup::likely_refusals(&job.conf, self.version);
                }
                sizes.planned.guess = job.guess;
                sizes.is_worth_a_lookup = job.is_worth_a_lookup;
                sizes.least_heap = job.least_heap;
                sizes.is_non_jvm = job.is_non_jvm;
                for executors in &mut sizes.planned.sets {
                    executors.pod.context.is_non_jvm = Some(job.is_non_jvm);
                }
                process
            }
            role => {
                let (process, conf_dir) =
                    multiple_launches::read(role, &env, reader, |launch, reader| {
                        let daemon = Daemon::start(role, &env, launch, reader.notes);
                        let declared = declared.clone().unwrap_or_default();
                        (daemon.read(self.given.clone(), declared, reader), daemon.conf_dir)
                    });
                sizes.ignored_conf = conf_dir.ignored(cluster);
                process
            }
        };
        sizes.follows_memory = env.follows_memory();
        sizes.planned.notes = notes;
        sizes
    }
}
