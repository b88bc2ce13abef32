//! What answers the policy's look-ups.

use crate::sizing::kubernetes::lookup::{Kind, Lookup, LookupError};

/// The objects around the one that is reviewed. It is asked only with `lookups: true`.
pub trait Cluster {
    /// The object as JSON.
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable>;
}

/// One object, by name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wanted<'a> {
    /// Such as `v1` or `scheduling.volcano.sh/v1beta1`.
    pub api_version: &'a str,
    /// Such as `ConfigMap`.
    pub kind: &'a str,
    /// That of the request. Empty where a Namespace itself is wanted.
    pub namespace: &'a str,
    /// Always a valid Kubernetes name.
    pub name: &'a str,
}

/// Why a look-up has no answer. The policy reports it as a finding, and never fails.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Unavailable {
    /// There is no such object.
    NotFound,
    /// The policy may not read it.
    NotGranted,
    /// Anything else.
    Failed,
}

impl Unavailable {
    /// Reads the error of one of Kubewarden's host calls, which is only text.
    pub fn from_kubewarden(message: &str) -> Self {
        match LookupError::from_host(message) {
            LookupError::NotFound => Self::NotFound,
            LookupError::NotGranted => Self::NotGranted,
            _ => Self::Failed,
        }
    }
}

/// A cluster in which nothing is found.
#[derive(Clone, Copy, Debug)]
pub struct NoCluster;

impl Cluster for NoCluster {
    fn get(&self, _: &Wanted) -> Result<String, Unavailable> {
        Err(Unavailable::NotFound)
    }
}

pub(super) struct Asking<'c>(pub &'c dyn Cluster);

impl Lookup for Asking<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<String, LookupError> {
        let wanted = Wanted { api_version: kind.api_version, kind: kind.kind, namespace, name };
        self.0.get(&wanted).map_err(|cause| match cause {
            Unavailable::NotFound => LookupError::NotFound,
            Unavailable::NotGranted => LookupError::NotGranted,
            Unavailable::Failed => LookupError::Failed,
        })
    }
}
