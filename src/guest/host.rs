//! Look-ups, as calls to Kubewarden.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    CanIRequest, GetResourceRequest, ListResourcesByNamespaceRequest, ResourceAttributes,
    SubjectAccessReview, can_i, get_resource,
};
use serde_json::value::RawValue;
use wapc_guest::host_call;

use crate::kubernetes::cluster::{Cluster, Permission, Unavailable, Wanted};

pub(super) struct Host;

impl Cluster for Host {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let object: Box<RawValue> = get_resource(&GetResourceRequest {
            api_version: wanted.api_version.into(),
            kind: wanted.kind.into(),
            name: wanted.name.into(),
            namespace: (!wanted.namespace.is_empty()).then(|| wanted.namespace.into()),
            // Any other object was often written a moment ago, by the same apply or submit.
            disable_cache: wanted.kind != "Namespace",
            field_masks: None,
        })
        .map_err(unavailable)?;
        Ok(Box::<str>::from(object).into())
    }

    /// The SDK's own call gives typed lists, which would add a quarter to the module.
    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = serde_json::to_vec(&ListResourcesByNamespaceRequest {
            api_version: wanted.api_version.into(),
            kind: wanted.kind.into(),
            namespace: wanted.namespace.into(),
            label_selector: None,
            field_selector: None,
            field_masks: None,
        });
        let request = request.map_err(unavailable)?;
        let list = host_call("kubewarden", "kubernetes", "list_resources_by_namespace", &request);
        String::from_utf8(list.map_err(unavailable)?).map_err(unavailable)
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

fn unavailable(error: impl ToString) -> Unavailable {
    Unavailable::from_kubewarden(&error.to_string())
}
