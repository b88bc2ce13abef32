//! The waPC functions that Kubewarden calls, and the one host call that the policy makes.

use kubewarden_policy_sdk::host_capabilities::kubernetes::GetResourceRequest;
use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use wapc_guest::{CallResult, host_call, register_function};

use crate::admission::{Response, review};
use crate::settings::Settings;
use crate::workload::lookup::{Kind, Lookup, LookupError};

#[expect(unsafe_code, reason = "only the attribute, which exports the name that hosts call")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let response = Response::from(review(str::from_utf8(payload).unwrap_or_default(), &Host));
    Ok(serde_json::to_vec(&response)?)
}

/// The SDK's own helper would repeat the whole payload in its error.
fn validate_settings(payload: &[u8]) -> CallResult {
    let message = Settings::parse(str::from_utf8(payload).unwrap_or_default()).err();
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

struct Host;

impl Lookup for Host {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<String, LookupError> {
        let request = GetResourceRequest {
            api_version: kind.api_version.to_owned(),
            kind: kind.kind.to_owned(),
            name: name.to_owned(),
            namespace: Some(namespace.to_owned()),
            // What is looked up was often written a moment ago, by the same apply or submit.
            disable_cache: true,
            field_masks: None,
        };
        let request = serde_json::to_vec(&request).map_err(|_| LookupError::Failed)?;
        let answer = host_call("kubewarden", "kubernetes", "get_resource", &request)
            .map_err(|error| LookupError::from_host(&error.to_string()))?;
        String::from_utf8(answer).map_err(|_| LookupError::Failed)
    }
}
