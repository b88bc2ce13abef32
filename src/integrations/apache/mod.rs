//! Apache's spark-kubernetes-operator.

mod application;
mod cluster;

use crate::workload::{Integration, LookedUp};

pub(super) static INTEGRATION: Integration = Integration {
    name: "apache",
    kinds: &[&application::KIND, &cluster::KIND],
    lookups: &[LookedUp::by_name(application::OPERATOR.kind, "sparkapplications")],
    operator: Some(&application::OPERATOR),
    ..Integration::EMPTY
};
