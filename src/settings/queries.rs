//! What the rules ask of the settings.

use super::fields::{Action, Settings};
use super::values::{Cpu, Memory, OtherResources};
use crate::kubernetes::{ByDimension, Dimension, Entries, Maxima};
use crate::model::{ConfPlace, annotations};
use crate::spark::Headroom;
use crate::units::{Mebibytes, Ratio};

impl Settings {
    /// Whether a fix may write a Spark setting.
    pub(crate) fn repairs(&self) -> bool {
        self.repair_conf && self.mutate
    }

    /// Whether an object may be patched at all, if only to keep its values. `conf` is where it has
    /// Spark's settings.
    pub(crate) fn may_patch(&self, conf: Option<&ConfPlace>) -> bool {
        self.mutate && (self.patch_applications || !matches!(conf, Some(ConfPlace::Spec { .. })))
    }

    /// Whether new values may be written to such an object.
    pub(crate) fn may_fill(&self, conf: Option<&ConfPlace>) -> bool {
        self.may_patch(conf) && (conf.is_none() || self.repair_conf)
    }

    /// `None` where the rule is left at its default.
    pub(crate) fn chosen_action(&self, id: &str) -> Option<Action> {
        *self.rules.get(id)?
    }

    pub(crate) fn ratio(&self, dimension: Dimension) -> Option<Ratio> {
        let ratios = &self.oversubscription;
        let both = ByDimension { cpu: &ratios.max_cpu_ratio, memory: &ratios.max_memory_ratio };
        Some(both.of(dimension).as_ref()?.0)
    }

    pub(crate) fn jvm_headroom(&self) -> Headroom {
        Headroom {
            factor: self.headroom.factor.0,
            minimum: self.headroom.minimum.0.ceil_mebibytes(),
        }
    }

    /// Where the language is unknown, the smaller factor applies, which is certain to be wanted.
    pub(crate) fn headroom_for(&self, is_non_jvm: Option<bool>) -> Headroom {
        let jvm = self.jvm_headroom();
        match (&self.headroom.non_jvm_factor, is_non_jvm) {
            (Some(factor), Some(true)) => Headroom { factor: factor.0, ..jvm },
            (Some(factor), None) => Headroom { factor: factor.0.min(jvm.factor), ..jvm },
            _ => jvm,
        }
    }

    pub(crate) fn executor_memory(&self) -> Mebibytes {
        self.standalone.executor_memory.0.ceil_mebibytes()
    }

    pub(crate) fn pod_ceilings(&self) -> Maxima {
        let pod = &self.ceilings.pod;
        maxima(&pod.cpu, &pod.memory, &pod.resources)
    }

    pub(crate) fn application_ceilings(&self) -> Maxima {
        let application = &self.ceilings.application;
        maxima(&application.cpu, &application.memory, &application.resources)
    }

    pub(crate) fn cluster_ceilings(&self) -> Maxima {
        let cluster = &self.ceilings.cluster;
        maxima(&cluster.cpu, &cluster.memory, &cluster.resources)
    }

    pub(crate) fn executor_ceiling(&self) -> Option<u64> {
        Some(self.ceilings.application.executors.as_ref()?.0)
    }

    pub(crate) fn has_application_ceiling(&self) -> bool {
        self.executor_ceiling().is_some() || !self.application_ceilings().is_empty()
    }

    pub(crate) fn reserve_annotations(&self) -> impl Iterator<Item = &str> {
        self.dynamic_allocation.reserve_annotations.iter().map(|key| &*key.0)
    }

    /// The keys among `reserveAnnotations` that an operator reads, since they are not this policy's.
    pub(crate) fn operators_annotations(&self) -> impl Iterator<Item = &str> {
        self.reserve_annotations().filter(|key| *key != annotations::RESERVE)
    }

    pub(crate) fn is_asked_to_reserve(&self, annotations: &Entries) -> bool {
        self.reserve_annotations().any(|key| is_true(annotations, key))
    }

    pub(crate) fn is_operator_asked_to_reserve(&self, annotations: &Entries) -> bool {
        self.operators_annotations().any(|key| is_true(annotations, key))
    }
}

fn is_true(annotations: &Entries, key: &str) -> bool {
    annotations.get(key).is_some_and(|value| value.trim_ascii().eq_ignore_ascii_case("true"))
}

fn maxima(cpu: &Option<Cpu>, memory: &Option<Memory>, others: &OtherResources) -> Maxima {
    let cpu = cpu.iter().map(|most| ("cpu".to_owned(), most.0));
    let memory = memory.iter().map(|most| ("memory".to_owned(), most.0));
    Maxima(cpu.chain(memory).chain(others.0.0.iter().cloned()).collect())
}
