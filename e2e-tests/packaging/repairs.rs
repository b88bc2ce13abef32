//! deploy/repairs against the policies that it changes. tests/test_repairs_component.py renders it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use spark_sizing_policy::Policy;

use crate::policies::{resources, specs};
use crate::{items, load, parse, read, text};

const COMPONENT: &str = "deploy/repairs/kustomization.yaml";

/// The component's patches, each with its target.
fn patches() -> Vec<(Value, Value)> {
    let component = load(COMPONENT);
    let patches = items(&component["patches"]).iter();
    patches.map(|entry| (entry["target"].clone(), parse(text(&entry["patch"])))).collect()
}

/// The new name of each policy that gets one, by its old name.
fn renamed() -> BTreeMap<String, String> {
    let renames = patches().into_iter().filter(|(_, patch)| patch[0]["path"] == "/metadata/name");
    renames
        .map(|(target, patch)| (text(&target["name"]).into(), text(&patch[0]["value"]).into()))
        .collect()
}

#[test]
fn every_policy_gets_valid_settings_that_repair() {
    let (target, patch) = &patches()[0];
    let settings = &patch["spec"]["settings"];
    assert_eq!(*target, json!({"kind": "ClusterAdmissionPolicy"}));
    assert_eq!(settings["repairConf"], true);
    assert_eq!(Policy::new(&settings.to_string()).err(), None);
}

/// Kubewarden would leave a webhook configuration behind if `mutating` changed under one name.
#[test]
fn what_is_repaired_has_a_mutating_policy_or_one_with_a_new_name() {
    let repaired =
        ["configmaps", "sparkapplications", "scheduledsparkapplications", "sparkconnects"];
    let (specs, renamed) = (specs(), renamed());
    let must_change = specs.iter().filter(|(_, spec)| {
        let named = resources(&spec["rules"]);
        spec["mutating"] == false && named.iter().any(|(_, it)| repaired.contains(&it.as_str()))
    });
    assert_eq!(Vec::from_iter(must_change.map(|(name, _)| name)), Vec::from_iter(renamed.keys()));

    let new_names = BTreeSet::from_iter(renamed.values().filter(|name| !specs.contains_key(*name)));
    assert_eq!(new_names.len(), renamed.len());
}

/// Applying a manifest again is an update, which may differ from what is stored in any field.
#[test]
fn every_update_of_an_application_reaches_its_policy() {
    let specs = specs();
    for name in renamed().keys() {
        assert_eq!(specs[name]["rules"][0]["operations"], json!(["CREATE", "UPDATE"]), "{name}");
        assert_eq!(specs[name].get("matchConditions"), None, "{name}");
    }
}

#[test]
fn the_steps_delete_the_replaced_policies_and_no_other() {
    let component = read(COMPONENT);
    let words =
        component.lines().filter(|line| line.starts_with('#')).flat_map(str::split_whitespace);
    let deleted = BTreeSet::from_iter(words.filter(|word| word.starts_with("spark-sizing-")));
    assert_eq!(deleted, renamed().keys().map(String::as_str).collect());
}
