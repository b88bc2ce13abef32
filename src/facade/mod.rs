//! The library's whole interface.

#![warn(missing_docs)]

mod cluster;
#[cfg(not(target_arch = "wasm32"))]
mod finding;
mod policy;
#[cfg(not(target_arch = "wasm32"))]
mod resources;
#[cfg(not(target_arch = "wasm32"))]
mod review;
#[cfg(not(target_arch = "wasm32"))]
mod rule;
#[cfg(not(target_arch = "wasm32"))]
mod size;
#[cfg(not(target_arch = "wasm32"))]
mod text;
#[cfg(not(target_arch = "wasm32"))]
mod verdict;

pub use cluster::{Cluster, NoCluster, Permission, Unavailable, Wanted};
pub use policy::{InvalidSettings, Policy, validate};
#[cfg(not(target_arch = "wasm32"))]
pub use {
    crate::sizing::engine::explain::Term,
    crate::sizing::kubernetes::lookup::ConfigMapCache,
    finding::{Filled, Finding, Status},
    resources::Resources,
    review::{MalformedTemplate, Submission},
    rule::{Rule, rules},
    size::{Reservation, Size, Total},
    text::{conf_entries, conf_keys, conf_namespace, printable, spark_env},
    verdict::Verdict,
};
