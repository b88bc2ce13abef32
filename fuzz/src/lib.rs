//! What must hold of every answer, whatever the input.

use serde_json::{Value, json};
use spark_sizing_policy::admission::{Response, review};
use spark_sizing_policy::limits;
use spark_sizing_policy::workload::lookup::{Kind, Lookup, LookupError};

/// Answers every look-up with one object.
pub struct Answer<'a>(pub &'a str);

impl Lookup for Answer<'_> {
    fn get(&self, _: Kind, _: &str, _: &str) -> Result<String, LookupError> {
        Ok(self.0.to_owned())
    }
}

/// Checks that the answer is bounded and printable, and returns the patched object if there is one.
pub fn admit(payload: &str, lookup: &Answer) -> Option<String> {
    let response = Response::from(review(payload, lookup));
    assert_eq!(response.accepted, response.message.is_none());
    assert!(response.accepted || response.mutated_object.is_none());
    let most_bytes = (limits::FINDINGS + 1) * (limits::FINDING_BYTES + 1);
    let warnings = response.warnings.iter().flatten().map(|text| (text, limits::WARNING_BYTES));
    for (text, limit) in warnings.chain(response.message.iter().map(|text| (text, most_bytes))) {
        assert!(text.len() <= limit && !text.contains(char::is_control), "{text:?}");
    }
    response.mutated_object.map(|object| serde_json::to_string(&object).unwrap())
}

/// Also checks that admitting the result changes nothing more.
pub fn create(group: &str, kind: &str, object: &Value, lookup: &Answer) {
    let rules = json!({"worker-unsized": "fix", "missing-limits": "fix", "memory-headroom": "fix"});
    let payload = |object: &Value| {
        let kind = json!({"group": group, "kind": kind});
        let request = json!({"kind": kind, "operation": "CREATE", "object": object});
        json!({"request": request, "settings": {"lookups": true, "rules": rules}}).to_string()
    };
    if let Some(patched) = admit(&payload(object), lookup) {
        let again = admit(&payload(&serde_json::from_str(&patched).unwrap()), lookup);
        assert_eq!(again, None, "{object} first became {patched}");
    }
}
