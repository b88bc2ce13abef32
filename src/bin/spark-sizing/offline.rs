//! Answers look-ups from the objects in the input.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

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
    pub answers: RefCell<HashSet<Identity>>,
}

impl<'a> Offline<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        Self {
            objects: items.iter().map(|item| (identity(item), item)).collect(),
            answers: RefCell::default(),
        }
    }
}

impl Cluster for Offline<'_> {
    fn get(&self, wanted: &Wanted) -> Result<String, Unavailable> {
        let identity = [api_group(wanted.api_version), wanted.kind, wanted.namespace, wanted.name]
            .map(str::to_owned);
        let item = self.objects.get(&identity).ok_or(Unavailable::NotFound)?;
        self.answers.borrow_mut().insert(identity);
        Ok(item.object.to_string())
    }
}
