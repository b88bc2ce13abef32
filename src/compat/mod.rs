//! The public paths of the first release, which go on compiling and working.
//!
//! A type that has not changed is only re-exported, in [`paths`]. One that had to grow is frozen
//! here, with a conversion. Everything runs on the one engine, and nothing outside this folder
//! depends on it.

mod admission;
mod application;
mod filled;
mod finding;
mod group;
mod json;
mod launch;
pub(crate) mod paths;
mod pod;
mod pod_group;
mod rules;
mod subject;
mod template;
