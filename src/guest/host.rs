//! Look-ups, as calls to Kubewarden.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    CanIRequest, GetResourceRequest, ListResourcesByNamespaceRequest, ResourceAttributes,
    SubjectAccessReview, can_i, get_resource,
};
use serde::Serialize;
use serde_json::value::RawValue;
use wapc_guest::host_call;

use crate::kubernetes::cluster::{Cluster, Permission, Unavailable, Wanted};

pub(super) struct Host;

impl Cluster for Host {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = GetResourceRequest {
            api_version: wanted.api_version.into(),
            kind: wanted.kind.into(),
            name: wanted.name.into(),
            namespace: (!wanted.namespace.is_empty()).then(|| wanted.namespace.into()),
            // Any other object was often written a moment ago, by the same apply or submit.
            disable_cache: wanted.kind != "Namespace",
            field_masks: None,
        };
        // The SDK parses each answer, which for the largest ConfigMaps is over the fuel budget.
        if wanted.kind == "ConfigMap" {
            return unparsed("get_resource", &request);
        }
        let object: Box<RawValue> = get_resource(&request).map_err(unavailable)?;
        Ok(Box::<str>::from(object).into())
    }

    /// The SDK's own call gives typed lists, which would add a quarter to the module.
    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = ListResourcesByNamespaceRequest {
            api_version: wanted.api_version.into(),
            kind: wanted.kind.into(),
            namespace: wanted.namespace.into(),
            label_selector: None,
            field_selector: None,
            field_masks: None,
        };
        unparsed("list_resources_by_namespace", &request)
    }

    fn allows(&self, permission: &Permission) -> Result<bool, Unavailable> {
        let (namespace, name) = permission.service_account.split_once('/').unwrap_or_default();
        let accounts = "system:serviceaccounts";
        let subject_access_review = SubjectAccessReview {
            user: format!("system:serviceaccount:{namespace}:{name}"),
            groups: Some(vec![
                accounts.into(),
                format!("{accounts}:{namespace}"),
                "system:authenticated".into(),
            ]),
            resource_attributes: ResourceAttributes {
                namespace: Some(permission.namespace.into()),
                resource: permission.resource.into(),
                verb: permission.verb.into(),
                ..ResourceAttributes::default()
            },
        };
        // A cached yes could outlive the grant, and a list would then hang.
        let status = can_i(CanIRequest { subject_access_review, disable_cache: true });
        Ok(status.map_err(unavailable)?.allowed)
    }
}

fn unparsed(operation: &str, request: &impl Serialize) -> Result<String, Unavailable> {
    let request = serde_json::to_vec(request).map_err(unavailable)?;
    let answer = host_call("kubewarden", "kubernetes", operation, &request).map_err(unavailable)?;
    String::from_utf8(answer).map_err(unavailable)
}

fn unavailable(error: impl ToString) -> Unavailable {
    Unavailable::from_kubewarden(&error.to_string())
}
