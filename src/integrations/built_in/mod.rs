//! Kubernetes' own kinds.

mod additions;
mod driver_config_map;
mod joined_group;
mod orphaned_values;
mod pod;
mod pod_resize;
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
    ],
    lookups: &[
        LookedUp::by_name(Kind::CONFIG_MAP, "configmaps"),
        LookedUp {
            purpose: LookupPurpose::NamespaceLabels,
            ..LookedUp::by_name(Kind::NAMESPACE, "namespaces")
        },
        LookedUp::by_name(Kind::POD, "pods"),
        LookedUp { is_listed: true, ..LookedUp::by_name(capacity::QUOTA, "resourcequotas") },
        LookedUp { is_listed: true, ..LookedUp::by_name(capacity::LIMIT_RANGE, "limitranges") },
    ],
    ..Integration::EMPTY
};
