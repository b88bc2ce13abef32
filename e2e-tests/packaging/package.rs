//! metadata.yml against Cargo.toml, and artifacthub-pkg.yml against metadata.yml.

use std::process::Command;

use serde_json::{Value, json};

use crate::{STALE, annotation, items, load, parse, read, reference, root, text};

fn cargo_package() -> Value {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(root())
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = items(&metadata["packages"]).iter();
    let policy = packages.find(|package| package["name"] == "spark-sizing-policy");
    policy.unwrap().clone()
}

#[test]
fn the_three_descriptions_of_the_package_agree() {
    let (cargo, hub) = (cargo_package(), load("artifacthub-pkg.yml"));
    for (field, key) in [
        ("name", "title"),
        ("version", "version"),
        ("description", "description"),
        ("license", "license"),
    ] {
        let metadata = annotation(&format!("io.kubewarden.policy.{key}"));
        assert_eq!(cargo[field], metadata, "metadata.yml's {key}");
        assert_eq!(cargo[field], hub[field], "artifacthub-pkg.yml's {field}");
    }
    let keywords = annotation("io.artifacthub.keywords");
    assert_eq!(cargo["keywords"], json!(Vec::from_iter(keywords.split(", "))));
    assert_eq!(cargo["keywords"], hub["keywords"]);
    assert_eq!(hub["displayName"], annotation("io.artifacthub.displayName"));
}

#[test]
fn the_fuzz_targets_lock_this_version() {
    let entry =
        format!("name = \"spark-sizing-policy\"\nversion = \"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(read("fuzz/Cargo.lock").contains(&entry), "{STALE}");
}

#[test]
fn the_chart_has_this_version() {
    let chart = load("deploy/chart/Chart.yaml");
    for key in ["version", "appVersion"] {
        assert_eq!(chart[key], env!("CARGO_PKG_VERSION"), "{STALE}");
    }
}

#[test]
fn artifact_hub_describes_the_module() {
    let (hub, metadata) = (load("artifacthub-pkg.yml"), load("metadata.yml"));
    let field = |name: &str| text(&hub["annotations"][format!("kubewarden/{name}")]);

    let images = json!([{"name": "policy", "image": reference()}]);
    assert_eq!(hub["containersImages"], images, "{STALE}");
    assert!(field("questions-ui") == read("questions-ui.yml"), "{STALE}");
    assert_eq!(field("resources"), annotation("io.artifacthub.resources"));
    assert_eq!(parse(field("mutation")), metadata["mutating"]);
    for name in ["rules", "contextAwareResources"] {
        assert_eq!(parse(field(name)), metadata[name]);
    }
}
