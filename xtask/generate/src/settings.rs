//! The settings' schema as one tree, and each setting as the reference and the form show it.

use serde::Serialize;
use serde_json::{Map, Value, json};
use spark_sizing_policy::catalogue;

/// A setting that holds a value, not other settings.
#[derive(Serialize)]
pub struct Setting {
    /// Such as `ceilings.pod.cpu`.
    path: String,
    /// After that of each section that it is in.
    description: String,
    allowed: String,
    /// As JSON, unless it is unset.
    default: Option<String>,
    group: String,
    label: String,
    /// Its type in Rancher's form.
    field: &'static str,
    options: Vec<String>,
    /// For a list of maps, the keys of each.
    members: Vec<Setting>,
}

/// With no references. A profile's own `settings` are left open.
pub fn schema() -> Value {
    let [mut settings, profile] = [catalogue::settings_schema(), catalogue::profile_schema()]
        .map(|schema| inlined(schema.as_value(), schema.as_value()));
    settings["properties"]["profiles"]["items"] = profile;
    settings["properties"]["profiles"]["items"]["title"] = "profiles".into();
    settings
}

/// Puts each definition in the place of its reference, and takes each option for its value.
fn inlined(schema: &Value, root: &Value) -> Value {
    let Some(members) = schema.as_object() else { return schema.clone() };
    let (target, source) = match schema["$ref"].as_str() {
        Some(reference) => (root.pointer(&reference[1..]), "$ref"),
        None if schema["anyOf"][1] == json!({"type": "null"}) => {
            (Some(&schema["anyOf"][0]), "anyOf")
        }
        None => (None, ""),
    };
    let mut merged =
        target.map(|it| inlined(it, root)).filter(Value::is_object).unwrap_or(json!({}));
    for (key, member) in members {
        if ![source, "$defs", "$schema"].contains(&key.as_str()) {
            merged[key] = inlined(member, root);
        }
    }
    // schemars gives each variant that has a doc comment a schema to itself.
    if let Some(Value::Array(variants)) =
        merged.as_object_mut().and_then(|it| it.shift_remove("oneOf"))
    {
        let names =
            |it: &Value| it["enum"].as_array().cloned().unwrap_or(vec![it["const"].clone()]);
        merged["type"] = "string".into();
        merged["enum"] = variants.iter().flat_map(names).collect();
    }
    merged
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub fn defaults(schema: &Value) -> Map<String, Value> {
    properties(schema).map(|(key, setting)| (key.clone(), setting["default"].clone())).collect()
}

pub fn list(schema: &Value) -> Vec<Setting> {
    within(schema, &[], "")
}

fn within(section: &Value, above: &[&str], context: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (key, schema) in properties(section) {
        let path = [above, &[key]].concat();
        let own = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        let description = format!("{context} {own}").trim().to_owned();
        match schema["properties"].is_object() {
            true => settings.extend(within(schema, &path, &description)),
            false => settings.extend(Setting::new(schema, &path, description)),
        }
    }
    settings
}

impl Setting {
    /// Nothing for what has no type, as a profile's own `settings`.
    fn new(schema: &Value, path: &[&str], description: String) -> Option<Self> {
        let options = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let options: Vec<String> = options.map(Into::into).collect();
        let members = list(&schema["items"]);
        let field = match schema["type"].as_str().or(schema["type"][0].as_str())? {
            _ if !options.is_empty() => "enum",
            "boolean" => "boolean",
            "integer" => "int",
            "number" => "float",
            "object" => "map[",
            "array" if members.is_empty() => "array[",
            "array" => "sequence[",
            _ => "string",
        };
        let is_general = path.len() == 1 && members.is_empty();
        Some(Self {
            path: path.join("."),
            description,
            allowed: allowed(schema, &options),
            default: schema.get("default").filter(|it| !it.is_null()).map(Value::to_string),
            group: if is_general { "General".into() } else { in_words(&path[..1]) },
            label: in_words(if path.len() == 1 { path } else { &path[1..] }),
            field,
            options,
            members,
        })
    }
}

fn allowed(schema: &Value, options: &[String]) -> String {
    match (schema["title"].as_str(), schema["items"]["title"].as_str()) {
        (Some(title), _) => title.into(),
        (_, Some(items)) => match schema["maxItems"].as_u64() {
            Some(most) => format!("Up to {most} {items}"),
            None => format!("A list of {items}"),
        },
        _ if !options.is_empty() => format!("`{}`", options.join("`, `")),
        _ if schema["type"] == "boolean" => "`true`, `false`".into(),
        _ => schema["type"].as_str().map(|name| format!("Any {name}")).unwrap_or_default(),
    }
}

/// "Default worker cores" for `defaultWorker.cores`.
fn in_words(keys: &[&str]) -> String {
    let mut words = String::new();
    for (index, letter) in keys.join(" ").char_indices() {
        match letter {
            _ if index == 0 => words.push(letter.to_ascii_uppercase()),
            'A'..='Z' => words.extend([' ', letter.to_ascii_lowercase()]),
            _ => words.push(letter),
        }
    }
    words.replace("Cpu", "CPU").replace("cpu", "CPU").replace("jvm", "JVM")
}
