//! Puts what each section of the settings states over the defaults.

use super::capacity::CapacitySettings;
use super::section::Section;
use super::{Action, Bounds, Reserve, RuleOption, Settings, joined};
use crate::sizing::kubernetes::resources::Maxima;
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::units::Quantity;

type Read = Result<(), String>;
type Reader = fn(&mut Settings, Section) -> Read;

pub(super) const READERS: [(&str, Reader); 6] = [
    ("oversubscription", oversubscription),
    ("dynamicAllocation", dynamic_allocation),
    ("headroom", headroom),
    ("standalone", standalone),
    ("ceilings", ceilings),
    ("capacity", capacity),
];

fn set<T>(setting: &mut T, stated: Option<T>) {
    if let Some(value) = stated {
        *setting = value;
    }
}

fn oversubscription(settings: &mut Settings, section: Section) -> Read {
    let section = section.allowing(&["maxCpuRatio", "maxMemoryRatio"])?;
    settings.ratios =
        Bounds { cpu: section.ratio("maxCpuRatio")?, memory: section.ratio("maxMemoryRatio")? };
    Ok(())
}

fn dynamic_allocation(settings: &mut Settings, section: Section) -> Read {
    let section = section.allowing(&["reserve", "reserveAnnotations"])?;
    let reserves =
        [("annotated", Reserve::Annotated), ("max", Reserve::Max), ("initial", Reserve::Initial)];
    set(&mut settings.reserve, section.choice("reserve", &reserves)?);
    set(&mut settings.reserve_annotations, section.annotation_keys("reserveAnnotations")?);
    Ok(())
}

fn headroom(settings: &mut Settings, section: Section) -> Read {
    let section = section.allowing(&["factor", "nonJvmFactor", "minimum"])?;
    set(&mut settings.headroom.factor, section.factor("factor")?);
    set(
        &mut settings.headroom.minimum,
        section.memory_or_zero("minimum")?.map(Quantity::ceil_mebibytes),
    );
    settings.non_jvm_factor = section.factor("nonJvmFactor")?;
    Ok(())
}

fn standalone(settings: &mut Settings, section: Section) -> Read {
    let section = section.allowing(&["executorMemory", "defaultWorker"])?;
    let worker = section.section("defaultWorker", &["cores", "memory"])?;
    set(
        &mut settings.executor_memory,
        section.memory("executorMemory")?.map(Quantity::ceil_mebibytes),
    );
    set(&mut settings.default_worker_cores, worker.count("cores", 1)?);
    set(
        &mut settings.default_worker_memory,
        worker.memory("memory")?.map(Quantity::ceil_mebibytes),
    );
    if settings.default_worker_memory.0 > LARGEST_INT {
        return Err(worker.fault("memory", "must be under 2Pi, the most that a worker can offer"));
    }
    Ok(())
}

fn ceilings(settings: &mut Settings, section: Section) -> Read {
    let section = section.allowing(&["pod", "application", "cluster"])?;
    let pod = section.section("pod", &["cpu", "memory", "resources"])?;
    let application =
        section.section("application", &["cpu", "memory", "executors", "resources"])?;
    let cluster = section.section("cluster", &["cpu", "memory", "resources"])?;
    settings.pod_ceiling = bounds(&pod)?;
    settings.application_ceiling = bounds(&application)?;
    settings.executor_ceiling = application.count("executors", 0)?;
    settings.other_ceilings = [other_resources(&pod)?, other_resources(&application)?];
    settings.cluster_ceilings = joined(bounds(&cluster)?, &other_resources(&cluster)?);
    Ok(())
}

fn bounds(ceiling: &Section) -> Result<Bounds<Quantity>, String> {
    Ok(Bounds { cpu: ceiling.cpu("cpu")?, memory: ceiling.memory("memory")? })
}

fn other_resources(ceiling: &Section) -> Result<Maxima, String> {
    let resources = ceiling.any_section("resources")?;
    match ["cpu", "memory"].into_iter().find(|key| resources.has(key)) {
        Some(key) => Err(resources.fault(key, "belongs beside resources, not in it")),
        None => resources.maxima(),
    }
}

fn capacity(settings: &mut Settings, section: Section) -> Read {
    settings.capacity = CapacitySettings::read(section, settings.lookups)?;
    Ok(())
}

pub(super) fn actions(
    section: Section,
    rules: &[RuleOption],
) -> Result<Vec<(&'static str, Action)>, String> {
    let ids: Vec<&str> = rules.iter().map(|rule| rule.id).collect();
    let section = section.allowing(&ids)?;
    let mut actions = Vec::new();
    for rule in rules.iter().filter(|rule| section.has(rule.id)) {
        let allowed =
            Action::ALL.into_iter().filter(|action| *action != Action::Fix || rule.has_fix);
        let choices: Vec<_> = allowed.map(|action| (action.name(), action)).collect();
        actions.extend(section.choice(rule.id, &choices)?.map(|action| (rule.id, action)));
    }
    Ok(actions)
}
