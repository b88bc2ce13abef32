//! Kubernetes' own kinds.

mod additions;
mod driver_config_map;
mod executor;
mod holding;
mod job;
mod joined_group;
mod orphaned_values;
mod pod;
mod pod_resize;
mod scale;
pub(crate) mod submission;
mod template;

use crate::kubernetes::Kind;
use crate::workload::{Integration, LookedUp, LookupPurpose, capacity};

pub(super) static INTEGRATION: Integration = Integration {
    name: "built-in",
    kinds: &[
        &pod::KIND,
        &pod_resize::KIND,
        &driver_config_map::KIND,
        &template::STATEFUL_SET,
        &template::DEPLOYMENT,
        &template::DAEMON_SET,
        &scale::OF_STATEFUL_SET,
        &scale::OF_DEPLOYMENT,
        &job::JOB,
        &job::CRON_JOB,
    ],
    lookups: &[
        LookedUp::by_name(Kind::CONFIG_MAP, "configmaps"),
        LookedUp {
            purpose: LookupPurpose::NamespaceLabels,
            ..LookedUp::by_name(Kind::NAMESPACE, "namespaces")
        },
        LookedUp { is_listed: true, ..LookedUp::by_name(Kind::POD, "pods") },
        LookedUp { is_listed: true, ..LookedUp::by_name(capacity::QUOTA, "resourcequotas") },
        LookedUp { is_listed: true, ..LookedUp::by_name(capacity::LIMIT_RANGE, "limitranges") },
        LookedUp::by_name(Kind { api_version: "apps/v1", kind: "StatefulSet" }, "statefulsets"),
        LookedUp::by_name(Kind { api_version: "apps/v1", kind: "Deployment" }, "deployments"),
    ],
    ..Integration::EMPTY
};
