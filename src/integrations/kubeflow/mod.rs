//! Kubeflow's spark-operator.

mod application;
mod conf;
mod connect;
mod job;
mod kueue;
mod schedule;
mod spec;
mod webhook;
mod yunikorn;

use crate::workload::{Integration, LookedUp};

pub(super) static INTEGRATION: Integration = Integration {
    name: "kubeflow",
    kinds: &[&application::KIND, &schedule::KIND, &connect::KIND],
    lookups: &[LookedUp::by_name(application::OPERATOR.kind, "sparkapplications")],
    operator: Some(&application::OPERATOR),
    ..Integration::EMPTY
};
