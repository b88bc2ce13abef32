//! What Spark would do with its settings, and what Kubernetes would count for the result.

pub mod allocation;
pub mod application;
pub mod conf;
pub mod group;
pub mod headroom;
pub mod pod;
pub mod properties;
pub mod reader;
pub mod resources;
pub mod role;
pub mod role_pod;
pub mod setting;
pub mod subject;
pub mod worker;
