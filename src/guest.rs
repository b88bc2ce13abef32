//! The waPC functions that Kubewarden calls, and the one host call that the policy makes.

use kubewarden_policy_sdk::host_capabilities::kubernetes::GetResourceRequest;
use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use wapc_guest::{CallResult, host_call, register_function};

use crate::facade::{self, Cluster, Policy, Unavailable, Wanted};

#[expect(unsafe_code, reason = "only the attribute, which exports the name that hosts call")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    Ok(facade::validate(str::from_utf8(payload).unwrap_or_default(), &Host).into_bytes())
}

/// The SDK's own helper would repeat the whole payload in its error.
fn validate_settings(payload: &[u8]) -> CallResult {
    let error = Policy::new(str::from_utf8(payload).unwrap_or_default()).err();
    let message = error.map(|error| error.to_string());
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

struct Host;

impl Cluster for Host {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let is_namespace = wanted.kind == "Namespace";
        let request = GetResourceRequest {
            api_version: wanted.api_version.to_owned(),
            kind: wanted.kind.to_owned(),
            name: wanted.name.to_owned(),
            namespace: (!is_namespace).then(|| wanted.namespace.to_owned()),
            // Any other object was often written a moment ago, by the same apply or submit.
            disable_cache: !is_namespace,
            field_masks: None,
        };
        let request = serde_json::to_vec(&request).map_err(|_| Unavailable::Failed)?;
        let answer = host_call("kubewarden", "kubernetes", "get_resource", &request)
            .map_err(|error| Unavailable::from_kubewarden(&error.to_string()))?;
        String::from_utf8(answer).map_err(|_| Unavailable::Failed)
    }
}
