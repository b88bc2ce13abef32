//! Sums a pod's requests as Kubernetes does.

use super::json::Entries;
use super::resources::{Dimension, Resources};
use super::rest_of_pod::RestOfPod;
use super::view::{Container, PodObject, PodSpec, Requirements};
use crate::limits;
use crate::reading::{ConfValue, Notes, Source};
use crate::units::Quantity;

pub(crate) const LIMIT_RANGER: &str = "kubernetes.io/limit-ranger";

/// LimitRanger notes, for example, `LimitRanger plugin set: cpu, memory request for container a;
/// cpu limit for container a`.
pub(crate) fn is_defaulted(
    pod: &PodObject,
    container: &Container,
    resource: &str,
    side: &str,
) -> bool {
    let note = pod.metadata.annotations.get(LIMIT_RANGER).and_then(|note| note.split_once(": "));
    note.is_some_and(|(_, clauses)| {
        let ending = format!(" {side} for container {}", &*container.name);
        let mut lists = clauses.split("; ").filter_map(|clause| clause.strip_suffix(&ending));
        lists.any(|resources| resources.split(", ").any(|name| name == resource))
    })
}

pub(crate) fn quantity(
    name: &dyn std::fmt::Display,
    text: &str,
    notes: &mut Notes,
) -> Option<Quantity> {
    let parsed = Quantity::parse(text).inspect_err(|error| {
        let setting = ConfValue::new(&name.to_string(), text, Source::Object);
        notes.fault(format!("{setting} {error}"), "Write a quantity such as 2, 500m or 4Gi.");
    });
    parsed.ok()
}

/// `place` prefixes each name in a fault.
pub(crate) fn resources(entries: &Entries, place: &str, into: &mut Resources, notes: &mut Notes) {
    if entries.0.len() > limits::RESOURCE_KINDS {
        return too_many_kinds(place, notes);
    }
    for (name, text) in entries.iter() {
        if let Some(amount) = quantity(&format_args!("{place}.{name}"), text, notes) {
            into.set(name, amount);
        }
    }
}

/// As in Kubernetes, a missing request equals the limit.
fn requests(requirements: &Requirements, notes: &mut Notes) -> Resources {
    let mut requests = Resources::default();
    resources(&requirements.limits, "limits", &mut requests, notes);
    resources(&requirements.requests, "requests", &mut requests, notes);
    requests
}

/// `main` is the position of the container that is left out, which a template may lack.
pub(crate) fn rest_of_pod(spec: &PodSpec, main: usize, notes: &mut Notes) -> RestOfPod {
    let mut rest = RestOfPod::default();
    if let Some(container) = spec.containers.get(main) {
        rest.extended = extended(&container.resources, notes);
    }
    let others = spec.containers.iter().enumerate().filter(|(position, _)| *position != main);
    add_containers(
        &mut others.map(|(_, container)| container),
        &spec.init_containers,
        &mut rest,
        notes,
    );
    resources(&spec.overhead, "overhead", &mut rest.overhead, notes);
    if let Some(pod_level) = &spec.resources {
        resources(&pod_level.requests, "requests", &mut rest.pod_level, notes);
    }
    rest
}

pub(crate) fn add_containers(
    beside: &mut dyn Iterator<Item = &Container>,
    init: &[Container],
    rest: &mut RestOfPod,
    notes: &mut Notes,
) {
    let beside: Vec<_> = beside.collect();
    add_each(beside.into_iter(), init.iter(), rest, notes);
}

pub(crate) fn add_each<'c>(
    beside: impl Iterator<Item = &'c Container<'c>>,
    init: impl Iterator<Item = &'c Container<'c>>,
    rest: &mut RestOfPod,
    notes: &mut Notes,
) {
    let beside = beside.map(|container| (container, false));
    for (container, is_init) in beside.chain(init.map(|container| (container, true))) {
        let requests = requests(&container.resources, notes);
        rest.others.add(container, &requests);
        if is_init {
            rest.add_init_container(&requests, container.restart_policy == "Always");
        } else {
            rest.beside.add(&requests, 1);
        }
        if rest.most_kinds() > limits::RESOURCE_KINDS {
            return too_many_kinds("the pod", notes);
        }
    }
}

fn too_many_kinds(place: &str, notes: &mut Notes) {
    notes.fault(
        format!("{place} is over the limit of {} kinds of resource", limits::RESOURCE_KINDS),
        "Remove some.",
    );
}

fn extended(requirements: &Requirements, notes: &mut Notes) -> Resources {
    let mut entries = requirements.requests.iter().chain(requirements.limits.iter());
    if entries.all(|(name, _)| name == "cpu" || name == "memory") {
        return Resources::default();
    }
    let mut extended = requests(requirements, notes);
    Dimension::BOTH.iter().for_each(|dimension| extended.set(dimension.key(), Quantity::ZERO));
    extended
}
