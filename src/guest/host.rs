//! Look-ups, as calls to Kubewarden.

use serde::{Deserialize, Serialize};
use wapc_guest::host_call;

use crate::facade::{Cluster, Permission, Unavailable, Wanted};

pub struct Host;

#[derive(Serialize)]
struct Get<'a> {
    api_version: &'a str,
    kind: &'a str,
    name: &'a str,
    namespace: Option<&'a str>,
    disable_cache: bool,
}

#[derive(Serialize)]
struct List<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: &'a str,
}

#[derive(Serialize)]
struct CanI<'a> {
    subject_access_review: Review<'a>,
    disable_cache: bool,
}

#[derive(Serialize)]
struct Review<'a> {
    user: &'a str,
    groups: &'a [&'a str],
    resource_attributes: Attributes<'a>,
}

#[derive(Serialize)]
struct Attributes<'a> {
    namespace: &'a str,
    resource: &'a str,
    verb: &'a str,
}

#[derive(Deserialize)]
struct ReviewStatus {
    allowed: bool,
}

impl Cluster for Host {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = Get {
            api_version: wanted.api_version,
            kind: wanted.kind,
            name: wanted.name,
            namespace: Some(wanted.namespace).filter(|namespace| !namespace.is_empty()),
            // Any other object was often written a moment ago, by the same apply or submit.
            disable_cache: wanted.kind != "Namespace",
        };
        call("get_resource", &request)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let request = List {
            api_version: wanted.api_version,
            kind: wanted.kind,
            namespace: wanted.namespace,
        };
        call("list_resources_by_namespace", &request)
    }

    fn allows(&self, permission: &Permission) -> Result<bool, Unavailable> {
        let (namespace, name) = permission.service_account.split_once('/').unwrap_or_default();
        let accounts = "system:serviceaccounts";
        let subject_access_review = Review {
            user: &format!("system:serviceaccount:{namespace}:{name}"),
            groups: &[accounts, &format!("{accounts}:{namespace}"), "system:authenticated"],
            resource_attributes: Attributes {
                namespace: permission.namespace,
                resource: permission.resource,
                verb: permission.verb,
            },
        };
        // A cached yes could outlive the grant, and a list would then hang.
        let status = call("can_i", &CanI { subject_access_review, disable_cache: true })?;
        let status: ReviewStatus =
            serde_json::from_str(&status).map_err(|_| Unavailable::Failed)?;
        Ok(status.allowed)
    }
}

fn call(operation: &str, request: &impl Serialize) -> Result<String, Unavailable> {
    let request = serde_json::to_vec(request).map_err(|_| Unavailable::Failed)?;
    let answer = host_call("kubewarden", "kubernetes", operation, &request)
        .map_err(|error| Unavailable::from_kubewarden(&error.to_string()))?;
    String::from_utf8(answer).map_err(|_| Unavailable::Failed)
}
