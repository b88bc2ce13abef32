//! What kubectl and the API server make of a manifest, for a template with one container.
//!
//! e2e-tests/tests/test_updates.py runs the same sequences with the real ones.

use policy_host::fixtures;

use crate::support::*;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const APPLIER: &str = "kubectl";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    ClientSide,
    ServerSide,
    Replace,
}

pub const METHODS: [Method; 3] = [Method::ClientSide, Method::ServerSide, Method::Replace];

#[derive(Clone)]
pub struct Live {
    pub object: Option<Value>,
    pub settings: Value,
    /// Whether to leave the module out, for tests that make thousands of requests.
    pub is_native: bool,
    manifest: Value,
}

impl Default for Live {
    fn default() -> Self {
        Self::under(json!({}))
    }
}

impl Live {
    pub fn under(settings: Value) -> Self {
        Self { object: None, settings, is_native: false, manifest: json!({}) }
    }

    pub fn apply(&mut self, method: Method, manifest: &Value) -> Outcome {
        let merged = match self.object.as_ref().filter(|_| method != Method::Replace) {
            Some(live) => three_way(live, &self.manifest, manifest),
            None => manifest.clone(),
        };
        let owner = json!({"manager": APPLIER, "operation": "Apply", "fieldsV1": fields(manifest)});
        let metadata = match method {
            Method::ClientSide => json!({"annotations": {LAST_APPLIED: manifest.to_string()}}),
            Method::ServerSide => json!({"managedFields": [owner]}),
            Method::Replace => json!({}),
        };
        let manager = if method == Method::ServerSide { APPLIER } else { "kubectl-other" };
        let outcome = self.send(&merged.merged(json!({"metadata": metadata})), manager);
        if outcome.response.accepted {
            self.manifest = manifest.clone();
        }
        outcome
    }

    /// As `kubectl edit`, `patch` or `set` would.
    pub fn edit(&mut self, edit: impl Fn(&Value) -> Value) -> Outcome {
        self.send(&edit(self.object.as_ref().unwrap()), "kubectl-edit")
    }

    /// No way of applying this manifest changes the template, whatever the settings now are.
    #[track_caller]
    pub fn assert_settled(&self, manifest: &Value) {
        let template = |live: &Self| pod_of(live.object.as_ref().unwrap()).clone();
        let settings = json!({"headroom": {"factor": 0.5}, "rules": {"missing-limits": "fix"}});
        for method in METHODS {
            let mut again = Self { settings: settings.clone(), ..self.clone() };
            assert_eq!(again.apply(method, manifest).warnings(), [""; 0], "{method:?}");
            assert_eq!(pruned(&template(&again)), pruned(&template(self)), "{method:?}");
        }
    }

    fn send(&mut self, object: &Value, manager: &str) -> Outcome {
        let request = fixtures::request(object, self.object.as_ref())
            .merged(json!({"options": {"fieldManager": manager}}));
        let admission = replay(&request).with(self.settings.clone());
        let outcome = if self.is_native { admission.run_natively() } else { admission.run() };
        if outcome.response.accepted {
            assert_storable(container(&outcome.object));
            self.object = Some(outcome.object.clone());
        }
        outcome
    }
}

/// Sets what the manifest has, and removes what only the one before it had. Lists of named items
/// merge by name.
fn three_way(live: &Value, before: &Value, manifest: &Value) -> Value {
    match (live, manifest) {
        (Value::Object(members), Value::Object(wanted)) => {
            let mut merged = members.clone();
            merged.retain(|key, _| before.get(key).is_none() || wanted.contains_key(key));
            for (key, member) in wanted {
                merged.insert(key.clone(), three_way(&live[key], &before[key], member));
            }
            merged.into()
        }
        (Value::Array(items), Value::Array(wanted)) if items.iter().all(Value::is_object) => {
            let named = |list: &Value, item: &Value| {
                let mut items = list.as_array().into_iter().flatten();
                items.find(|other| other["name"] == item["name"]).cloned().unwrap_or_default()
            };
            let mut stated =
                wanted.iter().map(|item| three_way(&named(live, item), &named(before, item), item));
            let mut merged = Vec::new();
            for item in items {
                if !named(manifest, item).is_null() {
                    merged.extend(stated.next());
                } else if named(before, item).is_null() {
                    merged.push(item.clone());
                }
            }
            merged.into_iter().chain(stated).collect()
        }
        _ => manifest.clone(),
    }
}

/// The manifest's fields, as `managedFields` spells them.
pub fn fields(manifest: &Value) -> Value {
    let member = |(key, member)| (format!("f:{key}"), fields(member));
    let item =
        |item: &Value| Some((format!("k:{}", json!({"name": item.get("name")?})), fields(item)));
    match manifest {
        Value::Object(members) => members.iter().map(member).collect(),
        Value::Array(items) => items.iter().filter_map(item).collect(),
        _ => json!({}),
    }
}

/// The API server stores no empty map or list.
pub fn pruned(value: &Value) -> Value {
    let is_kept = |(_, member): &(&String, Value)| ![json!({}), json!([])].contains(member);
    match value {
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key, pruned(member))).filter(is_kept).collect()
        }
        Value::Array(items) => items.iter().map(pruned).collect(),
        other => other.clone(),
    }
}

fn assert_storable(container: &Value) {
    for variable in container["env"].as_array().into_iter().flatten() {
        assert!(variable["value"].is_null() || variable["valueFrom"].is_null(), "{variable}");
    }
    for resource in ["cpu", "memory"] {
        let amount = |side: &str| {
            let text = container["resources"][side][resource].as_str()?;
            Some(millis(text))
        };
        assert!(
            amount("limits").is_none() || amount("requests") <= amount("limits"),
            "{container}"
        );
    }
}
