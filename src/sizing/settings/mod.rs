//! The settings, parsed strictly into valid types. docs/settings.md describes each.

mod action;
mod capacity;
mod choice;
mod cursor;
mod glob;
mod profile;
mod section;

pub use action::Action;
pub(crate) use choice::{Choice, Labels, Namespace, Origin};
pub(crate) use profile::AllSettings;

use capacity::CapacitySettings;
use section::Section;

use crate::sizing::kubernetes::json::Entries;
use crate::sizing::kubernetes::resources::{Dimension, Maxima};
use crate::sizing::spark::headroom::Headroom;
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::units::{Mebibytes, Quantity, Ratio};

pub const RESERVE_ANNOTATION: &str = "spark-sizing/reserve-max-executors";

const KEYS: &[&str] = &[
    "mutate",
    "lookups",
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
    fn read(root: &Section, rules: &[RuleOption]) -> Result<Self, String> {
        let ratios = root.section("oversubscription", &["maxCpuRatio", "maxMemoryRatio"])?;
        let dynamic = root.section("dynamicAllocation", &["reserve", "reserveAnnotations"])?;
        let headroom = root.section("headroom", &["factor", "nonJvmFactor", "minimum"])?;
        let standalone = root.section("standalone", &["executorMemory", "defaultWorker"])?;
        let worker = standalone.section("defaultWorker", &["cores", "memory"])?;
        let ceilings = root.section("ceilings", &["pod", "application", "cluster"])?;
        let pod = ceilings.section("pod", &["cpu", "memory", "resources"])?;
        let application =
            ceilings.section("application", &["cpu", "memory", "executors", "resources"])?;
        let cluster = ceilings.section("cluster", &["cpu", "memory", "resources"])?;

        let reserves = [
            ("annotated", Reserve::Annotated),
            ("max", Reserve::Max),
            ("initial", Reserve::Initial),
        ];
        let size = |section: &Section, key| -> Result<_, String> {
            Ok(section.memory(key)?.map_or(Mebibytes(1024), Quantity::ceil_mebibytes))
        };
        let ceiling = |section: &Section| -> Result<_, String> {
            Ok(Bounds { cpu: section.cpu("cpu")?, memory: section.memory("memory")? })
        };
        let others = |section: &Section| {
            let resources = section.any_section("resources")?;
            match ["cpu", "memory"].into_iter().find(|key| resources.has(key)) {
                Some(key) => Err(resources.fault(key, "belongs beside resources, not in it")),
                None => resources.maxima(),
            }
        };
        let lookups = root.switch("lookups")?.unwrap_or(false);
        let default_worker_memory = size(&worker, "memory")?;
        if default_worker_memory.0 > LARGEST_INT {
            return Err(
                worker.fault("memory", "must be under 2Pi, the most that a worker can offer")
            );
        }
        Ok(Self {
            mutate: root.switch("mutate")?.unwrap_or(true),
            lookups,
            enforce: root.switch("enforce")?.unwrap_or(true),
            repair_conf: root.switch("repairConf")?.unwrap_or(false),
            actions: actions(root, rules)?,
            ratios: Bounds {
                cpu: ratios.ratio("maxCpuRatio")?,
                memory: ratios.ratio("maxMemoryRatio")?,
            },
            reserve: dynamic.choice("reserve", &reserves)?.unwrap_or(Reserve::Annotated),
            reserve_annotations: dynamic
                .annotation_keys("reserveAnnotations")?
                .unwrap_or_else(|| vec![RESERVE_ANNOTATION.to_owned()]),
            headroom: Headroom {
                factor: headroom.factor("factor")?.unwrap_or(Headroom::SPARK.factor),
                minimum: headroom
                    .memory_or_zero("minimum")?
                    .map_or(Headroom::SPARK.minimum, Quantity::ceil_mebibytes),
            },
            non_jvm_factor: headroom.factor("nonJvmFactor")?,
            executor_memory: size(&standalone, "executorMemory")?,
            default_worker_cores: worker.count("cores", 1)?.unwrap_or(1),
            default_worker_memory,
            pod_ceiling: ceiling(&pod)?,
            application_ceiling: ceiling(&application)?,
            executor_ceiling: application.count("executors", 0)?,
            other_ceilings: [others(&pod)?, others(&application)?],
            cluster_ceilings: joined(ceiling(&cluster)?, &others(&cluster)?),
            capacity: CapacitySettings::read(root, lookups)?,
        })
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

fn actions(root: &Section, rules: &[RuleOption]) -> Result<Vec<(&'static str, Action)>, String> {
    let ids: Vec<&str> = rules.iter().map(|rule| rule.id).collect();
    let section = root.section("rules", &ids)?;
    let mut actions = Vec::new();
    for rule in rules.iter().filter(|rule| section.has(rule.id)) {
        let allowed =
            Action::ALL.into_iter().filter(|action| *action != Action::Fix || rule.has_fix);
        let choices: Vec<_> = allowed.map(|action| (action.name(), action)).collect();
        actions.extend(section.choice(rule.id, &choices)?.map(|action| (rule.id, action)));
    }
    Ok(actions)
}
