//! The waPC functions that Kubewarden calls.

mod host;

use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::{accept_request, protocol_version_guest};
use simdutf8::basic::from_utf8;
use wapc_guest::{CallResult, register_function};

use crate::engine;
use crate::library::Policy;
use host::Host;

#[expect(unsafe_code, reason = "only the attribute, which exports the name that hosts call")]
#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

/// The SDK's `ValidationRequest` is not used, since its errors repeat the payload.
fn validate(payload: &[u8]) -> CallResult {
    let response = engine::respond(from_utf8(payload).unwrap_or_default(), &Host);
    // The SDK's response would rebuild a patched object, where ours keeps the request's own bytes.
    if response.mutated_object.is_some() {
        return Ok(serde_json::to_vec(&response)?);
    }
    if response.accepted && response.warnings.is_none() {
        return accept_request();
    }
    let audit = response.audit_annotations.map(|entries| entries.0.into_iter());
    Ok(serde_json::to_vec(&ValidationResponse {
        accepted: response.accepted,
        message: response.message,
        code: response.code,
        mutated_object: None,
        audit_annotations: audit
            .map(|it| it.map(|(rule, text)| (rule.to_string(), text)).collect()),
        warnings: response.warnings,
    })?)
}

fn validate_settings(payload: &[u8]) -> CallResult {
    let message =
        Policy::new(from_utf8(payload).unwrap_or_default()).err().map(|it| it.to_string());
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}
