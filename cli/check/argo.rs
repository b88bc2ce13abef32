//! The pods and the manifests in the steps of an Argo workflow.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::embedded::Part;
use crate::input::item::Item;
use crate::input::{Repeats, documents};

/// Stands for a parameter that gets its value only as the workflow runs. A shell would take it for a
/// command's output, so a script's sizes that depend on it count as hidden.
pub const UNSET: &str = "$(parameter)";

pub fn parts(holder: &Item) -> Vec<Part> {
    if holder.group() != "argoproj.io" {
        return Vec::new();
    }
    let spec = &holder.object()["spec"];
    let workflow = spec.get("workflowSpec").unwrap_or(spec);
    let of_template = |template: &Value| {
        let name = template["name"].as_str().unwrap_or_default();
        let template = &expanded(template, &|reference| parameter(reference, template, workflow));
        if let Some(manifest) = template["resource"]["manifest"].as_str() {
            let object =
                documents::values_in(manifest, Repeats::LastWins).ok()?.into_iter().next()?;
            let item = Item::new(object, &holder.namespace());
            return Some(Part { name: name.to_owned(), item, doubt: None });
        }
        let part = Part::of_template(name, pod(template, workflow)?, &Value::Null, holder);
        let patches =
            [&template["podSpecPatch"], &workflow["podSpecPatch"], &workflow["templateDefaults"]];
        let is_resized = patches.iter().any(|patch| patch.to_string().contains("resources"));
        let doubt = is_resized.then_some("a podSpecPatch or templateDefaults sets its resources");
        Some(Part { doubt, ..part })
    };
    items(&workflow["templates"]).filter_map(of_template).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn pod(template: &Value, workflow: &Value) -> Option<Value> {
    let own = [&template["container"], &template["script"]].into_iter().filter(|it| it.is_object());
    let mut containers: Vec<_> = own.map(main_container).collect();
    containers.extend(items(&template["containerSet"]["containers"]).cloned());
    containers.first()?;
    containers.extend(items(&template["sidecars"]).cloned());
    let volumes: Vec<_> = items(&workflow["volumes"]).chain(items(&template["volumes"])).collect();
    let [labels, annotations] = ["labels", "annotations"].map(|key| {
        let maps = [&workflow["podMetadata"][key], &template["metadata"][key]];
        Value::from_iter(
            maps.into_iter().filter_map(Value::as_object).flatten().map(|(k, v)| (k, v.clone())),
        )
    });
    Some(json!({
        "metadata": {"labels": labels, "annotations": annotations},
        "spec": {"containers": containers, "initContainers": template["initContainers"], "volumes": volumes},
    }))
}

/// Argo runs a script's `source` as a file, which a shell reads as it would after `-c`.
fn main_container(declared: &Value) -> Value {
    let mut container = declared.clone();
    container["name"] = "main".into();
    let is_shell = declared["command"][0].as_str().is_some_and(|program| program.ends_with("sh"));
    if declared["source"].is_string() && is_shell {
        container["args"] = json!(["-c", declared["source"]]);
    }
    container
}

fn expanded(value: &Value, parameter: &dyn Fn(&str) -> Option<String>) -> Value {
    match value {
        Value::String(text) => {
            let mut parts = text.split("{{");
            let start = parts.next().unwrap_or_default().to_owned();
            let rest = parts.map(|part| match part.split_once("}}") {
                Some((name, after)) => parameter(name.trim()).unwrap_or(UNSET.into()) + after,
                None => format!("{{{{{part}"),
            });
            rest.fold(start, |text, part| text + &part).into()
        }
        Value::Array(items) => items.iter().map(|item| expanded(item, parameter)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key, expanded(it, parameter))).collect()
        }
        other => other.clone(),
    }
}

/// `None` unless every caller in the workflow gives it the same value.
fn parameter(reference: &str, template: &Value, workflow: &Value) -> Option<String> {
    let value_in = |holder: &Value, name: &str| {
        let parameter = items(&holder["parameters"]).find(|it| it["name"] == name)?;
        let value = parameter.get("value").or(parameter.get("default"))?;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let global = |reference: &str| {
        value_in(&workflow["arguments"], reference.strip_prefix("workflow.parameters.")?)
    };
    let Some(name) = reference.strip_prefix("inputs.parameters.") else { return global(reference) };
    let callers = items(&workflow["templates"]).flat_map(|caller| {
        items(&caller["steps"]).flat_map(items).chain(items(&caller["dag"]["tasks"]))
    });
    let is_entry = workflow["entrypoint"] == template["name"];
    let callers =
        callers.filter(|it| it["template"] == template["name"]).chain(is_entry.then_some(workflow));
    let own = value_in(&template["inputs"], name);
    let given: HashSet<_> =
        callers.map(|it| value_in(&it["arguments"], name).or(own.clone())).collect();
    let value = match given.len() {
        0 => own,
        1 => given.into_iter().next()?,
        _ => None,
    };
    expanded(&value?.into(), &global).as_str().map(str::to_owned)
}
