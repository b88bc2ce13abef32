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
pub(crate) mod time;
pub(crate) mod unknowns;
pub(crate) mod view;

pub(crate) use authorship::{Manager, Name, Sender};
pub(crate) use cluster::Cluster;
pub(crate) use config_keys::{ConfigKeys, Search};
pub(crate) use document::{Address, Document, Edit, Slot, Step};
pub(crate) use embedded::Place;
pub(crate) use env::{Env, Variable};
pub(crate) use footprint::{Claim, Footprint};
pub(crate) use json::{Entries, List, Node, Text};
pub(crate) use lookup::{Fetched, Kind, LookupError, Lookups};
pub(crate) use mounts::{File, InitWrites};
pub(crate) use resources::{ByDimension, Dimension, Excess, Maxima, Resources};
pub(crate) use rest_of_pod::RestOfPod;
pub(crate) use rollout::Rollout;
pub(crate) use unknowns::Unknowns;
pub(crate) use view::{
    ConfigMap, Container, EnvVar, Metadata, Mount, PodObject, PodSpec, Requirements, Selector,
    Volume,
};
