//! What the operator's own webhook adds to a pod, after this policy has judged it.

use std::collections::HashSet;

use super::spec::{Origin, RoleSpec, Spec, container_name, template};
use crate::kubernetes::{Container, Mount, requests};
use crate::model::Workload;
use crate::reading::{ConfValue, Fault, Notes, Reading, Source, Stated};
use crate::spark::scratch::{self, LOCAL_DIR_PREFIX};
use crate::spark::{Additions, Conf, Role};
use crate::text;
use crate::units::{Quantity, spark_size};
use crate::workload::application;

pub(super) fn additions(
    conf: &Conf,
    spec: &Spec,
    role: Role,
    origin: Origin,
    notes: &mut Notes,
) -> Additions {
    let fields = spec.of(role);
    let pod = fields.template.as_ref();
    let mut added = application::additions(conf, role, template(role, pod), notes);
    let sidecars = unless_among(&fields.sidecars, pod.map(|pod| &pod.spec.containers[..]));
    let init = unless_among(&fields.init_containers, pod.map(|pod| &pod.spec.init_containers[..]));
    requests::add_each(sidecars.into_iter(), init.into_iter(), &mut added.rest, notes);

    if let Some((name, count)) = gpu(fields) {
        added.rest.extended.set(name, count);
    }
    if let Some(text) = &fields.memory_limit {
        let setting = ConfValue::new(
            &format!("{}.{}.memoryLimit", origin.root, role.name()),
            text,
            Source::Object,
        );
        match memory_limit(text) {
            Some(_) if other_target(fields, role).is_some() => {}
            Some(value) => added.memory_limit = Reading::Known(Stated { value, setting }),
            None => {
                let spelling =
                    spark_size::respell(text).unwrap_or_else(|| "a size such as 4g".to_owned());
                notes.fault(
                    format!("{setting} is not a size that the operator accepts"),
                    format!("Write {spelling}."),
                );
            }
        }
    }
    added
}

/// The webhook skips a container whose name and image the template already has.
fn unless_among<'c>(
    containers: &'c [Container],
    existing: Option<&[Container]>,
) -> Vec<&'c Container<'c>> {
    let existing: HashSet<_> =
        existing.into_iter().flatten().map(|it| (&*it.name, &*it.image)).collect();
    containers.iter().filter(|it| !existing.contains(&(&*it.name, &*it.image))).collect()
}

/// The webhook passes over a GPU with no name, or a quantity that is not above zero.
pub(super) fn gpu<'f>(fields: &'f RoleSpec) -> Option<(&'f str, Quantity)> {
    let count = fields.gpu.get("quantity")?.parse().ok().filter(|count| *count > 0)?;
    Some((fields.gpu.get("name").filter(|name| !name.is_empty())?, Quantity::from_units(count)))
}

/// Java's suffixes are swapped for Kubernetes' binary ones, and the result is read as a quantity.
pub(super) fn memory_limit(text: &str) -> Option<Quantity> {
    let (text, lower) = (text.trim(), text.trim().to_ascii_lowercase());
    let unit = lower.strip_suffix('b').unwrap_or(&lower);
    let mut suffixes =
        [('k', "Ki"), ('m', "Mi"), ('g', "Gi"), ('t', "Ti"), ('p', "Pi")].into_iter();
    let swapped =
        suffixes.find_map(|(java, binary)| Some(format!("{}{binary}", unit.strip_suffix(java)?)));
    Quantity::parse(swapped.as_deref().unwrap_or(text)).ok()
}

/// Where no container has Spark's usual name, the webhook changes the pod's first. That is the
/// template's second, since Spark takes the first and moves it last.
fn other_target<'f>(fields: &'f RoleSpec, role: Role) -> Option<&'f str> {
    let containers = &fields.template.as_ref()?.spec.containers;
    let is_usual =
        |name: &str| name == container_name(role) || (role == Role::Executor && name == "executor");
    let is_sparks = containers.iter().any(|it| it.name == container_name(role))
        || containers.first().is_some_and(|first| first.name.is_empty() || is_usual(&first.name));
    containers.get(1).filter(|_| !is_sparks).map(|container| &*container.name)
}

/// Adds to the planned pods what only the finished pod will show.
pub(super) fn complete(workload: &mut Workload, spec: &Spec, origin: Origin) {
    for pod in workload.sets.iter_mut().map(|set| &mut set.pod) {
        let (fields, path) = (spec.of(pod.role), format!("{}.{}", origin.root, pod.role.name()));
        if let Some(other) =
            other_target(fields, pod.role).filter(|_| fields.memory_limit.is_some())
        {
            workload.remarks.ignored.push(Fault {
                problem: format!(
                    "the operator applies {path}.memoryLimit to the container {}",
                    text::quoted(other)
                ),
                advice: format!(
                    "Name Spark's container {} in the template.",
                    container_name(pod.role)
                ),
                is_certain: true,
            });
        }
        if let Some((name, count)) =
            gpu(fields).filter(|(name, count)| pod.rest.extended.get(name) != *count)
        {
            let (count, in_conf) = (count.floor_units(), pod.rest.extended.get(name).floor_units());
            workload.remarks.refusals.push(Fault {
                problem: format!(
                    "{path}.gpu limits {} to {count}, but sparkConf requests {in_conf}, and Kubernetes refuses such a pod",
                    text::name(name)
                ),
                advice: "Make them equal.".to_owned(),
                is_certain: true,
            });
        }
        let is_added_late = |mount: &&Mount| !mount.name.starts_with(LOCAL_DIR_PREFIX);
        let mounts = fields.volume_mounts.iter().filter(is_added_late);
        if let Some(plan) = &mut pod.plan {
            plan.later_scratch = scratch::among(&spec.volumes, mounts);
        }
    }
}
