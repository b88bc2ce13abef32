//! One verdict at every stage: whatever would deny a pod is said of the first object that shows it.

mod captures;
mod job;
mod jobs;
mod repaired;
mod replicas;

use std::collections::BTreeSet;

use crate::support::*;

type Rules = BTreeSet<String>;

fn rules_in(text: &str) -> Rules {
    let is_id = |id: &&str| id.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let bracketed = text.split('[').filter_map(|rest| Some(rest.split_once("] ")?.0));
    bracketed.filter(is_id).map(str::to_owned).collect()
}

fn denied_by(outcome: &Outcome) -> Rules {
    rules_in(outcome.response.message.as_deref().unwrap_or_default())
}

fn warned_by(outcome: &Outcome) -> Rules {
    outcome.response.warnings.iter().flatten().flat_map(|warning| rules_in(warning)).collect()
}

/// Thousandths of a CPU, or MiB. The library's own parser is under test, so it is not used.
fn amount(quantity: &Value) -> u64 {
    let Some(text) = quantity.as_str() else { return 0 };
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..] {
        "m" | "Mi" => 1,
        "" => 1000,
        "Gi" => 1024,
        _ => panic!("{text} has a unit that these tests do not read"),
    };
    digits.parse::<u64>().unwrap() * unit
}

fn has_limit_under_request(pod: &Value) -> bool {
    let resources = &container(pod)["resources"];
    let mut limits = resources["limits"].as_object().into_iter().flatten();
    limits.any(|(name, limit)| amount(limit) < amount(&resources["requests"][name]))
}
