//! Makes the sizes that Spark hands out agree with those that Kubernetes accounts for.
//!
//! A [`Policy`] is made from settings. It reviews an admission request or a Spark conf, and returns
//! a [`Verdict`]: the same one that the Kubewarden module gives in a cluster.
//!
//! ```
//! use spark_sizing_policy::{NoCluster, Policy, Status};
//!
//! let policy = Policy::new(r#"{"ceilings": {"application": {"executors": 20}}}"#)?;
//! let verdict = policy.review_conf("spark.executor.instances 50", &NoCluster);
//!
//! assert_eq!(verdict.status(), Status::Denied);
//! let finding = verdict.findings().next().unwrap();
//! assert_eq!((finding.rule(), finding.required()), ("ceiling", Some("20")));
//! # Ok::<(), spark_sizing_policy::InvalidSettings>(())
//! ```

// Kubewarden turns a panic into a denial, whatever the failure policy.
#![cfg_attr(
    not(test),
    forbid(
        clippy::arithmetic_side_effects,
        clippy::expect_used,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::string_slice,
        clippy::todo,
        clippy::unimplemented,
        clippy::unreachable,
        clippy::unwrap_used
    )
)]
#![deny(unsafe_code, unreachable_pub)]

// The rooms. Each uses only those before it; docs/development.md walks one request through them.
mod limits;

mod text;

mod cause;

mod reading;

mod units;

mod properties;

mod kubernetes;

mod shell;

mod spark;

mod model;

mod settings;

mod workload;

mod integrations;

mod rules;

mod engine;

mod library;

#[cfg(target_arch = "wasm32")]
mod guest;

#[cfg(test)]
mod rooms;

pub use library::*;
