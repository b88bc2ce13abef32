//! What answers the policy's look-ups.

#[cfg(not(target_arch = "wasm32"))]
use crate::sizing::kubernetes::lookup::ConfigMapCache;
use crate::sizing::kubernetes::lookup::{Kind, Lookup, LookupError};

/// The objects around the one that is reviewed. It is not asked with `lookups: false`.
pub trait Cluster {
    /// The object as JSON.
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable>;

    /// Every object of the kind in the namespace, as JSON with `items`. The name is empty.
    ///
    /// It is asked for LimitRanges and ResourceQuotas, and only once [`Self::allows`] has said yes.
    /// Unless it is implemented, the namespace has none.
    fn list(&self, _wanted: &Wanted) -> Result<String, Unavailable> {
        Ok("{}".to_owned())
    }

    /// Whether the one who answers the look-ups has this permission.
    fn allows(&self, _permission: &Permission) -> Result<bool, Unavailable> {
        Ok(true)
    }

    /// With a cache, each ConfigMap is got and parsed once, however many pods read it.
    #[cfg(not(target_arch = "wasm32"))]
    fn cache(&self) -> Option<&ConfigMapCache> {
        None
    }
}

/// A verb on one of Kubernetes' core resources, for a ServiceAccount.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Permission<'a> {
    /// As `NAMESPACE/NAME`.
    pub service_account: &'a str,
    /// `list` or `watch`.
    pub verb: &'a str,
    /// Such as `resourcequotas`.
    pub resource: &'a str,
    /// That of the request.
    pub namespace: &'a str,
}

/// One object, by name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wanted<'a> {
    /// Such as `v1` or `scheduling.volcano.sh/v1beta1`.
    pub api_version: &'a str,
    /// Such as `ConfigMap`.
    pub kind: &'a str,
    /// That of the request. Empty for an object that is in none, such as a Namespace or a Queue.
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
        self.0.get(&wanted).map_err(error)
    }

    fn may(
        &self,
        service_account: &str,
        verb: &str,
        resource: &str,
        namespace: &str,
    ) -> Result<bool, LookupError> {
        self.0.allows(&Permission { service_account, verb, resource, namespace }).map_err(error)
    }

    fn list(&self, kind: Kind, namespace: &str) -> Result<String, LookupError> {
        let wanted = Wanted { api_version: kind.api_version, kind: kind.kind, namespace, name: "" };
        self.0.list(&wanted).map_err(error)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn cache(&self) -> Option<&ConfigMapCache> {
        self.0.cache()
    }
}

fn error(cause: Unavailable) -> LookupError {
    match cause {
        Unavailable::NotFound => LookupError::NotFound,
        Unavailable::NotGranted => LookupError::NotGranted,
        Unavailable::Failed => LookupError::Failed,
    }
}
