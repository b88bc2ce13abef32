//! Gets and lists from the cluster: counted, remembered, and never an error.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use super::cluster::{Cluster, ConfigMapCache, Narrowing, Permission, Unavailable, Wanted};
use super::config_keys::ConfigKeys;
use super::json;
use crate::cause::{Blindness, Cause};
use crate::{limits, text};

/// A get of any name is made with the server's own account, and says "not found" only with a grant.
const PROBE: &str = "spark-sizing-probe";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kind {
    pub api_version: &'static str,
    pub kind: &'static str,
}

impl Kind {
    pub(crate) const CONFIG_MAP: Self = Self { api_version: "v1", kind: "ConfigMap" };
    pub(crate) const NAMESPACE: Self = Self { api_version: "v1", kind: "Namespace" };
    pub(crate) const POD: Self = Self { api_version: "v1", kind: "Pod" };

    /// Empty for Kubernetes' core kinds.
    pub(crate) fn group(self) -> &'static str {
        api_group(self.api_version)
    }

    fn wanted<'a>(self, namespace: &'a str, name: &'a str) -> Wanted<'a> {
        Wanted { api_version: self.api_version, kind: self.kind, namespace, name, narrowing: None }
    }

    /// Names an object that could not be read, and the cause.
    pub(crate) fn unread(self, name: &str, error: LookupError) -> String {
        format!("{} {} ({error})", self.kind, text::quoted(name))
    }

    /// As `unread`, with what would let the policy read it.
    pub(crate) fn cause(self, name: &str, error: LookupError) -> Cause {
        let blindness = match error {
            LookupError::Disabled => Some(Blindness::TurnedOff),
            LookupError::NotGranted | LookupError::Failed => Some(Blindness::Unavailable),
            _ => None,
        };
        Cause::with(&self.unread(name, error), error.advice(), blindness)
    }
}

pub(crate) fn api_group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LookupError {
    Disabled,
    NotGranted,
    NotFound,
    TooMany,
    /// A list has more items than are read.
    TooLong,
    Failed,
}

impl LookupError {
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Disabled => "Turn on the policy's lookups setting.",
            Self::NotGranted => "Let the policy get it, as policy.yaml does.",
            Self::NotFound => "Create that first.",
            Self::TooMany => "Name fewer ConfigMaps in the pod.",
            Self::TooLong => "Merge some of them.",
            Self::Failed => "Try again, and see the PolicyServer's log.",
        }
    }
}

impl From<Unavailable> for LookupError {
    fn from(cause: Unavailable) -> Self {
        match cause {
            Unavailable::NotFound => Self::NotFound,
            Unavailable::NotGranted => Self::NotGranted,
            Unavailable::Failed => Self::Failed,
        }
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Disabled => formatter.write_str("lookups is off"),
            Self::NotGranted => formatter.write_str("access not granted"),
            Self::NotFound => formatter.write_str("not found"),
            Self::TooMany => write!(formatter, "over the limit of {} look-ups", limits::LOOKUPS),
            Self::TooLong => write!(formatter, "over the limit of {}", limits::BOUNDS),
            Self::Failed => formatter.write_str("the look-up failed"),
        }
    }
}

type FetchedKeys = Result<Rc<ConfigKeys>, LookupError>;

pub(crate) type Fetched = Result<Rc<String>, LookupError>;

enum Access<'a> {
    Off,
    Live(&'a dyn Cluster, &'a str),
    /// Every ConfigMap is empty, and each use is written down.
    Blank(RefCell<Vec<String>>),
}

/// One request's view of its namespace.
pub(crate) struct Lookups<'a> {
    access: Access<'a>,
    fetched: Cell<usize>,
    config_maps: RefCell<Vec<(String, FetchedKeys)>>,
    others: RefCell<Vec<(Kind, String, Fetched)>>,
}

impl<'a> Lookups<'a> {
    pub(crate) fn off() -> Self {
        Self::new(Access::Off)
    }

    pub(crate) fn live(cluster: &'a dyn Cluster, namespace: &'a str) -> Self {
        Self::new(Access::Live(cluster, namespace))
    }

    /// For comparing two versions of an object without a look-up: they are sized alike if they
    /// read alike here and have the same [`Self::into_uses`].
    pub(crate) fn blank() -> Self {
        Self::new(Access::Blank(RefCell::default()))
    }

    fn new(access: Access<'a>) -> Self {
        Self {
            access,
            fetched: Cell::new(0),
            config_maps: RefCell::default(),
            others: RefCell::default(),
        }
    }

    pub(crate) fn is_off(&self) -> bool {
        matches!(self.access, Access::Off)
    }

    /// Empty where it sees none.
    pub(crate) fn namespace(&self) -> &'a str {
        if let Access::Live(_, namespace) = self.access { namespace } else { "" }
    }

    pub(crate) fn into_uses(self) -> Vec<String> {
        match self.access {
            Access::Blank(uses) => uses.into_inner(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn fetch(&self, kind: Kind, name: &str) -> Result<String, LookupError> {
        let (cluster, namespace) = self.count_look_up(name)?;
        Ok(cluster.get(&kind.wanted(namespace, name))?)
    }

    fn count_look_up(&self, name: &str) -> Result<(&dyn Cluster, &str), LookupError> {
        let Access::Live(cluster, namespace) = self.access else {
            return Err(LookupError::Disabled);
        };
        // The host pastes the name into a URL.
        if !text::is_kubernetes_name(name, 253) || name.starts_with('.') {
            return Err(LookupError::NotFound);
        }
        if self.fetched.get() >= limits::LOOKUPS {
            return Err(LookupError::TooMany);
        }
        self.fetched.update(|count| count.saturating_add(1));
        Ok((cluster, namespace))
    }

    /// As `fetch`, but an object that is read again after a fix gets the same answer.
    pub(crate) fn object(&self, kind: Kind, name: &str) -> Fetched {
        self.remembered(kind, name, || self.fetch(kind, name))
    }

    /// Kubewarden answers a list from a watch, and waits for ever if either is forbidden. So a list
    /// is asked for only once `account` is known to have both, and the server itself to have a
    /// grant, which shows that `account` is the server's.
    ///
    /// A narrowed list is one that bursts ask for, so it takes a cached yes. That was followed by the
    /// same list, whose watch is there already.
    pub(crate) fn list(
        &self,
        kind: Kind,
        resource: &str,
        account: &str,
        narrowing: Option<&Narrowing>,
    ) -> Fetched {
        self.remembered(kind, narrowing.map_or("", |it| it.label_selector), || {
            let Access::Live(cluster, namespace) = self.access else {
                return Err(LookupError::Disabled);
            };
            // An empty name would mean every namespace.
            if !text::is_kubernetes_name(namespace, 63) {
                return Err(LookupError::Failed);
            }
            if !self.others.borrow().iter().any(|known| known.0 == kind && known.2.is_ok()) {
                match cluster.get(&kind.wanted(namespace, PROBE)) {
                    Ok(_) | Err(Unavailable::NotFound) => {}
                    Err(error) => return Err(error.into()),
                }
            }
            for verb in ["list", "watch"] {
                let (service_account, may_be_cached) = (account, narrowing.is_some());
                let asked =
                    Permission { service_account, verb, resource, namespace, may_be_cached };
                if !cluster.allows(&asked)? {
                    return Err(LookupError::NotGranted);
                }
            }
            Ok(cluster.list(&Wanted { narrowing, ..kind.wanted(namespace, "") })?)
        })
    }

    fn remembered(
        &self,
        kind: Kind,
        name: &str,
        ask: impl FnOnce() -> Result<String, LookupError>,
    ) -> Fetched {
        let is_it = |known: &&(Kind, String, Fetched)| known.0 == kind && known.1 == name;
        if let Some((.., known)) = self.others.borrow().iter().find(is_it) {
            return known.clone();
        }
        let fetched = ask().map(Rc::new);
        self.others.borrow_mut().push((kind, name.to_owned(), fetched.clone()));
        fetched
    }

    /// `purpose` tells one use of the ConfigMap from another, for [`Self::blank`].
    pub(crate) fn config_keys(&self, name: &str, purpose: Option<&str>) -> FetchedKeys {
        if let Access::Blank(uses) = &self.access {
            let mut uses = uses.borrow_mut();
            if uses.len() < limits::COMPARED_USES {
                let used = purpose.map(|purpose| format!("{name}/{purpose}"));
                let new_use = used.filter(|used| !uses.contains(used));
                uses.extend(new_use);
            }
            return Ok(Rc::default());
        }
        if let Some((_, known)) = self.config_maps.borrow().iter().find(|(known, _)| known == name)
        {
            return known.clone();
        }
        let data = self
            .count_look_up(name)
            .and_then(|(cluster, namespace)| config_data(cluster, namespace, name));
        if self.config_maps.borrow().len() < self.fetched.get() {
            self.config_maps.borrow_mut().push((name.to_owned(), data.clone()));
        }
        data
    }
}

pub(crate) fn parsed<'a, T: json_slots::Target<'a> + Default>(
    fetched: &'a Fetched,
) -> Result<T, LookupError> {
    json::read(fetched.as_ref().map_err(|error| *error)?).ok_or(LookupError::Failed)
}

fn config_data(cluster: &dyn Cluster, namespace: &str, name: &str) -> FetchedKeys {
    let parse = || -> FetchedKeys {
        let json = cluster.get(&Kind::CONFIG_MAP.wanted(namespace, name))?;
        Ok(Rc::new(ConfigKeys::of(json::read(&json).ok_or(LookupError::Failed)?)))
    };
    if let Some(ConfigMapCache(known)) = cluster.cache() {
        let key = [namespace, name].map(str::to_owned);
        let cached = known.borrow().get(&key).cloned();
        let keys = cached.map_or_else(parse, Ok)?;
        known.borrow_mut().insert(key, keys.clone());
        return Ok(keys);
    }
    parse()
}
