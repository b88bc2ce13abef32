//! Stands in for a cluster, with the objects in the input.

pub mod limit_range;
pub mod namespace;
mod narrowed;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use spark_sizing_policy::{Cluster, ConfigMapCache, Unavailable, Wanted};

use crate::input::entry::Entry;
use crate::input::item::{Identity, api_group};
use namespace::Namespaces;
use narrowed::Narrowed;

pub struct Offline<'a> {
    /// Where an object comes twice, the later one, as `kubectl apply` would leave it.
    objects: BTreeMap<&'a Identity, &'a Entry>,
    /// By group, kind and name, for look-ups of what is in no namespace.
    by_name: HashMap<[&'a str; 3], &'a Entry>,
    namespaces: &'a Namespaces,
    config_maps: ConfigMapCache,
    narrowed: Narrowed,
    hides_quotas: Cell<bool>,
    pub answers: RefCell<HashSet<Identity>>,
}

impl<'a> Offline<'a> {
    pub fn new(entries: &'a [Entry], namespaces: &'a Namespaces) -> Self {
        let objects = entries.iter().map(|entry| (&entry.identity, entry)).collect();
        let key = |it: &'a Identity| [&*it.group, &it.kind, &it.name];
        let by_name = entries.iter().map(|entry| (key(&entry.identity), entry)).collect();
        let (config_maps, narrowed, hides_quotas, answers) = Default::default();
        Self { objects, by_name, namespaces, config_maps, narrowed, hides_quotas, answers }
    }

    pub fn without_quotas<T>(&self, work: impl FnOnce() -> T) -> T {
        self.hides_quotas.set(true);
        let result = work();
        self.hides_quotas.set(false);
        result
    }

    /// The namespace's objects of one of Kubernetes' core kinds.
    pub fn all(&self, kind: &str, namespace: &str) -> impl Iterator<Item = Value> {
        let first =
            Identity { kind: kind.into(), namespace: namespace.into(), ..Default::default() };
        let following = self.objects.range::<Identity, _>(first..).map(|(_, entry)| entry);
        let is_one = move |it: &&&Entry| it.is("", kind) && it.identity.namespace == namespace;
        following.take_while(is_one).map(|entry| entry.open().object)
    }

    /// `None` where neither the input nor a flag gives its labels.
    pub fn namespace(&self, name: &str) -> Option<Value> {
        self.namespaces.object(name, self.object("", "Namespace", "", name).as_ref())
    }

    fn object(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        let entry = if namespace.is_empty() {
            self.by_name.get(&[group, kind, name]).copied()?
        } else {
            let [group, kind, namespace, name] = [group, kind, namespace, name].map(str::to_owned);
            self.objects.get(&Identity { group, kind, namespace, name })?
        };
        self.answers.borrow_mut().insert(entry.identity.clone());
        Some(entry.open().object)
    }
}

impl Cluster for Offline<'_> {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let object = match wanted.kind {
            "Namespace" => self.namespace(wanted.name),
            kind => self.object(api_group(wanted.api_version), kind, wanted.namespace, wanted.name),
        };
        object.map(|object| object.to_string()).ok_or(Unavailable::NotFound)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let all = self.all(wanted.kind, wanted.namespace);
        if let Some(narrowing) = wanted.narrowing {
            return Ok(self.narrowed.list(wanted, narrowing, all));
        }
        let is_hidden = self.hides_quotas.get() && wanted.kind == "ResourceQuota";
        let items: Vec<_> = all.filter(|_| !is_hidden).collect();
        Ok(json!({"items": items}).to_string())
    }

    fn cache(&self) -> Option<&ConfigMapCache> {
        Some(&self.config_maps)
    }
}
