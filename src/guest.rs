//! The waPC functions that Kubewarden calls, and the host calls that the policy makes.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    CanIRequest, GetResourceRequest, ListResourcesByNamespaceRequest, ResourceAttributes,
    SubjectAccessReview,
};
use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde::{Deserialize, Serialize};
use simdutf8::basic::from_utf8;
use wapc_guest::{CallResult, host_call, register_function};

use crate::facade::{self, Cluster, Permission, Policy, Unavailable, Wanted};

#[expect(unsafe_code, reason = "only the attribute, which exports the name that hosts call")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    Ok(facade::validate(from_utf8(payload).unwrap_or_default(), &Host).into_bytes())
}

/// The SDK's own helper would repeat the whole payload in its error.
fn validate_settings(payload: &[u8]) -> CallResult {
    let error = Policy::new(from_utf8(payload).unwrap_or_default()).err();
    let message = error.map(|error| error.to_string());
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

struct Host;

impl Cluster for Host {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = GetResourceRequest {
            api_version: wanted.api_version.to_owned(),
            kind: wanted.kind.to_owned(),
            name: wanted.name.to_owned(),
            namespace: (!wanted.namespace.is_empty()).then(|| wanted.namespace.to_owned()),
            // Any other object was often written a moment ago, by the same apply or submit.
            disable_cache: wanted.kind != "Namespace",
            field_masks: None,
        };
        call("get_resource", &request)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = ListResourcesByNamespaceRequest {
            api_version: wanted.api_version.to_owned(),
            kind: wanted.kind.to_owned(),
            namespace: wanted.namespace.to_owned(),
            label_selector: None,
            field_selector: None,
            field_masks: None,
        };
        call("list_resources_by_namespace", &request)
    }

    fn allows(&self, permission: &Permission) -> Result<bool, Unavailable> {
        let (namespace, name) = permission.service_account.split_once('/').unwrap_or_default();
        let accounts = "system:serviceaccounts";
        let groups =
            [accounts.into(), format!("{accounts}:{namespace}"), "system:authenticated".into()];
        let subject_access_review = SubjectAccessReview {
            user: format!("system:serviceaccount:{namespace}:{name}"),
            groups: Some(groups.into()),
            resource_attributes: ResourceAttributes {
                namespace: Some(permission.namespace.to_owned()),
                resource: permission.resource.to_owned(),
                verb: permission.verb.to_owned(),
                ..ResourceAttributes::default()
            },
        };
        // A cached yes could outlive the grant, and a list would then hang.
        let status = call("can_i", &CanIRequest { subject_access_review, disable_cache: true })?;
        let status: ReviewStatus =
            serde_json::from_str(&status).map_err(|_| Unavailable::Failed)?;
        Ok(status.allowed)
    }
}

#[derive(Deserialize)]
struct ReviewStatus {
    allowed: bool,
}

fn call(operation: &str, request: &impl Serialize) -> Result<String, Unavailable> {
    let request = serde_json::to_vec(request).map_err(|_| Unavailable::Failed)?;
    let answer = host_call("kubewarden", "kubernetes", operation, &request)
        .map_err(|error| Unavailable::from_kubewarden(&error.to_string()))?;
    String::from_utf8(answer).map_err(|_| Unavailable::Failed)
}
