//! Passes over the payload and keeps nothing: the least that a policy built on serde_json can cost.
#![cfg(target_arch = "wasm32")]

use kubewarden_policy_sdk::{accept_request, protocol_version_guest};
use serde::de::IgnoredAny;
use wapc_guest::register_function;

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", |payload| {
        serde_json::from_slice::<IgnoredAny>(payload)?;
        accept_request()
    });
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}
