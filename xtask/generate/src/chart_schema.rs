//! The chart's values.schema.json: its own values, from a template, and the module's settings.

use anyhow::Result;
use serde_json::{Map, Value, json};
use spark_sizing_policy::{catalogue, rules};

use crate::{policies, settings};

pub fn text(template: &str, settings: &Value) -> Result<String> {
    let mut chart: Value = serde_json::from_str(template)?;
    for name in policies::integrations() {
        chart["properties"]["integrations"]["properties"][name] = reference("switch");
    }

    let mut settings = settings.clone();
    settings["properties"]["rules"] = rule_actions();
    let (mut top_level, mut in_profile) = (Map::new(), Map::new());
    for (key, schema) in settings::properties(&settings) {
        chart["definitions"][key] = nullable(schema);
        top_level.insert(key.clone(), reference(key));
        if !catalogue::top_level_only().any(|only| only == key) {
            in_profile.insert(key.clone(), reference(key));
        }
    }
    chart["properties"]["settings"] = section(top_level);

    let profile = &mut chart["definitions"]["profiles"]["items"];
    profile["properties"]["settings"] = section(in_profile);
    profile["properties"]["namespaceLabels"] = reference("labels");
    profile["allOf"] = json!([reference("selecting")]);
    Ok(serde_json::to_string_pretty(&chart)? + "\n")
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn section(properties: Map<String, Value>) -> Value {
    json!({"type": ["object", "null"], "additionalProperties": false, "properties": properties})
}

fn rule_actions() -> Value {
    let actions = rules().map(|it| (it.id().into(), json!({"enum": Vec::from_iter(it.actions())})));
    section(actions.collect())
}

/// `null` gives any setting its default. The notes go, since only people read them.
fn nullable(schema: &Value) -> Value {
    let mut schema = schema.clone();
    let Some(members) = schema.as_object_mut() else { return schema };
    members.retain(|key, _| !["default", "description", "title"].contains(&key.as_str()));
    for (key, member) in members {
        match (key.as_str(), member) {
            ("type", name @ Value::String(_)) => *name = json!([name, "null"]),
            ("type", Value::Array(names)) if !names.contains(&json!("null")) => {
                names.push("null".into());
            }
            ("enum", Value::Array(options)) => options.push(Value::Null),
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|property| *property = nullable(property));
            }
            _ => {}
        }
    }
    schema
}
