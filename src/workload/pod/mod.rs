//! Reads a Pod or a pod template.

mod conf_dir;
mod daemon;
mod driver;
mod launch;
mod mounts;
mod proof;
pub mod recognise;
mod submit;

use daemon::Daemon;
use recognise::Recognised;

use super::books;
use super::env::Env;
use super::filled::{Fillable, Filled};
use super::lookup::Cluster;
use super::unknowns::Unknowns;
use super::view::{Container, EnvVar, Metadata, Workload};
use crate::finding::Field;
use crate::spark::application::Application;
use crate::spark::conf::Conf;
use crate::spark::pod::{Circumstances, IgnoredConf, Process, SparkPod};
use crate::spark::reader::{Reader, Version};
use crate::spark::resources::Dimension;
use crate::spark::role::{Launcher, Role};
use crate::spark::setting::Notes;
use crate::spark::subject::Subject;

const KUBEFLOW_LABEL: &str = "sparkoperator.k8s.io/app-name";

/// A recognised Pod or pod template.
pub struct Template<'a> {
    pub pod: Workload<'a>,
    pub recognised: Recognised,
    pub is_template: bool,
    /// Kueue has already counted the requests, from the object that holds this template.
    pub is_counted_by_kueue: bool,
    pub version: Version,
    /// Settings that an operator will pass to a daemon as options.
    pub given: Conf,
}

/// Spark's side of the books.
#[derive(Default)]
struct Sizes {
    process: Process,
    application: Option<Application>,
    ignored_conf: Vec<IgnoredConf>,
    follows_memory: bool,
    notes: Notes,
}

impl<'a> Template<'a> {
    pub fn new(pod: Workload<'a>, recognised: Recognised, is_template: bool) -> Self {
        let version = pod.metadata.spark_version();
        Self {
            pod,
            recognised,
            is_template,
            is_counted_by_kueue: false,
            version,
            given: Conf::default(),
        }
    }

    pub fn container(&self) -> Option<&Container<'a>> {
        self.pod.spec.containers.get(self.recognised.container)
    }

    pub fn read(&self, filled: &Filled, cluster: &Cluster) -> Subject {
        let Some(container) = self.container() else { return Subject::default() };
        let role = self.recognised.role;
        let is_built_by_spark =
            role == Role::Executor || recognise::is_built_by_spark(container, role);

        // Look things up only where a size is hidden without.
        let mut sizes = self.sizes(container, is_built_by_spark, &Cluster::off(), cluster);
        if !sizes.notes.hidden.is_empty() && !cluster.is_off() {
            sizes = self.sizes(container, is_built_by_spark, cluster, cluster);
        }
        let Sizes { process, application, ignored_conf, follows_memory, mut notes } = sizes;

        let metadata = &self.pod.metadata;
        let is_owned_by =
            |kind: &str| metadata.owner_references.iter().any(|owner| owner.kind == kind);
        let is_kubeflows = metadata.labels.get(KUBEFLOW_LABEL).is_some();
        let pod = SparkPod {
            role,
            container: container.name.to_string(),
            cpu: books::books(&self.pod, container, Dimension::Cpu, filled, &mut notes),
            memory: books::books(&self.pod, container, Dimension::Memory, filled, &mut notes),
            process,
            scratch: books::scratch(&self.pod.spec, container),
            rest: books::rest_of_pod(&self.pod.spec, self.recognised.container, &mut notes),
            ignored_conf,
            circumstances: Circumstances {
                launcher: if is_kubeflows { Launcher::Kubeflow } else { Launcher::SparkSubmit },
                is_built_by_spark,
                counted_by: self.counted_by(),
                is_replica: !self.is_template
                    && ["StatefulSet", "ReplicaSet", "DaemonSet"].into_iter().any(is_owned_by),
                is_template: self.is_template,
                is_pool_filled: filled.has(&Field::Variable(Dimension::Memory)),
                follows_memory,
            },
        };
        Subject { pod: Some(pod), application, notes, ..Subject::default() }
    }

    fn counted_by(&self) -> Option<&'static str> {
        let metadata = &self.pod.metadata;
        let has = |annotation| metadata.annotations.get(annotation).is_some();
        // Kubeflow's webhook adds the owner only after this policy has run.
        let has_parent =
            !metadata.owner_references.is_empty() || metadata.labels.get(KUBEFLOW_LABEL).is_some();
        let is_queued_child = (metadata.is_in_kueue() && has_parent)
            || has("kueue.x-k8s.io/pod-suspending-parent")
            || has("kueue.x-k8s.io/workload");
        if has("yunikorn.apache.org/task-group-name") {
            Some("YuniKorn")
        } else {
            (self.is_counted_by_kueue || (is_queued_child && !self.is_template)).then_some("Kueue")
        }
    }

    /// Sizes are read from `for_sizes`; `cluster` is only searched for settings that Spark ignores.
    fn sizes(
        &self,
        container: &Container,
        is_built_by_spark: bool,
        for_sizes: &Cluster,
        cluster: &Cluster,
    ) -> Sizes {
        let unknowns = Unknowns::default();
        let env = Env::new(&self.pod, container, for_sizes, &unknowns);
        let mut sizes = Sizes::default();
        let declared = self.pod.metadata.declared_conf(&mut sizes.notes);
        let reader = &mut Reader { version: self.version, notes: &mut sizes.notes };
        sizes.process = match self.recognised.role {
            Role::Executor => driver::executor(&env, &declared.unwrap_or_default(), reader),
            Role::Driver if is_built_by_spark => {
                driver::built_driver(&env, declared.unwrap_or_default(), reader)
            }
            Role::Driver => {
                let (process, application) = driver::client_driver(
                    &env,
                    launch::of(Role::Driver, &env).as_ref(),
                    declared,
                    reader,
                );
                sizes.application = application;
                process
            }
            role => {
                let daemon = Daemon::start(role, &env, reader.notes);
                let process = daemon.read(self.given.clone(), declared.unwrap_or_default(), reader);
                sizes.ignored_conf = daemon.conf_dir.ignored(cluster);
                process
            }
        };
        sizes.follows_memory = env.follows_memory();
        sizes
    }
}

impl Fillable for Template<'_> {
    fn metadata(&self) -> &Metadata<'_> {
        &self.pod.metadata
    }

    fn value(&self, field: &Field) -> Option<&str> {
        let container = self.container()?;
        match field {
            Field::Variable(dimension) => container.literal_env(Field::variable_name(*dimension)),
            Field::Request(dimension) => container.resources.requests.get(dimension.key()),
            Field::Limit(dimension) => container.resources.limits.get(dimension.key()),
            Field::MinResource(_) | Field::MinMember => None,
        }
    }

    fn set(&mut self, field: &Field, value: Option<&str>) {
        let Some(container) = self.pod.spec.containers.get_mut(self.recognised.container) else {
            return;
        };
        match field {
            Field::Variable(dimension) => {
                let name = Field::variable_name(*dimension);
                if let Some(position) =
                    container.literal_env(name).and(container.env_position(name))
                {
                    container.env.remove(position);
                }
                container.env.extend(value.map(|value| EnvVar {
                    name: name.into(),
                    value: value.into(),
                    value_from: None,
                }));
            }
            Field::Request(dimension) => {
                container.resources.requests.set(dimension.key(), value.map(Into::into))
            }
            Field::Limit(dimension) => {
                container.resources.limits.set(dimension.key(), value.map(Into::into))
            }
            Field::MinResource(_) | Field::MinMember => {}
        }
    }
}
