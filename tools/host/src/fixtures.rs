//! The repository's example manifests and captured requests, and requests made from them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The objects in `examples/<name>.yaml`.
pub fn example(name: &str) -> Result<Vec<Value>> {
    let path = repository(&format!("examples/{name}.yaml"));
    let yaml = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    Ok(serde_saphyr::from_multiple(&yaml)?)
}

/// One real run of `spark-submit`, from `tests/captures/<name>.json`.
#[derive(serde::Deserialize)]
pub struct Capture {
    pub spark: String,
    pub language: String,
    pub conf: serde_json::Map<String, Value>,
    pub error: Option<String>,
    pub requests: Vec<Value>,
}

impl Capture {
    pub fn load(name: &str) -> Result<Self> {
        let path = repository(&format!("tests/captures/{name}.json"));
        Ok(serde_json::from_slice(&fs::read(&path).with_context(|| path.display().to_string())?)?)
    }

    /// The first request for an object of this kind.
    pub fn first(&self, kind: &str) -> Result<Value> {
        let request = self.requests.iter().find(|request| request["kind"]["kind"] == kind);
        request.cloned().with_context(|| format!("the capture has no {kind}"))
    }
}

/// The AdmissionRequest for creating `object`, or for updating `old` to it.
pub fn request(object: &Value, old: Option<&Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
    let resource = format!("{}s", object["kind"].as_str().unwrap_or_default().to_lowercase());
    json!({
        "uid": "00000000-0000-4000-8000-000000000000",
        "kind": {"group": group, "version": version, "kind": object["kind"]},
        "resource": {"group": group, "version": version, "resource": resource},
        "name": object["metadata"]["name"].as_str().unwrap_or_default(),
        "namespace": object["metadata"]["namespace"].as_str().unwrap_or("default"),
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo": {"username": "admin"},
        "object": object,
        "oldObject": old,
    })
}

/// What Kubewarden passes to `validate`.
pub fn payload(request: &Value, settings: &Value) -> String {
    json!({"request": request, "settings": settings}).to_string()
}
