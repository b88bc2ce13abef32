//! What answers the policy's look-ups.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use super::config_keys::ConfigKeys;

/// The objects around the one that is reviewed. It is not asked with `lookups: false`.
pub trait Cluster {
    /// The object as JSON.
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable>;

    /// Every object of the kind in the namespace, as JSON with `items`. The name is empty.
    ///
    /// It is asked for LimitRanges, ResourceQuotas and Pods, and only once [`Self::allows`] has said yes.
    /// Unless it is implemented, the namespace has none.
    fn list(&self, _wanted: &Wanted) -> Result<String, Unavailable> {
        Ok("{}".to_owned())
    }

    /// Whether the one who answers the look-ups has this permission.
    fn allows(&self, _permission: &Permission) -> Result<bool, Unavailable> {
        Ok(true)
    }

    /// With a cache, each ConfigMap is got and parsed once, however many pods read it.
    fn cache(&self) -> Option<&ConfigMapCache> {
        None
    }

    /// Takes each finding of a request to `validate` as JSON, unless that is a dry run.
    fn log(&self, _line: &str) {}

    /// Seconds since 1970, for a profile's `until`.
    fn now(&self) -> i64 {
        UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed())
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
    /// An answer from a few seconds ago will do.
    pub may_be_cached: bool,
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
    /// What a list may leave out.
    pub narrowing: Option<&'a Narrowing<'a>>,
}

/// Ways to make a list shorter. The policy reads one that takes none of them alike.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Narrowing<'a> {
    /// As the API server takes it. It is the same for every request, so that one watch serves all.
    pub label_selector: &'a str,
    /// Likewise.
    pub field_selector: &'a str,
    /// The only paths outside `metadata` that are read.
    pub field_masks: &'a [&'a str],
    /// The key and value of a label that this request's items all have.
    pub own_label: [&'a str; 2],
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
        if message.contains("Cannot find") || message.contains("error finding resource") {
            Self::NotFound
        } else if ["not been granted", "orbidden"].iter().any(|sign| message.contains(sign)) {
            Self::NotGranted
        } else {
            Self::Failed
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

/// ConfigMaps that have been parsed, for a run of reviews during which none changes.
#[derive(Default)]
pub struct ConfigMapCache(pub(super) RefCell<BTreeMap<[String; 2], Rc<ConfigKeys>>>);
