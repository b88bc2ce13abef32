//! What must hold of every answer, whatever the input.
//!
//! The checks see only JSON, as Kubewarden does, and take their bounds from the docs.

mod patch;
mod repair;
mod response;
mod task_groups;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};
use spark_sizing_policy::{Cluster, Unavailable, Wanted, validate};

/// Answers every look-up with one object.
pub struct Answer<'a>(pub &'a str);

impl Cluster for Answer<'_> {
    fn get(&self, _: &Wanted) -> Result<String, Unavailable> {
        Ok(self.0.to_owned())
    }

    fn list(&self, _: &Wanted) -> Result<String, Unavailable> {
        Ok(format!(r#"{{"items": [{}]}}"#, self.0))
    }
}

/// The only call into the library.
fn respond(payload: &str, lookup: &Answer) -> String {
    validate(payload, lookup)
}

/// Checks the answer to a payload, and to the requests that would follow a patch.
pub fn admit(payload: &str, lookup: &Answer) {
    check(payload, &|payload| respond(payload, lookup));
}

/// Creates an object with every fix on.
pub fn create(group: &str, kind: &str, object: &Value, lookup: &Answer) {
    let fixes = [
        "worker-unsized",
        "missing-limits",
        "memory-headroom",
        "ceiling",
        "queue-undercount",
        "task-group-mismatch",
    ];
    let rules: Value = fixes.into_iter().map(|rule| (rule, "fix")).collect();
    let ceilings = json!({"application": {"executors": 100}});
    let capacity = json!({"queues": true, "quotas": true});
    let settings = json!({"lookups": true, "repairConf": true, "rules": rules, "ceilings": ceilings, "capacity": capacity});
    let kind = json!({"group": group, "kind": kind});
    let request =
        json!({"kind": kind, "operation": "CREATE", "namespace": "jobs", "object": object});
    let payload = json!({"request": request, "settings": settings});
    admit(&payload.to_string(), lookup);
}

fn check(payload: &str, policy: &dyn Fn(&str) -> String) {
    let patched = response::check(&policy(payload)).patched;
    let Some((patched, payload)) = patched.zip(as_kubernetes_sends(payload)) else { return };
    let patched: Value = serde_json::from_str(&patched).expect("the patched object is not JSON");
    let request = &payload["request"];
    assert_ne!(payload["settings"]["mutate"], false, "patched without mutate");
    assert_ne!(request["subResource"], "resize", "patched a resize");
    let kind = request["kind"]["kind"].as_str().unwrap_or_default();
    if repair::KINDS.contains(&kind) && request["operation"] == "CREATE" {
        assert!(
            payload["settings"].to_string().contains(r#""repairConf":true"#),
            "repaired without repairConf"
        );
    }
    patch::check(request, &patched);
    if request["operation"] != "CREATE" {
        return;
    }

    let after = |operation: &str, object: &Value, old: Option<&Value>| {
        let mut payload = payload.clone();
        payload["request"]["operation"] = operation.into();
        payload["request"]["object"] = object.clone();
        payload["request"]["oldObject"] = json!(old);
        let answer = response::check(&policy(&payload.to_string()));
        assert!(answer.accepted, "denied what it had admitted: {patched}");
        answer.patched.map(|object| serde_json::from_str::<Value>(&object).unwrap())
    };
    assert_eq!(after("CREATE", &patched, None), None, "patched a second time: {patched}");
    if !["Pod", "ConfigMap"].contains(&kind) && patch::is_first(request) {
        let applied = after("UPDATE", &request["object"], Some(&patched));
        assert_eq!(applied.as_ref(), Some(&patched), "applying the manifest again changed it");
    }
}

/// `None` for text that no API server sends, and that readers may take in different ways.
fn as_kubernetes_sends(payload: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(payload).ok()?;
    // A key that is given twice is written back once.
    let has_unique_keys = members(payload) == members(&value.to_string());
    (has_unique_keys && value["request"]["object"].is_object()).then_some(value)
}

/// Counts the colons outside strings.
fn members(json: &str) -> usize {
    let unescaped = json.replace(r"\\", "").replace(r#"\""#, "");
    unescaped.split('"').step_by(2).map(|outside| outside.matches(':').count()).sum()
}
