//! The Spark settings that a repair may write, and where an object keeps them.

use super::field::Field;
use crate::sizing::kubernetes::document::{Address, Slot, Step};
use crate::sizing::spark::allocation::{CORE, INSTANCES, Keys, STREAMING};
use crate::sizing::spark::role::Role;

pub(crate) const PROPERTIES: &str = "spark.properties";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Knob {
    Maximum,
    StreamingMaximum,
    Overhead(Role),
    CpuLimit(Role),
    CpuRequest(Role),
    Heap(Role),
    Instances,
}

impl Knob {
    pub(crate) const ALL: [Self; 11] = [
        Self::Maximum,
        Self::StreamingMaximum,
        Self::Overhead(Role::Driver),
        Self::Overhead(Role::Executor),
        Self::CpuLimit(Role::Driver),
        Self::CpuLimit(Role::Executor),
        Self::CpuRequest(Role::Driver),
        Self::CpuRequest(Role::Executor),
        Self::Heap(Role::Driver),
        Self::Heap(Role::Executor),
        Self::Instances,
    ];

    pub(crate) fn maximum_of(keys: &Keys) -> Self {
        if *keys == STREAMING { Self::StreamingMaximum } else { Self::Maximum }
    }

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Maximum => CORE.maximum,
            Self::StreamingMaximum => STREAMING.maximum,
            Self::Overhead(Role::Driver) => "spark.driver.memoryOverhead",
            Self::Overhead(_) => "spark.executor.memoryOverhead",
            Self::CpuLimit(Role::Driver) => "spark.kubernetes.driver.limit.cores",
            Self::CpuLimit(_) => "spark.kubernetes.executor.limit.cores",
            Self::CpuRequest(Role::Driver) => "spark.kubernetes.driver.request.cores",
            Self::CpuRequest(_) => "spark.kubernetes.executor.request.cores",
            Self::Heap(Role::Driver) => "spark.driver.memory",
            Self::Heap(_) => "spark.executor.memory",
            Self::Instances => INSTANCES,
        }
    }

    /// The section and the name of the field that Kubeflow's spec has for it.
    pub(crate) fn typed_field(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Maximum => Some(("dynamicAllocation", "maxExecutors")),
            Self::StreamingMaximum => None,
            Self::Overhead(role) => Some((role.name(), "memoryOverhead")),
            Self::CpuLimit(role) => Some((role.name(), "coreLimit")),
            Self::CpuRequest(role) => Some((role.name(), "coreRequest")),
            Self::Heap(role) => Some((role.name(), "memory")),
            Self::Instances => Some(("executor", "instances")),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum ConfPlace {
    /// A driver's ConfigMap, or the file that it will be made from.
    Properties {
        /// The driver's own pod exists, and a scheduler may have counted the job.
        is_submitted: bool,
        /// False where the file is too near a ConfigMap's limit to take more lines.
        has_space: bool,
        /// Its executors join a group that was not read.
        has_unseen_group: bool,
    },
    /// An operator's spec, which has `sparkConf`.
    Spec {
        root: &'static [&'static str],
        /// The settings to write in their typed fields.
        typed: Vec<Knob>,
        /// From the root to the map with the task groups that win, and their key in it.
        task_groups: Option<(&'static [&'static str], &'static str)>,
    },
}

impl ConfPlace {
    /// The field that decides this setting, if it can still be written.
    pub(crate) fn field(&self, knob: Knob) -> Option<Field> {
        let is_drivers =
            matches!(knob, Knob::Overhead(Role::Driver) | Knob::CpuLimit(Role::Driver));
        match self {
            Self::Properties { is_submitted, has_space, .. }
                if (is_drivers && *is_submitted) || !has_space =>
            {
                None
            }
            Self::Spec { typed, .. } if typed.contains(&knob) => Some(Field::Typed(knob)),
            _ => Some(Field::Setting(knob)),
        }
    }

    /// `rule` is named in a comment, where the place can hold one.
    pub(crate) fn address(&self, field: &Field, rule: &'static str) -> Option<Address> {
        let at = |root: &[&'static str], key, slot| {
            Some(Address { path: root.iter().copied().chain([key]).map(Step::Key).collect(), slot })
        };
        match (self, field) {
            (Self::Properties { .. }, Field::Setting(knob)) => {
                at(&[], "data", Slot::Property { file: PROPERTIES, key: knob.key(), rule })
            }
            (Self::Spec { root, .. }, Field::Setting(knob)) => {
                at(root, "sparkConf", Slot::Text(knob.key().into()))
            }
            (Self::Spec { root, .. }, Field::Typed(knob)) => {
                let (section, name) = knob.typed_field()?;
                let is_count = matches!(knob, Knob::Maximum | Knob::Instances);
                at(
                    root,
                    section,
                    if is_count { Slot::Number(name) } else { Slot::Text(name.into()) },
                )
            }
            (Self::Spec { root, task_groups, .. }, Field::TaskGroup(place)) => {
                let (path, key) = (*task_groups)?;
                let path = root.iter().chain(path).copied().map(Step::Key).collect();
                Some(Address { path, slot: Slot::Embedded(key, place.clone()) })
            }
            _ => None,
        }
    }
}
