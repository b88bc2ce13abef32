//! What Kubewarden and the API server need of a response, and what the docs promise of its text.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

// The limits in docs/performance.md. One more finding says that there are others.
const FINDINGS: usize = 21;
const WARNING_BYTES: usize = 256;
const MESSAGE_BYTES: usize = FINDINGS * 513;

const MANUAL: &str = include_str!("../../docs/rules.md");
/// The ids that have no section in the manual.
const NOT_RULES: [&str; 2] = ["profile-unknown", "record-outdated"];

/// Kubewarden's `ValidationResponse`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Response {
    accepted: bool,
    message: Option<String>,
    code: Option<u16>,
    mutated_object: Option<Box<RawValue>>,
    audit_annotations: Option<BTreeMap<String, String>>,
    warnings: Option<Vec<String>>,
}

pub struct Verdict {
    pub accepted: bool,
    pub patched: Option<String>,
}

pub fn check(json: &str) -> Verdict {
    let Response { accepted, message, code, mutated_object, audit_annotations, warnings } =
        serde_json::from_str(json).expect("Kubewarden cannot read the response");
    if accepted {
        assert_eq!((&message, code), (&None, None), "admitted with an error");
    } else {
        assert!(message.is_some() && code == Some(400), "denied without a message and code 400");
        assert!(mutated_object.is_none(), "denied and patched");
    }

    let (audit, warnings) = (audit_annotations.unwrap_or_default(), warnings.unwrap_or_default());
    assert!(warnings.len() <= FINDINGS, "too many warnings");
    warnings.iter().for_each(|warning| check_text(warning, WARNING_BYTES));
    message.iter().chain(audit.values()).for_each(|text| check_text(text, MESSAGE_BYTES));

    let denial = message.iter().filter(|message| !message.starts_with("invalid settings: "));
    for finding in warnings.iter().chain(denial) {
        assert!(audit.contains_key(rule_of(finding)), "not in the audit annotations: {finding}");
    }
    for (key, findings) in &audit {
        assert_eq!(key, rule_of(findings), "audited under another rule");
    }
    Verdict { accepted, patched: mutated_object.map(|object| object.get().to_owned()) }
}

fn check_text(text: &str, most_bytes: usize) {
    assert!(text.len() <= most_bytes, "too long: {text:?}");
    assert!(!text.contains(char::is_control), "not one printable line: {text:?}");
}

/// An id must be in the manual. It is also the key of an audit annotation, so a Kubernetes name.
fn rule_of(finding: &str) -> &str {
    let id = finding.strip_prefix('[').and_then(|rest| Some(rest.split_once("] ")?.0));
    let is_name = |id: &&str| {
        (1..=63).contains(&id.len()) && id.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let is_documented = |id: &&str| {
        NOT_RULES.contains(id) || MANUAL.lines().any(|line| line.strip_prefix("## ") == Some(id))
    };
    id.filter(is_name)
        .filter(is_documented)
        .unwrap_or_else(|| panic!("no rule's id starts {finding:?}"))
}
