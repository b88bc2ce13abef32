//! Answers look-ups from the objects in the input.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use spark_sizing_policy::{Cluster, Unavailable, Wanted};

use crate::item::{Item, api_group};
use crate::namespace::Namespaces;

/// Group, kind, namespace and name.
pub type Identity = [String; 4];

pub fn identity(item: &Item) -> Identity {
    let namespace = if item.is_namespaced() { item.namespace() } else { String::new() };
    [item.group().to_owned(), item.kind().to_owned(), namespace, item.name()]
}

pub struct Offline<'a> {
    /// Where an object comes twice, the later one, as `kubectl apply` would leave it.
    objects: BTreeMap<Identity, &'a Item>,
    namespaces: &'a Namespaces,
    pub answers: RefCell<HashSet<Identity>>,
}

impl<'a> Offline<'a> {
    pub fn new(items: &'a [Item], namespaces: &'a Namespaces) -> Self {
        Self {
            objects: items.iter().map(|item| (identity(item), item)).collect(),
            namespaces,
            answers: RefCell::default(),
        }
    }

    /// The namespace's objects of one of Kubernetes' core kinds.
    pub fn all(&self, kind: &str, namespace: &str) -> Vec<&'a Item> {
        let first = ["", kind, namespace, ""].map(str::to_owned);
        let following = self.objects.range(first.clone()..);
        following.take_while(|(key, _)| key[..3] == first[..3]).map(|(_, item)| *item).collect()
    }
}

impl Cluster for Offline<'_> {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let identity = [api_group(wanted.api_version), wanted.kind, wanted.namespace, wanted.name]
            .map(str::to_owned);
        let object = self.objects.get(&identity).map(|item| &item.object);
        let json = match wanted.kind {
            "Namespace" => self.namespaces.object(wanted.name, object).map(|it| it.to_string()),
            _ => object.map(ToString::to_string),
        };
        self.answers.borrow_mut().extend(object.map(|_| identity));
        json.ok_or(Unavailable::NotFound)
    }

    fn list(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let items = self.all(wanted.kind, wanted.namespace);
        Ok(json!({"items": items.iter().map(|item| &item.object).collect::<Vec<_>>()}).to_string())
    }
}
