//! Kubernetes' objects: how they are read, summed, looked up and patched. Nothing here knows Spark.

pub(crate) mod authorship;
pub(crate) mod cluster;
pub(crate) mod config_keys;
pub(crate) mod document;
pub(crate) mod embedded;
pub(crate) mod env;
mod env_index;
pub(crate) mod footprint;
pub(crate) mod json;
pub(crate) mod lookup;
pub(crate) mod mounts;
pub(crate) mod other_containers;
pub(crate) mod requests;
pub(crate) mod resources;
pub(crate) mod rest_of_pod;
pub(crate) mod rollout;
pub(crate) mod unknowns;
pub(crate) mod view;
