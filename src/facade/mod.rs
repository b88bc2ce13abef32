//! The library's whole interface.

#![warn(missing_docs)]

mod cluster;
mod policy;
#[cfg(not(target_arch = "wasm32"))]
mod resources;
#[cfg(not(target_arch = "wasm32"))]
mod rule;
#[cfg(not(target_arch = "wasm32"))]
mod text;
#[cfg(not(target_arch = "wasm32"))]
mod verdict;

pub use cluster::{Cluster, NoCluster, Permission, Unavailable, Wanted};
pub use policy::{InvalidSettings, Policy, validate};
#[cfg(not(target_arch = "wasm32"))]
pub use {
    crate::sizing::engine::explain::Term,
    resources::Resources,
    rule::{Rule, rules},
    text::{conf_keys, conf_namespace, printable},
    verdict::{Finding, Reservation, Status, Total, Verdict},
};
