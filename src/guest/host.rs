//! Look-ups, the log and the time, as calls to Kubewarden.

use std::collections::BTreeSet;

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
            label_selector: wanted.narrowing.map(|it| it.label_selector.into()),
            field_selector: wanted.narrowing.map(|it| it.field_selector.into()),
            field_masks: wanted.narrowing.map(|it| {
                // Collecting would sort, and add a sort to the module.
                let mut masks = BTreeSet::new();
                masks.extend(it.field_masks.iter().map(|mask| (*mask).to_owned()));
                masks
            }),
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
        let disable_cache = !permission.may_be_cached;
        let status = can_i(CanIRequest { subject_access_review, disable_cache });
        Ok(status.map_err(unavailable)?.allowed)
    }

    /// The SDK's logger takes only flat values. A line that is lost denies nothing.
    fn log(&self, line: &str) {
        _ = host_call("kubewarden", "tracing", "log", line.as_bytes());
    }

    fn now(&self) -> i64 {
        let mut nanoseconds = 0;
        clock_time_get(REAL_TIME, 0, &mut nanoseconds);
        (nanoseconds / 1_000_000_000).cast_signed()
    }
}

const REAL_TIME: u32 = 0;

// The module's target has no clock, but Kubewarden gives every policy WASI's.
#[expect(unsafe_code, reason = "the host writes only the eight bytes that it is lent")]
#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    safe fn clock_time_get(clock: u32, precision: u64, nanoseconds: &mut u64) -> u32;
}

fn unparsed(operation: &str, request: &impl Serialize) -> Result<String, Unavailable> {
    let request = serde_json::to_vec(request).map_err(unavailable)?;
    let answer = host_call("kubewarden", "kubernetes", operation, &request).map_err(unavailable)?;
    String::from_utf8(answer).map_err(unavailable)
}

fn unavailable(error: impl ToString) -> Unavailable {
    Unavailable::from_kubewarden(&error.to_string())
}
