//! Lists that each of many objects asks for. A namespace's objects are opened once for them all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use spark_sizing_policy::{Narrowing, Wanted};

use crate::input::entry::Entry;
use crate::input::masked::Mask;
use crate::input::packed::{Packed, Packer};

/// No selector is applied here, so the phase stays for the policy to read.
const ALWAYS_KEPT: [&str; 6] = [
    "metadata.name",
    "metadata.uid",
    "metadata.labels",
    "metadata.creationTimestamp",
    "metadata.deletionTimestamp",
    "status.phase",
];

/// The items for each value of a label.
type Lists = Arc<OnceLock<HashMap<String, Packed>>>;

/// By kind, namespace and the label's key.
#[derive(Default)]
pub struct Narrowed(Mutex<HashMap<[String; 3], Lists>>);

impl Narrowed {
    pub fn list<'e>(
        &self,
        wanted: &Wanted,
        narrowing: &Narrowing,
        all: impl Iterator<Item = &'e Entry>,
    ) -> String {
        let [key, value] = narrowing.own_label;
        let known = [wanted.kind, wanted.namespace, key].map(str::to_owned);
        let lists =
            self.0.lock().expect("nothing panics with it").entry(known).or_default().clone();
        let lists = lists.get_or_init(|| by_label(all, key, narrowing.field_masks));
        format!(r#"{{"items":[{}]}}"#, lists.get(value).map(Packed::text).unwrap_or_default())
    }
}

fn by_label<'e>(
    all: impl Iterator<Item = &'e Entry>,
    key: &str,
    masks: &[&str],
) -> HashMap<String, Packed> {
    let mask = Mask::of(masks.iter().copied().chain(ALWAYS_KEPT));
    let mut lists = HashMap::<String, Vec<String>>::new();
    for object in all.filter_map(|entry| mask.apply(&entry.stored_json())) {
        if let Some(value) = object["metadata"]["labels"][key].as_str() {
            lists.entry(value.to_owned()).or_default().push(object.to_string());
        }
    }
    let mut packer = Packer::default();
    lists.into_iter().map(|(value, items)| (value, packer.add(&items.join(",")))).collect()
}
