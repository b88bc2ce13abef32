//! The released reader of a Pod or a pod template.

use super::filled::{Fillable, Filled};
use super::finding::Field;
use super::pod::Books;
use super::subject::Subject;
use crate::sizing::kinds::pod;
use crate::sizing::kinds::pod_spec::recognise::Recognised;
use crate::sizing::kinds::pod_spec::{Holder, SparkPodSpec, amounts};
use crate::sizing::kubernetes::lookup::Cluster;
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::kubernetes::view::{Container, EnvVar, Metadata, Workload};
use crate::sizing::model::case::Standing;
use crate::sizing::reading::Notes;
use crate::sizing::schedulers::kueue;
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::Version;

pub struct Template<'a> {
    pub pod: Workload<'a>,
    pub recognised: Recognised,
    pub is_template: bool,
    pub is_counted_by_kueue: bool,
    pub version: Version,
    pub given: Conf,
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
        let holder = Holder {
            is_template: self.is_template,
            is_replica: !self.is_template && pod::holder(&self.pod).is_replica,
            counted_by: self.is_counted_by_kueue.then_some(&kueue::SCHEDULER),
            ..Holder::default()
        };
        let Self { pod, recognised, version, given, .. } = self;
        let spec = SparkPodSpec { pod, recognised: *recognised, holder, version: *version, given };
        let mut case = spec.read(&filled.thawed(), cluster);
        if holder.is_replica {
            case.standing = Standing::Replica;
        }
        Subject::frozen(&case)
    }
}

pub fn books(
    pod: &Workload,
    container: &Container,
    dimension: Dimension,
    filled: &Filled,
    notes: &mut Notes,
) -> Books {
    Books::frozen(&amounts::read(pod, container, dimension, &filled.thawed(), notes))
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
            _ => None,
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
            _ => {}
        }
    }
}
