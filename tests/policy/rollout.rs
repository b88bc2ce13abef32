//! The stages in docs/rollout.md, and the preset `safe`, do what the docs say of them.

use std::fs;

use policy_host::fixtures::repository;
use spark_sizing_policy::{Rule, rules};

use crate::support::*;

/// Kubernetes refuses a pod with this finding, with or without the policy.
const REFUSED_ANYWAY: &str = "limit-below-request";

fn stages() -> Value {
    let blocks = code_blocks(&fs::read_to_string(repository("docs/rollout.md")).unwrap(), "yaml");
    serde_saphyr::from_str::<Value>(&blocks[0]).unwrap()["settings"].take()
}

fn safe_preset() -> Value {
    let yaml = fs::read_to_string(repository("deploy/chart/presets/safe.yaml")).unwrap();
    serde_saphyr::from_str(&yaml).unwrap()
}

fn is_denied_by(rule: Rule, findings: &[Value]) -> bool {
    findings.iter().any(|finding| finding["rule"] == rule.id() && finding["action"] == "deny")
}

#[test]
fn under_the_safe_settings_no_rule_denies_what_kubernetes_would_admit() {
    let safe = safe_preset();
    for rule in rules() {
        let (id, example) = (rule.id(), Example::of(rule));
        let action = safe["rules"][id].as_str().unwrap_or(rule.default_action());
        assert_ne!(action, "deny", "{id}");
        if rule.default_action() == "deny" {
            let denying = example.settings.merged(json!({"rules": {id: null}}));
            assert!(is_denied_by(rule, &example.failing(&denying)), "{id} proves nothing");
            assert_eq!(action, "warn", "{id}");
        }

        // The example's settings have the ceilings and ratios that it needs.
        let shown = json!({"rules": {id: if action == "ignore" { "warn" } else { action }}});
        let findings = example.failing(&example.settings.merged(safe.clone()).merged(shown));
        assert!(findings.iter().any(|finding| finding["rule"] == id), "{id}");
        let deniers: Vec<_> =
            rules().filter(|it| is_denied_by(*it, &findings)).map(Rule::id).collect();
        assert_eq!(deniers, Vec::from_iter((id == REFUSED_ANYWAY).then_some(id)), "{id}");
    }
}

#[test]
fn a_label_takes_a_namespace_through_the_stages() {
    let (stages, safe) = (stages(), safe_preset());
    assert_eq!(stages["profiles"][0]["settings"]["rules"], safe["rules"]);
    let unsized_worker = worker(&[(CORES, "2"), (POOL, "2g")], NONE, NONE);
    let over_limit = worker(&[(CORES, "2"), (POOL, "8g")], ["2", "4Gi"], ["", "4Gi"]);
    for (stage, is_fixed, is_denied) in
        [(None, false, false), (Some("safe"), true, false), (Some("enforced"), true, true)]
    {
        let labels: Value = stage.map(|stage| ("spark-sizing/stage", stage)).into_iter().collect();
        let cluster = [namespace("default", labels)];
        let [fixable, deniable] = [&unsized_worker, &over_limit]
            .map(|pod| create(pod).with(stages.clone()).among(&cluster).run());
        assert_eq!(
            (fixable.object["spec"] != unsized_worker["spec"], !deniable.response.accepted),
            (is_fixed, is_denied),
            "{stage:?}"
        );
        assert_eq!(fixable.rules(), ["missing-requests"]);
        assert!(is_denied || deniable.rules().contains(&"memory-over-limit"));
    }
}
