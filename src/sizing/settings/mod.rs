//! The settings, parsed strictly into valid types. docs/settings.md describes each.

mod action;
mod capacity;
mod choice;
mod cursor;
mod glob;
mod profile;
mod section;
mod sections;

pub use action::Action;
pub(crate) use choice::{Choice, Labels, Namespace, Origin};
pub(crate) use profile::AllSettings;

use capacity::CapacitySettings;
use section::Section;

use crate::sizing::kubernetes::json::Entries;
use crate::sizing::kubernetes::resources::{Dimension, Maxima};
use crate::sizing::spark::headroom::Headroom;
use crate::sizing::units::{Mebibytes, Quantity, Ratio};

pub const RESERVE_ANNOTATION: &str = "spark-sizing/reserve-max-executors";

const KEYS: &[&str] = &[
    "mutate",
    "lookups",
    "monitor",
    "enforce",
    "repairConf",
    "rules",
    "oversubscription",
    "dynamicAllocation",
    "headroom",
    "standalone",
    "ceilings",
    "capacity",
    profile::PROFILES,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reserve {
    Annotated,
    Max,
    Initial,
}

/// One optional value for each dimension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<T> {
    pub cpu: Option<T>,
    pub memory: Option<T>,
}

impl<T: Copy> Bounds<T> {
    const UNSET: Self = Self { cpu: None, memory: None };

    pub fn of(&self, dimension: Dimension) -> Option<T> {
        match dimension {
            Dimension::Cpu => self.cpu,
            Dimension::Memory => self.memory,
        }
    }

    pub fn is_unset(&self) -> bool {
        self.cpu.is_none() && self.memory.is_none()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub mutate: bool,
    pub lookups: bool,
    /// Kubewarden drops the policy's patches and denials, which the module cannot see for itself.
    pub(crate) monitor: bool,
    pub(crate) enforce: bool,
    pub(crate) repair_conf: bool,
    actions: Vec<(&'static str, Action)>,
    pub ratios: Bounds<Ratio>,
    pub reserve: Reserve,
    pub reserve_annotations: Vec<String>,
    pub headroom: Headroom,
    /// Takes the place of `headroom.factor` for Python and R applications.
    pub(crate) non_jvm_factor: Option<f64>,
    pub executor_memory: Mebibytes,
    pub default_worker_cores: u64,
    pub default_worker_memory: Mebibytes,
    pub pod_ceiling: Bounds<Quantity>,
    pub application_ceiling: Bounds<Quantity>,
    pub executor_ceiling: Option<u64>,
    /// The ceilings on other resources: for a pod, then for an application.
    other_ceilings: [Maxima; 2],
    pub(crate) cluster_ceilings: Maxima,
    pub(crate) capacity: CapacitySettings,
}

/// A rule, as far as the settings need to know it.
pub(crate) struct RuleOption {
    pub id: &'static str,
    pub has_fix: bool,
}

impl Settings {
    /// Whether a fix may write a Spark setting.
    pub(crate) fn repairs(&self) -> bool {
        self.repair_conf && self.mutate
    }

    /// Where the language is unknown, the smaller factor applies, which is certain to be wanted.
    pub(crate) fn headroom_for(&self, is_non_jvm: Option<bool>) -> Headroom {
        let factor = match (self.non_jvm_factor, is_non_jvm) {
            (Some(factor), Some(true)) => factor,
            (Some(factor), None) => factor.min(self.headroom.factor),
            _ => self.headroom.factor,
        };
        Headroom { factor, ..self.headroom }
    }

    /// The error names the key's path and what is allowed there.
    ///
    /// Every request that is Spark's pays for this, so a section that is left out is never opened.
    fn read(root: &Section, rules: &[RuleOption]) -> Result<Self, String> {
        let mut settings = Self {
            mutate: root.switch("mutate")?.unwrap_or(true),
            lookups: root.switch("lookups")?.unwrap_or(true),
            monitor: root.switch("monitor")?.unwrap_or(false),
            enforce: root.switch("enforce")?.unwrap_or(true),
            repair_conf: root.switch("repairConf")?.unwrap_or(false),
            actions: Vec::new(),
            ratios: Bounds::UNSET,
            reserve: Reserve::Annotated,
            reserve_annotations: vec![RESERVE_ANNOTATION.to_owned()],
            headroom: Headroom::SPARK,
            non_jvm_factor: None,
            executor_memory: Mebibytes(1024),
            default_worker_cores: 1,
            default_worker_memory: Mebibytes(1024),
            pod_ceiling: Bounds::UNSET,
            application_ceiling: Bounds::UNSET,
            executor_ceiling: None,
            other_ceilings: Default::default(),
            cluster_ceilings: Maxima::default(),
            capacity: CapacitySettings::default(),
        };
        for (key, read) in sections::READERS {
            if root.has(key) {
                read(&mut settings, root.any_section(key)?)?;
            }
        }
        if root.has("rules") {
            settings.actions = sections::actions(root.any_section("rules")?, rules)?;
        }
        Ok(settings)
    }

    pub(crate) fn pod_ceilings(&self) -> Maxima {
        joined(self.pod_ceiling, &self.other_ceilings[0])
    }

    pub(crate) fn application_ceilings(&self) -> Maxima {
        joined(self.application_ceiling, &self.other_ceilings[1])
    }

    pub(crate) fn is_asked_to_reserve(&self, annotations: &Entries) -> bool {
        self.reserve_annotations.iter().any(|key| is_true(annotations, key))
    }

    /// The keys among `reserveAnnotations` that an operator reads, since they are not this policy's.
    pub(crate) fn operators_annotations(&self) -> impl Iterator<Item = &str> {
        self.reserve_annotations.iter().map(String::as_str).filter(|key| *key != RESERVE_ANNOTATION)
    }

    pub(crate) fn is_operator_asked_to_reserve(&self, annotations: &Entries) -> bool {
        self.operators_annotations().any(|key| is_true(annotations, key))
    }

    /// `None` where the site leaves the rule at its default.
    pub(crate) fn chosen_action(&self, id: &str) -> Option<Action> {
        self.actions.iter().find(|(chosen, _)| *chosen == id).map(|(_, action)| *action)
    }
}

fn is_true(annotations: &Entries, key: &str) -> bool {
    annotations.get(key).is_some_and(|value| value.trim_ascii().eq_ignore_ascii_case("true"))
}

fn joined(bounds: Bounds<Quantity>, others: &Maxima) -> Maxima {
    let bound = |dimension: Dimension| Some((dimension.key(), bounds.of(dimension)?));
    let bounds = Dimension::BOTH.into_iter().filter_map(bound);
    Maxima(bounds.map(|(name, most)| (name.to_owned(), most)).chain(others.0.clone()).collect())
}
