//! Answers look-ups from the objects in the input.

use std::cell::Cell;
use std::collections::HashMap;

use spark_sizing_policy::{Cluster, Unavailable, Wanted};

use crate::item::{Item, api_group};

/// Group, kind, namespace and name.
pub type Identity = [String; 4];

pub fn identity(item: &Item) -> Identity {
    [item.group().to_owned(), item.kind().to_owned(), item.namespace(), item.name()]
}

pub struct Offline<'a> {
    /// Where an object comes twice, the later one, as `kubectl apply` would leave it.
    objects: HashMap<Identity, &'a Item>,
    pub has_answered: Cell<bool>,
}

impl<'a> Offline<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        Self {
            objects: items.iter().map(|item| (identity(item), item)).collect(),
            has_answered: Cell::new(false),
        }
    }
}

impl Cluster for Offline<'_> {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let identity = [api_group(wanted.api_version), wanted.kind, wanted.namespace, wanted.name]
            .map(str::to_owned);
        let item = self.objects.get(&identity).ok_or(Unavailable::NotFound)?;
        self.has_answered.set(true);
        Ok(item.object.to_string())
    }
}
