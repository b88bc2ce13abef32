//! Reads Kubernetes' side of a pod: requests, limits and tmpfs volumes.

use std::collections::HashMap;

use super::filled::Filled;
use super::view::{Container, PodSpec, Requirements, Volume, Workload};
use crate::finding::Field;
use crate::json::Entries;
use crate::spark::pod::{Amount, Books};
use crate::spark::resources::{Dimension, Resources, RestOfPod, Scratch};
use crate::spark::setting::{Notes, Setting, Source};
use crate::units::Quantity;
use crate::{limits, text};

const LIMIT_RANGER: &str = "kubernetes.io/limit-ranger";

pub fn books(
    pod: &Workload,
    container: &Container,
    dimension: Dimension,
    filled: &Filled,
    notes: &mut Notes,
) -> Books {
    let key = dimension.key();
    let states = |resources: &&Requirements| {
        resources.requests.get(key).or(resources.limits.get(key)).is_some()
    };
    let pod_level = pod.spec.resources.as_ref().filter(states);
    // A container with nothing of its own lives within the pod's.
    let resources =
        Some(&container.resources).filter(states).or(pod_level).unwrap_or(&container.resources);
    let mut is_unreadable = false;
    let mut amount = |entries: &Entries, side: &str, field: Field| {
        let text = entries.get(key)?;
        let value = quantity(&field, text, notes);
        is_unreadable |= value.is_none();
        Some(Amount {
            value: value?,
            text: text::name(text),
            is_defaulted: is_defaulted(pod, container, key, side),
            is_filled: filled.has(&field),
        })
    };
    let request = amount(&resources.requests, "request", Field::Request(dimension));
    let limit = amount(&resources.limits, "limit", Field::Limit(dimension));
    if is_unreadable {
        return Books { is_unreadable, ..Books::default() };
    }
    Books { request, limit, is_bound_by_pod: pod_level.is_some(), is_unreadable }
}

/// LimitRanger notes, for example, `LimitRanger plugin set: cpu, memory request for container a;
/// cpu limit for container a`.
fn is_defaulted(pod: &Workload, container: &Container, resource: &str, side: &str) -> bool {
    let note = pod.metadata.annotations.get(LIMIT_RANGER).and_then(|note| note.split_once(": "));
    note.is_some_and(|(_, clauses)| {
        let ending = format!(" {side} for container {}", &*container.name);
        let mut lists = clauses.split("; ").filter_map(|clause| clause.strip_suffix(&ending));
        lists.any(|resources| resources.split(", ").any(|name| name == resource))
    })
}

fn quantity(name: &dyn std::fmt::Display, text: &str, notes: &mut Notes) -> Option<Quantity> {
    let parsed = Quantity::parse(text).inspect_err(|error| {
        let setting = Setting::new(&name.to_string(), text, Source::Object);
        notes.fault(format!("{setting} {error}"), "Write a quantity such as 2, 500m or 4Gi.");
    });
    parsed.ok()
}

/// `place` prefixes each name in a fault.
pub fn resources(entries: &Entries, place: &str, into: &mut Resources, notes: &mut Notes) {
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

/// `spark` is the position of the Spark container, which a template may lack.
pub fn rest_of_pod(spec: &PodSpec, spark: usize, notes: &mut Notes) -> RestOfPod {
    let mut rest = RestOfPod::default();
    if let Some(container) = spec.containers.get(spark) {
        rest.extended = extended(&container.resources, notes);
    }
    let others = spec.containers.iter().enumerate().filter(|(position, _)| *position != spark);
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

pub fn add_containers(
    beside: &mut dyn Iterator<Item = &Container>,
    init: &[Container],
    rest: &mut RestOfPod,
    notes: &mut Notes,
) {
    let beside = beside.map(|container| (container, false));
    for (container, is_init) in beside.chain(init.iter().map(|container| (container, true))) {
        let requests = requests(&container.resources, notes);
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

pub fn scratch(spec: &PodSpec, container: &Container) -> Scratch {
    let is_tmpfs =
        |volume: &&Volume| volume.empty_dir.as_ref().is_some_and(|dir| dir.medium == "Memory");
    let mut scratch = Scratch::default();
    let mut tmpfs = spec.volumes.iter().filter(is_tmpfs).peekable();
    if tmpfs.peek().is_none() {
        return scratch;
    }
    let mounts = container.volume_mounts.iter().filter(|mount| mount.read_only != Some(true));
    // Reversed, so that a volume's first mount is the one that stays.
    let writable: HashMap<&str, _> = mounts.rev().map(|mount| (&*mount.name, mount)).collect();
    for volume in tmpfs {
        if let Some(mount) = writable.get(&*volume.name) {
            let size_limit =
                volume.empty_dir.as_ref().and_then(|dir| Quantity::parse(&dir.size_limit).ok());
            scratch.add(&volume.name, &mount.mount_path, size_limit);
        }
    }
    scratch
}
