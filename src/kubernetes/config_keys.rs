//! A ConfigMap's keys and their text, in little more memory than the text itself.
//!
//! A map of strings takes five times that for short keys, and a request may hold sixteen.

use std::cell::OnceCell;

use super::json::Entries;
use super::view::ConfigMap;

#[derive(Default)]
pub(crate) struct ConfigKeys {
    data: Table,
    /// Only the keys.
    binary: Table,
    pub(crate) stray_settings: OnceCell<Search>,
}

/// What a pass over the keys found, and what it costs from a pod's budget.
pub(crate) struct Search {
    pub(crate) keys: Vec<String>,
    pub(crate) bytes: usize,
}

impl ConfigKeys {
    pub(crate) fn of(config_map: ConfigMap) -> Self {
        Self {
            data: Table::new(config_map.data, |value| value),
            binary: Table::new(config_map.binary_data, |_| ""),
            stray_settings: OnceCell::new(),
        }
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.data.get(key)
    }

    pub(crate) fn is_binary(&self, key: &str) -> bool {
        self.binary.get(key).is_some()
    }

    /// Each key under `data` with its text, in order.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.data.entries()
    }
}

#[derive(Default)]
struct Table {
    text: String,
    /// Where each key starts, where its value starts and where that ends. Sorted by key.
    spans: Vec<[u32; 3]>,
}

impl Table {
    fn new(entries: Entries, kept: fn(&str) -> &str) -> Self {
        let parts = entries.iter().flat_map(|(key, value)| [key, kept(value)]);
        let mut text = String::with_capacity(parts.map(str::len).sum());
        let mut append = |part: &str| {
            text.push_str(part);
            text.len() as u32
        };
        let mut spans = Vec::with_capacity(entries.0.len());
        spans.extend(entries.iter().map(|(key, value)| ["", key, kept(value)].map(&mut append)));
        spans.sort_unstable_by_key(|span| entry(&text, span).0);
        Self { text, spans }
    }

    fn get(&self, key: &str) -> Option<&str> {
        let index = self.spans.binary_search_by_key(&key, |span| entry(&self.text, span).0).ok()?;
        Some(entry(&self.text, self.spans.get(index)?).1)
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.spans.iter().map(|span| entry(&self.text, span))
    }
}

fn entry<'t>(text: &'t str, &[key, value, end]: &[u32; 3]) -> (&'t str, &'t str) {
    let part = |from: u32, to: u32| text.get(from as usize..to as usize).unwrap_or_default();
    (part(key, value), part(value, end))
}
