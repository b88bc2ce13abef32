//! What docs/reservations.md promises of YuniKorn's task groups: only their numbers change.

use serde_json::{Value, json};

const ANNOTATION: &str = "yunikorn.apache.org/task-groups";

/// Takes the numbers out of every list of groups in the object, by the names that
/// `spark-sizing/filled` uses. Each list stays, parsed, with its other keys.
pub fn take_numbers(object: &mut Value) -> Vec<(String, Value)> {
    let mut numbers = Vec::new();
    for (key, value) in object.as_object_mut().into_iter().flatten() {
        let text = value.as_str().filter(|_| key.ends_with(ANNOTATION));
        let parse =
            |text: &str| serde_json::from_str(if text.is_empty() { "[]" } else { text }).ok();
        match text.and_then(parse) {
            Some(Value::Array(mut groups)) => {
                groups.retain_mut(|group| take_from(group, &mut numbers));
                *value = groups.into();
            }
            _ => numbers.extend(take_numbers(value)),
        }
    }
    numbers
}

/// Whether more than its name is left of the group. Go takes a key in any letter case.
fn take_from(group: &mut Value, numbers: &mut Vec<(String, Value)>) -> bool {
    let Some(members) = group.as_object_mut() else { return true };
    let mut take = |name: &str| {
        let key = members.keys().rfind(|key| key.eq_ignore_ascii_case(name))?.clone();
        members.remove(&key)
    };
    let name = take("name").unwrap_or_default();
    let path = format!("task-groups.{}", name.as_str().unwrap_or_default());
    numbers.extend(take("minMember").map(|count| (format!("{path}.minMember"), count)));
    let held = take("minResource").unwrap_or_default();
    for (resource, amount) in held.as_object().into_iter().flatten() {
        numbers.push((format!("{path}.minResource.{resource}"), amount.clone()));
    }
    let has_more = !members.is_empty();
    *group = json!([name, members]);
    has_more
}
