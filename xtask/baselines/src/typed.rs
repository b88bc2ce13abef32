//! Reads the SDK's request and a typed Pod, as most policies do, and then accepts.
#![cfg(target_arch = "wasm32")]

use k8s_openapi::api::core::v1::Pod;
use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::{accept_request, protocol_version_guest};
use wapc_guest::{CallResult, register_function};

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let review = ValidationRequest::<serde_json::Value>::new(payload)?;
    std::hint::black_box(serde_json::from_value::<Pod>(review.request.object).ok());
    accept_request()
}
