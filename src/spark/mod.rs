//! What Spark would do with its confs and command lines. Nothing here knows of admission.

pub(crate) mod allocation;
pub(crate) mod application;
pub(crate) mod conf;
pub(crate) mod conf_dir;
mod conf_files;
pub(crate) mod daemon;
pub(crate) mod driver;
pub(crate) mod headroom;
pub(crate) mod ignored_settings;
pub(crate) mod java;
pub(crate) mod launch;
pub(crate) mod launches;
pub(crate) mod multiple_launches;
pub(crate) mod overhead;
pub(crate) mod process;
pub(crate) mod program;
pub(crate) mod reader;
pub(crate) mod role;
pub(crate) mod role_pod;
pub(crate) mod scratch;
pub(crate) mod startup;
pub(crate) mod submission;
pub(crate) mod submit;
pub(crate) mod worker;
