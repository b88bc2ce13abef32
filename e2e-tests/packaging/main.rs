//! Holds the published files to each other, to Cargo.toml and to the settings.

mod package;
mod policies;
mod questions;
mod repairs;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

const STALE: &str = "run `make stamp`";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn parse(yaml: &str) -> Value {
    serde_saphyr::from_str(yaml).unwrap()
}

fn load(path: &str) -> Value {
    parse(&read(path))
}

fn documents(path: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(&read(path)).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn annotation(key: &str) -> String {
    text(&load("metadata.yml")["annotations"][key]).to_owned()
}

/// Where `make push` puts this version.
fn reference() -> String {
    let address = annotation("io.kubewarden.policy.ociUrl");
    format!("{address}:v{}", env!("CARGO_PKG_VERSION"))
}
