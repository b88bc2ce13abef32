//! Lays a profile over the top level, and both over the defaults, and reads the result.

use serde::Deserialize;

use super::checks::at_most;
use super::fields::{Action, Settings};
use crate::kubernetes::Node;
use crate::{limits, text};

/// A rule, as far as the settings need to know it.
pub(crate) struct RuleOption {
    pub id: &'static str,
    pub has_fix: bool,
}

/// The top level, from text that starts with it.
///
/// Every request that is Spark's pays for this, and most settings need no laying over anything.
pub(super) fn top_level(json: &str, rules: &[RuleOption]) -> Result<Settings, String> {
    read(json).and_then(|it| checked(it, rules)).or_else(|_| merged(vec![read(json)?], rules))
}

/// Each layer goes over the one before, key by key. `null` gives a key its default.
pub(super) fn merged(layers: Vec<Node>, rules: &[RuleOption]) -> Result<Settings, String> {
    let defaults = serde_json::to_string(&Settings::default()).unwrap_or_default();
    let mut defaults: Node = read(&defaults)?;
    let mut merged = defaults.clone();
    for layer in layers {
        lay(layer, &mut merged, Some(&mut defaults), "")?;
    }
    checked(read(&serde_json::to_string(&merged).unwrap_or_default())?, rules)
}

fn lay<'a>(
    mut layer: Node<'a>,
    under: &mut Node<'a>,
    mut default: Option<&mut Node<'a>>,
    path: &str,
) -> Result<(), String> {
    let is_map = |node: &Node| node.raw().is_none_or(|json| json.starts_with('{'));
    match default.as_deref() {
        Some(default) if layer.raw() == Some("null") => *under = default.clone(),
        Some(map) if is_map(map) => {
            let json = text::name(layer.raw().unwrap_or_default());
            let members =
                layer.entries().ok_or_else(|| at(path, &format!("must be a map, not {json}")))?;
            for (key, member) in std::mem::take(&mut members.0) {
                let default = default.as_deref_mut().and_then(|default| default.member(&key));
                if let Some(under) = under.at(&[&key]) {
                    lay(member, under, default, &within(path, &key))?;
                }
            }
        }
        _ => *under = layer,
    }
    Ok(())
}

/// The value that `json` starts with. The error starts with the path to the fault.
pub(super) fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    let deserializer = &mut serde_json::Deserializer::from_str(json);
    serde_path_to_error::deserialize(deserializer).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.inner().to_string());
        // The position is in text that the user never saw.
        let fault = message.rsplit_once(" at line ").map_or(&*message, |(fault, _)| fault);
        let path = text::printable(path.trim_matches(['.', '?']), limits::WARNING_BYTES);
        at(&path, &text::printable(fault, limits::TERM_BYTES))
    })
}

/// What no one field can tell.
fn checked(mut settings: Settings, rules: &[RuleOption]) -> Result<Settings, String> {
    for (id, action) in &settings.rules {
        let Some(rule) = rules.iter().find(|rule| rule.id == id) else {
            let ids: Vec<&str> = rules.iter().map(|rule| rule.id).collect();
            return Err(format!(
                "rules.{}: unknown key; allowed: {}",
                text::name(id),
                ids.join(", ")
            ));
        };
        if *action == Some(Action::Fix) && !rule.has_fix {
            return Err(format!("rules.{id}: must be one of ignore, warn, deny, not \"fix\""));
        }
    }
    settings.rules.retain(|_, action| action.is_some());
    let capacity = &settings.capacity;
    for (key, is_on) in [("queues", capacity.queues), ("quotas", capacity.quotas)] {
        if is_on && !settings.lookups {
            return Err(format!("capacity.{key}: needs lookups: true"));
        }
    }
    at_most(limits::NODE_SHAPES, capacity.nodes.len()).map_err(|it| at("capacity.nodes", &it))?;
    at_most(limits::PROFILES, settings.profiles.len()).map_err(|it| at("profiles", &it))?;
    Ok(settings)
}

fn within(path: &str, key: &str) -> String {
    if path.is_empty() { text::name(key) } else { format!("{path}.{}", text::name(key)) }
}

pub(super) fn at(path: &str, fault: &str) -> String {
    format!("{}: {fault}", if path.is_empty() { "settings" } else { path })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const RULES: [RuleOption; 1] = [RuleOption { id: "ceiling", has_fix: false }];

    fn laid(layers: &[&str]) -> Result<Settings, String> {
        merged(layers.iter().map(|json| read(json).unwrap()).collect(), &RULES)
    }

    #[rstest]
    #[case::a_map_goes_key_by_key(
        [r#"{"headroom": {"factor": 1, "minimum": 0}}"#, r#"{"headroom": {"factor": 2}}"#],
        r#"{"headroom": {"factor": 2, "minimum": 0}}"#
    )]
    #[case::a_list_replaces(
        [r#"{"capacity": {"nodes": [{"cpu": 1}]}}"#, r#"{"capacity": {"nodes": [{"cpu": 2}]}}"#],
        r#"{"capacity": {"nodes": [{"cpu": 2}]}}"#
    )]
    #[case::null_is_the_default(
        [r#"{"enforce": false, "rules": {"ceiling": "warn"}}"#, r#"{"enforce": null, "rules": {"ceiling": null}}"#],
        "{}"
    )]
    fn a_layer_goes_over_the_one_before(#[case] layers: [&str; 2], #[case] flat: &str) {
        assert_eq!(laid(&layers).unwrap(), top_level(flat, &RULES).unwrap());
    }

    #[rstest]
    #[case(r#"{"ceilings": {"pod": []}}"#, "ceilings.pod: must be a map")]
    #[case(r#"{"celings": null}"#, "celings: unknown field")]
    #[case(r#"{"rules": {"ceiling": "fix"}}"#, "rules.ceiling: must be one of ignore, warn, deny")]
    fn a_fault_starts_with_its_path(#[case] json: &str, #[case] start: &str) {
        let fault = laid(&[json]).unwrap_err();
        assert!(fault.starts_with(start), "{fault}");
    }
}
