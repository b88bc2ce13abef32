//! Reads Kubernetes objects into the model in [`crate::spark`].

pub mod annotations;
pub mod application;
pub mod books;
pub mod env;
mod env_index;
pub mod filled;
pub mod lookup;
pub mod pod;
pub mod shell;
pub mod unknowns;
pub mod view;
