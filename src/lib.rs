//! Makes the sizes that Spark hands out agree with those that Kubernetes accounts for.
//!
//! [`admission::review`] is the way in. Each module below knows only those listed before it:
//! `text`, `json`, `units`, `spark`, `finding`, `settings`, `workload`, `rules`, `admission`.

// Kubewarden turns a panic into a denial, whatever the failure policy.
#![forbid(
    clippy::arithmetic_side_effects,
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::todo,
    clippy::unimplemented,
    clippy::unreachable,
    clippy::unwrap_used
)]
#![deny(unsafe_code)]

pub mod admission;
pub mod finding;
#[cfg(target_arch = "wasm32")]
mod guest;
pub mod json;
pub mod limits;
pub mod rules;
pub mod settings;
pub mod spark;
pub mod text;
pub mod units;
pub mod workload;
