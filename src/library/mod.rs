//! The library's whole interface.

#![warn(missing_docs)]

pub mod catalogue;
mod finding;
mod policy;
mod resources;
mod review;
mod rule;
mod size;
mod terms;
mod text;
mod verdict;

pub use crate::engine::log::LOG_MESSAGE;
pub use crate::kubernetes::cluster::{
    Cluster, ConfigMapCache, Narrowing, NoCluster, Permission, Unavailable, Wanted,
};
pub use finding::{Filled, Finding, Status};
pub use policy::{InvalidSettings, Policy, validate};
pub use resources::Resources;
pub use review::{MalformedTemplate, Submission};
pub use rule::{Rule, rules};
pub use size::{Reservation, Size, Total};
pub use terms::Term;
pub use text::{
    conf_entries, conf_keys, conf_mebibytes, conf_namespace, conf_with, job_name, printable,
    spark_env,
};
pub use verdict::Verdict;
