//! policy.yaml and deploy/ against Kubewarden's CRD, the module's metadata and each other.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use spark_sizing_policy::Policy;

use crate::{STALE, documents, items, load, parse, read, reference, text};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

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
        let resources = documents(&format!("deploy/{}", text(file)));
        for policy in resources.iter().filter(|it| it["apiVersion"] != RBAC) {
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
fn policy_yaml_has_the_modules_rules() {
    let (spec, metadata) = (&specs()["spark-sizing"], load("metadata.yml"));
    assert_eq!(spec["rules"], metadata["rules"]);
    assert_eq!(spec["mutating"], metadata["mutating"]);
}

#[test]
fn volcanos_file_repeats_policy_yamls_policy() {
    let policy = load("deploy/volcano.yaml");
    assert_eq!(policy["spec"], specs()[text(&policy["metadata"]["name"])]);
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

/// Each verb, API group and resource that a file's ClusterRole grants.
fn grants(path: &str) -> BTreeSet<(String, (String, String))> {
    let role = documents(path).into_iter().find(|it| it["kind"] == "ClusterRole").unwrap();
    let mut grants = BTreeSet::new();
    for rule in items(&role["rules"]) {
        for resource in resources(&json!([rule])) {
            let verbs = items(&rule["verbs"]).iter();
            grants.extend(verbs.map(|verb| (text(verb).to_owned(), resource.clone())));
        }
    }
    grants
}

/// The grants without which one of these kinds cannot be looked up.
fn needed_for(kinds: &[Value]) -> BTreeSet<(String, (String, String))> {
    let mut needed = BTreeSet::new();
    let mut need = |verb: &str, group: &str, resource: &str| {
        needed.insert((verb.to_owned(), (group.to_owned(), resource.to_owned())));
    };
    for kind in kinds {
        let (group, _) = text(&kind["apiVersion"]).split_once('/').unwrap_or_default();
        let resource = format!("{}s", text(&kind["kind"]).to_lowercase());
        need("get", group, &resource);
        if ["limitranges", "resourcequotas"].contains(&resource.as_str()) {
            need("list", group, &resource);
            need("watch", group, &resource);
            need("create", "authorization.k8s.io", "subjectaccessreviews");
        }
    }
    needed
}

#[test]
fn policy_yaml_and_the_queues_component_grant_their_look_ups_and_no_more() {
    let specs = specs();
    let usual = items(&specs["spark-sizing"]["contextAwareResources"]);
    for (name, spec) in &specs {
        assert_eq!(items(&spec["contextAwareResources"]), usual, "{name}");
    }
    assert_eq!(grants("policy.yaml"), needed_for(usual));

    let component = load("deploy/capacity-queues/kustomization.yaml");
    let steps = parse(text(&component["patches"][1]["patch"]));
    let added = Vec::from_iter(items(&steps).iter().map(|step| step["value"].clone()));
    assert_eq!(grants("deploy/capacity-queues/rbac.yaml"), needed_for(&added));
    assert_eq!(load("metadata.yml")["contextAwareResources"], json!([usual, &added].concat()));
}

/// Past its own deadline Kubewarden denies, and past the webhook's `failurePolicy` decides. It
/// refuses a policy whose deadline is the later one.
#[test]
fn look_ups_have_as_long_as_the_webhook_waits() {
    let default_webhook_seconds = 10;
    for (name, spec) in specs() {
        let timeout = spec["timeoutSeconds"].as_u64().unwrap_or(default_webhook_seconds);
        assert_eq!(spec["timeoutEvalSeconds"], timeout, "{name}");
    }
}
