//! What docs/fixes.md promises of a patch: it writes only the policy's fields, and records them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{repair, task_groups};

const FILLED: &str = "spark-sizing/filled";
const NO_CONTAINER: usize = usize::MAX;

/// An object, parted into what the policy may write and what it may not.
struct Parts {
    /// By container, and by the name that `spark-sizing/filled` uses.
    fields: BTreeMap<(usize, String), Value>,
    record: Option<Value>,
    rest: Value,
}

impl Parts {
    fn of(kind: &Value, object: &Value) -> Self {
        let root = match kind.as_str().unwrap_or_default() {
            "Pod" | "PodGroup" => "",
            "StatefulSet" | "Deployment" | "DaemonSet" => "/spec/template",
            kind if repair::KINDS.contains(&kind) => "",
            _ => panic!("patched a {kind}"),
        };
        let (mut fields, mut rest) = (BTreeMap::new(), object.clone());
        let annotations = format!("{root}/metadata/annotations");
        let record = take(&mut rest, &annotations, FILLED).map(|text| {
            serde_json::from_str(text.as_str().unwrap_or_default()).unwrap_or_default()
        });
        if kind == "Pod" {
            take(&mut rest, &annotations, "spark-sizing/warnings");
        }
        if let Some(kind) = kind.as_str().filter(|kind| repair::KINDS.contains(kind)) {
            let settings = repair::take_settings(kind, &mut rest).into_iter();
            fields.extend(settings.map(|(name, value)| ((0, name), value)));
        } else if kind == "PodGroup" {
            fields.extend(
                take(&mut rest, "/spec", "minMember").map(|n| ((0, "minMember".into()), n)),
            );
            let held = take(&mut rest, "/spec", "minResources").unwrap_or_default();
            for (name, amount) in held.as_object().into_iter().flatten() {
                fields.insert((0, format!("minResources.{name}")), amount.clone());
            }
        } else if let Some(Value::Array(all)) = rest.pointer_mut(&format!("{root}/spec/containers"))
        {
            for (position, container) in all.iter_mut().enumerate() {
                fields.extend(take_sizes(container).map(|(name, size)| ((position, name), size)));
            }
        }
        let numbers = task_groups::take_numbers(&mut rest).into_iter();
        fields.extend(numbers.map(|(name, value)| ((NO_CONTAINER, name), value)));
        fields.retain(|_, value| !value.is_null() && value != "");
        prune(&mut rest);
        Self { fields, record, rest }
    }

    fn recorded(&self, section: &str, name: &str) -> Option<&Value> {
        // As in `fields`, an empty value counts as none.
        self.record.as_ref()?.get(section)?.get(name).filter(|value| *value != "")
    }
}

pub fn take(object: &mut Value, pointer: &str, key: &str) -> Option<Value> {
    object.pointer_mut(pointer)?.as_object_mut()?.remove(key)
}

fn take_sizes(container: &mut Value) -> impl Iterator<Item = (String, Value)> + use<> {
    let mut sizes = Vec::new();
    for side in ["requests", "limits"] {
        for resource in ["cpu", "memory"] {
            let amount = take(container, &format!("/resources/{side}"), resource);
            sizes.extend(amount.map(|amount| (format!("{side}.{resource}"), amount)));
        }
    }
    if let Some(Value::Array(env)) = container.get_mut("env") {
        for name in ["SPARK_WORKER_CORES", "SPARK_WORKER_MEMORY"] {
            // The last entry of a name wins.
            let last = env.extract_if(.., |entry| entry["name"] == name).last();
            let Some(entry) = last else { continue };
            sizes.push((name.to_owned(), entry["value"].clone()));
            // No record has this name, so any change to it is a fault.
            sizes.push((format!("{name}.valueFrom"), entry["valueFrom"].clone()));
        }
    }
    sizes.into_iter()
}

/// To Kubernetes, an empty section is the same as a missing one.
fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(members) => {
            members.values_mut().for_each(prune);
            members.retain(|_, member| ![json!(null), json!([]), json!({})].contains(member));
        }
        _ => {}
    }
}

/// The record holds text, where the object may hold a number.
fn is_same(recorded: Option<&Value>, value: Option<&Value>) -> bool {
    let as_number = recorded.and_then(|text| serde_json::from_str::<Value>(text.as_str()?).ok());
    recorded == value || (as_number.is_some() && as_number.as_ref() == value)
}

/// Whether the policy has never written to this object.
pub fn is_first(request: &Value) -> bool {
    request["operation"] == "CREATE"
        && Parts::of(&request["kind"]["kind"], &request["object"]).record.is_none()
}

const HELD: &str = "spark-sizing/held";

/// Any executor may lose the label. A held one gets these fields too.
fn without_hold(mut pod: Value, is_held: bool) -> Value {
    take(&mut pod, "/metadata/labels", HELD);
    if is_held {
        take(&mut pod, "/metadata", "ownerReferences");
        take(&mut pod, "/spec", "schedulingGates");
        take(&mut pod, "/spec", "schedulerName");
        take(&mut pod, "/spec/nodeSelector", HELD);
    }
    pod
}

pub fn check(request: &Value, patched: &Value) {
    let kind = &request["kind"]["kind"];
    let is_held = patched["metadata"]["labels"][HELD] == "true";
    let unmarked = |object: &Value| Parts::of(kind, &without_hold(object.clone(), is_held));
    let [before, after] = [&request["object"], patched].map(unmarked);
    if kind == "ConfigMap" {
        repair::check_appended(&request["object"], patched);
    }
    assert_eq!(before.rest, after.rest, "changed a field that is not the policy's");

    let mut changed: BTreeSet<_> = before.fields.keys().chain(after.fields.keys()).collect();
    changed.retain(|field| before.fields.get(field) != after.fields.get(field));
    let mut containers: BTreeSet<_> = changed.iter().map(|(container, _)| *container).collect();
    containers.remove(&NO_CONTAINER);
    assert!(containers.len() <= 1, "sized several containers: {patched}");

    let is_first = is_first(request);
    for field @ (_, name) in &changed {
        let (old, new) = (before.fields.get(field), after.fields.get(field));
        let is_recorded = new.is_some() && is_same(after.recorded("values", name), new);
        let is_taken_back = before.recorded("values", name).is_some()
            && is_same(before.recorded("replaced", name), new);
        assert!(is_recorded || is_taken_back, "{name} is not recorded: {patched}");
        let is_undone = is_same(after.recorded("replaced", name), old);
        assert!(is_undone || !is_first, "undoing {name} does not give {old:?}: {patched}");
    }
    if let Some(record) = after.record.as_ref().filter(|_| is_first) {
        assert_eq!(record["version"], 1, "the record has another version");
        let names = record["values"].as_object().expect("the record has no values").keys();
        let written = changed.iter().map(|(_, name)| name).collect::<BTreeSet<_>>();
        assert_eq!(names.collect::<BTreeSet<_>>(), written, "recorded what it did not write");
    }
}
