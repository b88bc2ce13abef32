//! Real runs of `spark-submit`, under strict settings.

use std::fs;

use policy_host::fixtures::{self, Capture};

use super::*;

/// The preset `strict` with ceilings, and stricter settings.
fn strict_settings() -> Vec<Value> {
    let preset =
        fs::read_to_string(fixtures::repository("deploy/chart/presets/strict.yaml")).unwrap();
    let strict = serde_saphyr::from_str::<Value>(&preset).unwrap().merged(json!({"ceilings": {
        "pod": {"cpu": 16, "memory": "128Gi"},
        "application": {"cpu": 400, "memory": "2Ti", "executors": 200},
    }}));
    assert_eq!(strict["rules"]["memory-headroom"], "deny");

    let variants = [
        json!({}),
        json!({"headroom": {"factor": 0.25}}),
        json!({"headroom": {"factor": 0.5}}),
        json!({"headroom": {"minimum": "1Gi"}}),
        json!({"oversubscription": {"maxCpuRatio": 1}}),
        json!({"ceilings": {"pod": {"cpu": 1, "memory": "6Gi"}}}),
        json!({"rules": {"memory-headroom": "fix"}, "headroom": {"factor": 0.5},
            "ceilings": {"pod": {"memory": "6Gi"}}}),
    ];
    let with_and_without_lookups = |variant: Value| {
        [true, false].map(|lookups| strict.merged(variant.merged(json!({"lookups": lookups}))))
    };
    variants.into_iter().flat_map(with_and_without_lookups).collect()
}

/// The first object to be denied, and the message.
fn refusal(capture: &Capture, settings: &Value) -> Option<(Value, String)> {
    let mut stored = Vec::new();
    for request in &capture.requests {
        let outcome = replay(request).among(&stored).with(settings.clone()).run();
        match outcome.response.message {
            Some(message) => return Some((outcome.object, message)),
            None => stored.insert(0, outcome.object),
        }
    }
    None
}

#[test]
fn no_real_run_is_refused_only_at_an_executor() {
    let (tally, mut late) = (Tally::default(), Vec::new());
    let all_settings = strict_settings();
    for name in CAPTURES {
        let capture = Capture::load(name).unwrap();
        for settings in &all_settings {
            let Some((object, message)) = refusal(&capture, settings) else {
                tally.count("admitted");
                continue;
            };
            tally.count("refused");
            rules_in(&message).iter().for_each(|rule| tally.count(rule));
            if pod_of(&object)["metadata"]["labels"]["spark-role"] == "executor" {
                late.push(format!("{name}: {message}"));
            }
        }
    }
    tally.assert_at_least(&[
        ("admitted", 40),
        ("refused", 120),
        ("memory-headroom", 40),
        ("ceiling", 10),
        ("oversubscription", 10),
    ]);
    assert!(late.is_empty(), "{} refusals came only at an executor: {late:#?}", late.len());
}
