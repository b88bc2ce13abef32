//! Stands in for a cluster, with the objects in the input.

pub mod limit_range;
pub mod namespace;
mod narrowed;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;
use spark_sizing_policy::{Cluster, ConfigMapCache, Unavailable, Wanted};
use ustr::Ustr;

use crate::input::entry::Entry;
use crate::input::identity::{Identity, api_group};
use crate::input::spanned::open;
use namespace::Namespaces;
use narrowed::Narrowed;

/// The objects, for every thread to share.
pub struct Index<'a> {
    /// By group, kind and namespace, and then by name. Where an object comes twice, the later one,
    /// as `kubectl apply` would leave it.
    objects: HashMap<[Ustr; 3], BTreeMap<Ustr, &'a Entry>>,
    namespaces: &'a Namespaces,
    narrowed: Narrowed,
}

impl<'a> Index<'a> {
    pub fn new(entries: &'a [Entry], namespaces: &'a Namespaces) -> Self {
        let mut objects = HashMap::<_, BTreeMap<_, _>>::new();
        for entry in entries {
            let Identity { group, kind, namespace, name } = entry.identity;
            objects.entry([group, kind, namespace]).or_default().insert(name, entry);
            // Only the look-up knows whether a kind is in a namespace.
            if kind != "Pod" {
                objects.entry([group, kind, Ustr::default()]).or_default().insert(name, entry);
            }
        }
        Self { objects, namespaces, narrowed: Narrowed::default() }
    }

    fn of_kind(
        &self,
        group: &str,
        kind: &str,
        namespace: &str,
    ) -> Option<&BTreeMap<Ustr, &'a Entry>> {
        self.objects.get(&[group, kind, namespace].map(Ustr::from))
    }
}

/// One thread's view of them.
pub struct Offline<'a> {
    index: &'a Index<'a>,
    config_maps: ConfigMapCache,
    hides_quotas: Cell<bool>,
    pub answers: RefCell<HashSet<Identity>>,
}

impl<'a> Offline<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let (config_maps, hides_quotas, answers) = Default::default();
        Self { index, config_maps, hides_quotas, answers }
    }

    pub fn without_quotas<T>(&self, work: impl FnOnce() -> T) -> T {
        self.hides_quotas.set(true);
        let result = work();
        self.hides_quotas.set(false);
        result
    }

    /// The namespace's objects of one of Kubernetes' core kinds.
    pub fn all(&self, kind: &str, namespace: &str) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.index.of_kind("", kind, namespace).into_iter().flat_map(BTreeMap::values).copied()
    }

    /// `None` where neither the input nor a flag gives its labels.
    pub fn namespace(&self, name: &str) -> Option<Value> {
        let manifest = self.object("", "Namespace", "", name).map(|json| open(&json));
        self.index.namespaces.object(name, manifest.as_ref())
    }

    fn object(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<String> {
        let entry = self.index.of_kind(group, kind, namespace)?.get(&name.into())?;
        self.answers.borrow_mut().insert(entry.identity);
        Some(entry.stored_json())
    }
}

impl Cluster for Offline<'_> {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let object = match wanted.kind {
            "Namespace" => self.namespace(wanted.name).map(|object| object.to_string()),
            kind => self.object(api_group(wanted.api_version), kind, wanted.namespace, wanted.name),
        };
        object.ok_or(Unavailable::NotFound)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let all = self.all(wanted.kind, wanted.namespace);
        if let Some(narrowing) = wanted.narrowing {
            return Ok(self.index.narrowed.list(wanted, narrowing, all));
        }
        let is_hidden = self.hides_quotas.get() && wanted.kind == "ResourceQuota";
        let items: Vec<_> = all.filter(|_| !is_hidden).map(Entry::stored_json).collect();
        Ok(format!(r#"{{"items":[{}]}}"#, items.join(",")))
    }

    fn cache(&self) -> Option<&ConfigMapCache> {
        Some(&self.config_maps)
    }
}
