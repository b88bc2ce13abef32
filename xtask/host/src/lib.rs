//! Runs a policy module as Kubewarden does: compiled once, then a fresh instance for each call.

pub mod dump;
pub mod large;
pub mod limits;
pub mod meter;
pub mod profiles;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wapc::WapcHost;
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};
pub use xtask::fixtures;

pub const GET: &str = "get_resource";
pub const LIST: &str = "list_resources_by_namespace";
pub const CAN_I: &str = "can_i";
pub const LOG: &str = "log";

/// A get, a list, a question of permission or a line for the log. Each leaves the others' fields empty.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct HostCall {
    /// One of [`GET`], [`LIST`], [`CAN_I`] and [`LOG`].
    pub operation: String,
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub disable_cache: bool,
    pub label_selector: Option<String>,
    pub field_selector: Option<String>,
    pub subject_access_review: Value,
    pub line: Value,
}

impl HostCall {
    /// Kubewarden's wording for an object that does not exist.
    pub fn not_found(&self) -> String {
        format!(
            "Cannot find {}/{} named '{}' inside of namespace '{:?}'",
            self.api_version, self.kind, self.name, self.namespace
        )
    }

    /// Kubewarden's wording for a kind outside `contextAwareResources`.
    pub fn not_granted(&self) -> String {
        format!(
            "Policy has not been granted access to Kubernetes {}/{} resources.",
            self.api_version, self.kind
        )
    }
}

/// The answer to `validate`.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Response {
    pub accepted: bool,
    pub message: Option<String>,
    pub code: Option<u16>,
    pub mutated_object: Option<Value>,
    pub audit_annotations: Option<BTreeMap<String, String>>,
    pub warnings: Option<Vec<String>>,
}

pub struct Policy(WasmtimeEngineProviderPre);

impl Policy {
    pub fn load(path: &Path) -> Result<Self> {
        let module = std::fs::read(path).with_context(|| {
            format!("{}: run `make annotated-policy.wasm` first", path.display())
        })?;
        let builder = WasmtimeEngineProviderBuilder::new().module_bytes(&module);
        Ok(Self(builder.build_pre()?))
    }

    /// Calls one waPC function. `cluster` answers look-ups, and is shown the log; any other host call is an error.
    pub fn call(
        &self,
        function: &str,
        payload: &[u8],
        cluster: impl Fn(&HostCall) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Result<Vec<u8>> {
        let callback = move |_, binding: &str, namespace: &str, operation: &str, payload: &[u8]| {
            if (binding, namespace, operation) == ("kubewarden", "tracing", LOG) {
                let line = serde_json::from_slice(payload)?;
                _ = cluster(&HostCall { operation: LOG.into(), line, ..HostCall::default() });
                return Ok(Vec::new());
            }
            let is_known = [GET, LIST, CAN_I].contains(&operation);
            if (binding, namespace) != ("kubewarden", "kubernetes") || !is_known {
                return Err(format!("unexpected host call {namespace}/{operation}").into());
            }
            let call = HostCall { operation: operation.into(), ..serde_json::from_slice(payload)? };
            let object = cluster(&call)?;
            Ok(serde_json::to_vec(&object)?)
        };
        let instance = Box::new(self.0.rehydrate(None)?);
        WapcHost::new(instance, Some(Box::new(callback)))
            .and_then(|host| host.call(function, payload))
            .map_err(|error| anyhow!("{function}: {error}"))
    }

    pub fn validate(
        &self,
        request: &Value,
        settings: &Value,
        cluster: impl Fn(&HostCall) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Result<Response> {
        let payload = fixtures::payload(request, settings);
        let response = self.call("validate", payload.as_bytes(), cluster)?;
        Ok(serde_json::from_slice(&response)?)
    }

    /// The message that refuses these settings, if they are invalid.
    pub fn settings_error(&self, settings: &Value) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Validity {
            valid: bool,
            message: Option<String>,
        }
        let payload = serde_json::to_vec(settings)?;
        let response = self.call("validate_settings", &payload, |get| Err(get.not_granted()))?;
        let validity: Validity = serde_json::from_slice(&response)?;
        Ok((!validity.valid).then(|| validity.message.unwrap_or_default()))
    }
}
