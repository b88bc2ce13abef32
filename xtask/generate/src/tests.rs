//! The stored files are the generated ones, and Kubewarden, Rancher and the module can use them.

use std::fs;

use serde_json::{Value, json};
use spark_sizing_policy::Policy;
use xtask::fixtures::repository;

use crate::files;
use crate::package::Package;

/// Of a ClusterAdmissionPolicy's spec in Kubewarden 1.36. The API server prunes any other, so a
/// misspelt `matchConditions` would send the policy everything.
const SPEC_FIELDS: &str = "allowInsideAdmissionControllerNamespace backgroundAudit \
    contextAwareResources failurePolicy matchConditions matchPolicy message mode module mutating \
    namespaceSelector objectSelector policyServer rules settings sideEffects timeoutEvalSeconds \
    timeoutSeconds";

fn load(path: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(repository(path)).unwrap()).unwrap()
}

fn package() -> Package {
    let metadata = load("metadata.yml");
    Package::at(metadata["annotations"]["io.kubewarden.policy.ociUrl"].as_str().unwrap()).unwrap()
}

/// The name and the spec of each policy in the plain files.
fn plain_policies() -> Vec<(String, Value)> {
    let files = files::all(&package()).unwrap().into_iter().filter(|it| it.is_edited_by_sites());
    let policies: Vec<_> = files
        .flat_map(|file| serde_saphyr::from_multiple::<Value>(&file.text).unwrap())
        .filter(|resource| resource["kind"] == "ClusterAdmissionPolicy")
        .map(|it| (it["metadata"]["name"].as_str().unwrap().into(), it["spec"].clone()))
        .collect();
    assert!(!policies.is_empty());
    policies
}

#[test]
fn no_generated_file_is_stale() {
    let mut files = files::all(&package()).unwrap();
    files.retain(|it| fs::read_to_string(repository(&it.path)).ok().as_ref() != Some(&it.text));
    let stale: Vec<_> = files.iter().map(|file| &file.path).collect();
    assert!(stale.is_empty(), "run `make generate`, for {stale:?}");
}

#[test]
fn a_stamp_keeps_a_sites_edits() {
    let edited = "spec:\n  module: registry://old/policy:v0\n  mode: monitor\n";
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        Package::at("new/policy").unwrap().stamp(edited),
        format!("spec:\n  module: registry://new/policy:v{version}\n  mode: monitor\n")
    );
}

#[test]
fn every_field_is_one_of_kubewardens() {
    for (name, spec) in plain_policies() {
        for key in spec.as_object().unwrap().keys() {
            assert!(SPEC_FIELDS.split(' ').any(|field| field == key), "{name}: {key}");
        }
    }
}

#[test]
fn settings_are_the_defaults_but_for_a_twins_mutate() {
    for (name, spec) in plain_policies() {
        let expected = json!({"mutate": !name.ends_with("-validate")});
        let settings = Policy::new(&spec["settings"].to_string()).unwrap();
        assert_eq!(Ok(settings), Policy::new(&expected.to_string()), "{name}");
    }
}

/// The audit scanner skips a whole policy if the cluster lacks one of its resources.
#[test]
fn an_optional_resource_has_a_policy_to_itself() {
    for (name, spec) in plain_policies() {
        if !["spark-sizing", "spark-sizing-validate"].contains(&name.as_str()) {
            assert_eq!(spec["rules"].as_array().unwrap().len(), 1, "{name}");
            assert_eq!(spec["rules"][0]["resources"].as_array().unwrap().len(), 1, "{name}");
        }
    }
}

#[test]
fn the_module_takes_each_default_and_option_of_the_form() {
    let form = load("questions-ui.yml");
    let questions = form["questions"].as_array().unwrap();
    assert!(!questions.is_empty());
    for question in questions {
        let options = question["options"].as_array().into_iter().flatten();
        for answer in options.chain([&question["default"]]) {
            let keys = question["variable"].as_str().unwrap().rsplit('.');
            let settings = keys.fold(answer.clone(), |inner, key| json!({key: inner}));
            assert_eq!(Policy::new(&settings.to_string()).err(), None);
        }
    }
}
