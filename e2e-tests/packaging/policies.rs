//! policy.yaml and deploy/ against Kubewarden's CRD, the module's metadata and each other.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use spark_sizing_policy::Policy;

use crate::{STALE, items, load, parse, read, reference, text};

type HasType = fn(&Value) -> bool;

/// The fields of a ClusterAdmissionPolicy's spec in Kubewarden 1.36, by type. The API server
/// prunes any other, so a misspelt `matchConditions` would send the policy everything.
const SPEC_FIELDS: &[(HasType, &[&str])] = &[
    (
        Value::is_boolean,
        &["allowInsideAdmissionControllerNamespace", "backgroundAudit", "mutating"],
    ),
    (
        Value::is_string,
        &[
            "failurePolicy",
            "matchPolicy",
            "message",
            "mode",
            "module",
            "policyServer",
            "sideEffects",
        ],
    ),
    (Value::is_u64, &["timeoutEvalSeconds", "timeoutSeconds"]),
    (Value::is_array, &["contextAwareResources", "matchConditions", "rules"]),
    (Value::is_object, &["namespaceSelector", "objectSelector", "settings"]),
];

/// The spec of each policy that deploy/kustomization.yaml lists or offers, by name.
pub fn specs() -> BTreeMap<String, Value> {
    let kustomization = parse(&read("deploy/kustomization.yaml").replace("# - ", "- "));
    let mut specs = BTreeMap::new();
    for file in items(&kustomization["resources"]) {
        let yaml = read(format!("deploy/{}", text(file)));
        for policy in serde_saphyr::from_multiple::<Value>(&yaml).unwrap() {
            assert_eq!(policy["apiVersion"], "policies.kubewarden.io/v1");
            assert_eq!(policy["kind"], "ClusterAdmissionPolicy");
            let name = text(&policy["metadata"]["name"]).to_owned();
            assert_eq!(specs.insert(name, policy["spec"].clone()), None);
        }
    }
    specs
}

fn keys(map: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = map.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

/// Each API group and resource that some rules name.
pub fn resources(rules: &Value) -> BTreeSet<(String, String)> {
    let mut named = BTreeSet::new();
    for rule in items(rules) {
        for group in items(&rule["apiGroups"]) {
            let resources = items(&rule["resources"]).iter();
            named.extend(resources.map(|resource| (text(group).into(), text(resource).into())));
        }
    }
    named
}

#[test]
fn every_field_is_one_of_kubewardens() {
    for (name, spec) in specs() {
        for key in keys(&spec) {
            let field = SPEC_FIELDS.iter().find(|(_, names)| names.contains(&key));
            assert!(field.is_some_and(|(fits, _)| fits(&spec[key])), "{name}: {key}");
        }
        for required in ["module", "mutating", "rules"] {
            assert!(!spec[required].is_null(), "{name}: {required}");
        }
        for rule in items(&spec["rules"]) {
            assert_eq!(keys(rule), ["apiGroups", "apiVersions", "operations", "resources"]);
        }
        for condition in items(&spec["matchConditions"]) {
            assert_eq!(keys(condition), ["expression", "name"]);
        }
    }
}

#[test]
fn every_policy_runs_this_version_and_cannot_block_the_cluster() {
    // Kubewarden drops `matchLabels` here.
    let selector = json!({"matchExpressions": [
        {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]},
    ]});
    for (name, spec) in specs() {
        assert_eq!(spec["module"], format!("registry://{}", reference()), "{name}: {STALE}");
        assert_eq!(spec["failurePolicy"], "Ignore", "{name}");
        assert_eq!(spec["namespaceSelector"], selector, "{name}");
    }
}

#[test]
fn policy_yaml_has_the_modules_rules_and_needs_no_permissions() {
    let (spec, metadata) = (&load("policy.yaml")["spec"], load("metadata.yml"));
    assert_eq!(spec["rules"], metadata["rules"]);
    assert_eq!(spec["mutating"], metadata["mutating"]);
    assert_eq!(spec.get("contextAwareResources"), None);
}

/// The audit scanner skips a whole policy if the cluster lacks one of its resources.
#[test]
fn an_optional_resource_has_a_policy_to_itself() {
    let built_in = resources(&load("metadata.yml")["rules"]);
    for (name, spec) in specs() {
        let named = resources(&spec["rules"]);
        assert!(named.is_subset(&built_in) || named.len() == 1, "{name}");
    }
}

#[test]
fn settings_are_the_defaults_but_for_a_twins_mutate() {
    for (name, spec) in specs() {
        let expected = json!({"mutate": !name.ends_with("-validate")});
        let settings = Policy::new(&spec["settings"].to_string()).unwrap();
        assert_eq!(Ok(settings), Policy::new(&expected.to_string()), "{name}");
    }
}

#[test]
fn each_mutating_policy_has_a_twin_for_all_that_it_patches() {
    let specs = specs();
    for (name, spec) in specs.iter().filter(|(_, spec)| spec["mutating"] == true) {
        let twin = &specs[&format!("{name}-validate")];
        let mut patched = resources(&spec["rules"]);
        // A twin leaves out ConfigMaps, and their policy's first condition is about them.
        let left_out = usize::from(patched.remove(&(String::new(), "configmaps".into())));
        let conditions = &items(&spec["matchConditions"])[left_out..];
        assert_eq!(items(&twin["matchConditions"]), conditions, "{name}");
        assert_eq!(resources(&twin["rules"]), patched, "{name}");
        assert_eq!(twin["mutating"], false, "{name}");
    }
}

/// The kinds that a component of deploy/ adds to `contextAwareResources`.
fn kinds_added_by(component: &str) -> Vec<Value> {
    let patches = &load(&format!("deploy/{component}/kustomization.yaml"))["patches"];
    let steps = items(patches).iter().flat_map(|it| items(&parse(text(&it["patch"]))).to_vec());
    let added = |step: Value| match text(&step["path"]) {
        "/spec/contextAwareResources" => items(&step["value"]).to_vec(),
        "/spec/contextAwareResources/-" => vec![step["value"].clone()],
        _ => Vec::new(),
    };
    steps.flat_map(added).collect()
}

#[test]
fn each_component_grants_its_own_look_ups_and_no_more() {
    let mut all = Vec::new();
    for (component, verbs) in [
        ("lookups", json!(["get"])),
        ("capacity-queues", json!(["get"])),
        ("capacity-quotas", json!(["list", "watch"])),
    ] {
        let kinds = kinds_added_by(component);
        let needed = kinds.iter().map(|kind| {
            let (group, _) = text(&kind["apiVersion"]).split_once('/').unwrap_or_default();
            (group.to_owned(), format!("{}s", text(&kind["kind"]).to_lowercase()))
        });
        let rbac = read(format!("deploy/{component}/rbac.yaml"));
        let mut rules =
            items(&serde_saphyr::from_multiple::<Value>(&rbac).unwrap()[0]["rules"]).to_vec();
        if component == "capacity-quotas" {
            assert_eq!(rules.pop().unwrap()["resources"], json!(["subjectaccessreviews"]));
        }
        assert!(rules.iter().all(|rule| rule["verbs"] == verbs), "{component}");
        assert_eq!(resources(&rules.into()), needed.collect(), "{component}");
        all.extend(kinds);
    }
    assert_eq!(load("metadata.yml")["contextAwareResources"], json!(all));
}

#[test]
fn look_ups_get_a_longer_deadline_that_the_webhook_outlasts() {
    // Kubewarden's defaults.
    let (evaluation_seconds, webhook_seconds) = (2, 10);
    let patch = parse(text(&load("deploy/lookups/kustomization.yaml")["patches"][0]["patch"]));
    let step = items(&patch).iter().find(|step| step["path"] == "/spec/timeoutEvalSeconds");
    let deadline = step.unwrap()["value"].as_u64().unwrap();
    let timeout = load("policy.yaml")["spec"]["timeoutSeconds"].as_u64().unwrap_or(webhook_seconds);
    assert!(evaluation_seconds < deadline && deadline < timeout);
}
