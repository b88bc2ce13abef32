//! Lists that each of many objects asks for. A namespace's objects are opened once for them all.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::{Value, json};
use spark_sizing_policy::{Narrowing, Wanted};

/// By kind, namespace and a label's key, and then by that label's value.
#[derive(Default)]
pub struct Narrowed(RefCell<HashMap<[String; 3], HashMap<String, String>>>);

impl Narrowed {
    pub fn list(
        &self,
        wanted: &Wanted,
        narrowing: &Narrowing,
        all: impl Iterator<Item = Value>,
    ) -> String {
        let [key, value] = narrowing.own_label;
        let mut known = self.0.borrow_mut();
        let lists = known.entry([wanted.kind, wanted.namespace, key].map(str::to_owned));
        let lists = lists.or_insert_with(|| by_label(all, key, narrowing.field_masks));
        lists.get(value).cloned().unwrap_or_else(|| "{}".to_owned())
    }
}

/// No selector is applied here, so the phase stays for the policy to read.
fn by_label(
    all: impl Iterator<Item = Value>,
    key: &str,
    masks: &[&str],
) -> HashMap<String, String> {
    let masks: Vec<Vec<&str>> = masks
        .iter()
        .chain(&["metadata", "status.phase"])
        .map(|it| it.split('.').collect())
        .collect();
    let masks: Vec<&[&str]> = masks.iter().map(Vec::as_slice).collect();
    let mut lists = HashMap::<String, Vec<Value>>::new();
    for mut object in all {
        let Some(value) = object["metadata"]["labels"][key].as_str() else { continue };
        let list = lists.entry(value.to_owned()).or_default();
        object["metadata"]["managedFields"].take();
        prune(&mut object, &masks);
        list.push(object);
    }
    lists.into_iter().map(|(value, items)| (value, json!({"items": items}).to_string())).collect()
}

fn prune(value: &mut Value, masks: &[&[&str]]) {
    match value {
        _ if masks.iter().any(|mask| mask.is_empty()) => {}
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, masks)),
        Value::Object(members) => members.retain(|key, member| {
            let within: Vec<_> = masks.iter().filter_map(|it| it.strip_prefix(&[&**key])).collect();
            prune(member, &within);
            !within.is_empty()
        }),
        _ => {}
    }
}
