//! Gives a pod's manifest the defaults that the API server's LimitRanger would.

use k8s_openapi::api::core::v1::{LimitRange, LimitRangeItem};
use serde_json::{Map, Value};

use super::Offline;
use crate::input::entry::Entry;
use crate::input::item::Item;

const NOTE: &str = "kubernetes.io/limit-ranger";

/// A pod as the policy would get it, and where each default went.
pub struct Defaulted {
    pub pod: Value,
    /// The pointer to a map of amounts, a resource in it, and its default.
    defaults: Vec<(String, String, Value)>,
}

/// `None` where nothing changes. A stored pod, or one in a request, has had its defaults.
pub fn apply(item: &Item, offline: &Offline) -> Option<Defaulted> {
    let is_due = (item.group(), item.kind()) == ("", "Pod") && item.is_manifest();
    let ranges = is_due.then(|| offline.all("LimitRange", &item.namespace()))?;
    let sides = defaults_of(ranges)?;
    let (mut pod, mut defaults, mut clauses) = (item.object().clone(), Vec::new(), Vec::new());
    for (list, noun) in [("containers", "container"), ("initContainers", "init container")] {
        let containers = pod.pointer_mut(&format!("/spec/{list}")).and_then(Value::as_array_mut);
        for (index, container) in containers.into_iter().flatten().enumerate() {
            let (name, own) =
                (container["name"].as_str()?.to_owned(), container["resources"].clone());
            for (side, amounts) in &sides {
                // By then, a missing request has been set to the container's own limit.
                let is_missing =
                    |key: &str| own[side][key].is_null() && own["limits"][key].is_null();
                let missing: Vec<_> = amounts.iter().filter(|(key, _)| is_missing(key)).collect();
                for (key, amount) in &missing {
                    section(section(container, "resources")?, side)?[key] = (*amount).clone();
                    let pointer = format!("/spec/{list}/{index}/resources/{side}");
                    defaults.push((pointer, (*key).clone(), (*amount).clone()));
                }
                let keys =
                    missing.iter().map(|(key, _)| key.as_str()).collect::<Vec<_>>().join(", ");
                let side = side.trim_end_matches('s');
                clauses
                    .extend((!keys.is_empty()).then(|| format!("{keys} {side} for {noun} {name}")));
            }
        }
    }
    let note = format!("LimitRanger plugin set: {}", clauses.join("; "));
    section(section(&mut pod, "metadata")?, "annotations")?[NOTE] = note.into();
    (!defaults.is_empty()).then_some(Defaulted { pod, defaults })
}

impl Defaulted {
    /// The patched pod as a manifest: without the defaults that the policy left as they were.
    pub fn undo(&self, mut patched: Value) -> Value {
        for (pointer, key, amount) in &self.defaults {
            if patched.pointer(pointer).is_some_and(|amounts| amounts[key] == *amount) {
                remove(&mut patched, pointer, key);
            }
        }
        remove(&mut patched, "/metadata/annotations", NOTE);
        patched
    }
}

/// A container's default requests and limits. `None` where the ranges have none.
fn defaults_of<'e>(
    ranges: impl Iterator<Item = &'e Entry>,
) -> Option<[(&'static str, Map<String, Value>); 2]> {
    let specs =
        ranges.filter_map(|it| serde_json::from_str::<LimitRange>(&it.stored_json()).ok()?.spec);
    let (mut requests, mut limits) = (Map::new(), Map::new());
    for item in specs.flat_map(|spec| spec.limits).filter(|item| item.type_ == "Container") {
        let LimitRangeItem { default_request, default, max, min, .. } = &item;
        for (key, amount) in [default_request, default, max, min].into_iter().flatten().flatten() {
            requests.entry(key).or_insert(amount.0.clone().into());
        }
        for (key, amount) in [default, max].into_iter().flatten().flatten() {
            limits.entry(key).or_insert(amount.0.clone().into());
        }
    }
    (!requests.is_empty()).then_some([("requests", requests), ("limits", limits)])
}

/// `None` where either is no map.
fn section<'v>(parent: &'v mut Value, key: &str) -> Option<&'v mut Value> {
    let section = parent.as_object_mut()?.entry(key).or_insert(Value::Null);
    if section.is_null() {
        *section = Map::new().into();
    }
    section.is_object().then_some(section)
}

/// A map that this leaves empty goes too.
fn remove(object: &mut Value, pointer: &str, key: &str) {
    let Some(Value::Object(map)) = object.pointer_mut(pointer) else { return };
    map.shift_remove(key);
    if let Some((parent, name)) = pointer.rsplit_once('/').filter(|_| map.is_empty()) {
        remove(object, parent, name);
    }
}
