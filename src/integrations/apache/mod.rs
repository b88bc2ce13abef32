//! Apache's spark-kubernetes-operator.

mod application;
mod cluster;
pub(super) mod queueing;

use crate::workload::{Integration, LookedUp};

pub(super) static INTEGRATION: Integration = Integration {
    name: "apache",
    kinds: &[&application::KIND, &cluster::KIND],
    lookups: &[
        LookedUp::by_name(application::OPERATOR.kind, "sparkapplications"),
        LookedUp::by_name(queueing::CLUSTER, "sparkclusters"),
    ],
    operator: Some(&application::OPERATOR),
    ..Integration::EMPTY
};
