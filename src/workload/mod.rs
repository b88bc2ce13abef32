//! The readers that integrations share: pod specs, planned pods, PodGroups and the signs of Spark.

pub(crate) mod application;
pub(crate) mod capacity;
pub(crate) mod catalogue;
pub(crate) mod context;
pub(crate) mod group_source;
pub(crate) mod peers;
pub(crate) mod planned;
pub(crate) mod pod_group;
pub(crate) mod pod_spec;
pub(crate) mod read_error;
pub(crate) mod request_context;
pub(crate) mod signs;
pub(crate) mod template_resources;
