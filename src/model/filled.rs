//! The annotation `spark-sizing/filled`: the values that the policy wrote, and those they replaced.
//!
//! ```json
//! {"version":1,"values":{"limits.memory":"2816Mi"},"replaced":{"limits.memory":"2Gi"}}
//! ```
//!
//! Every later release must read this format. Anyone can write the annotation, so text that does
//! not fit it is simply no record.

use serde::{Deserialize, Serialize};

use super::annotations;
use super::field::Field;
use crate::kubernetes::{Entries, Metadata, Node, Text};
use crate::limits;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub field: Field,
    pub value: String,
    pub replaced: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Filled(pub Vec<Entry>);

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a, V: Deserialize<'de>"))]
struct Stored<'a, V> {
    version: u32,
    values: Entries<'a, V>,
    #[serde(default = "Entries::default", skip_serializing_if = "is_empty")]
    replaced: Entries<'a, V>,
}

fn is_empty<V>(entries: &Entries<V>) -> bool {
    entries.0.is_empty()
}

impl Filled {
    /// Every entry in the annotation, whether or not the object still has that value.
    pub(crate) fn recorded(metadata: &Metadata) -> Self {
        metadata.annotations.get(annotations::FILLED).map(Self::parse).unwrap_or_default()
    }

    pub(crate) fn parse(annotation: &str) -> Self {
        let stored = serde_json::from_str(annotation).ok();
        let Some(Stored::<Text> { version: VERSION, values, replaced }) = stored else {
            return Self::default();
        };
        let entry = |(name, value): (&str, &str)| {
            let replaced = replaced.get(name).map(str::to_owned);
            Some(Entry { field: Field::named(name)?, value: value.to_owned(), replaced })
        };
        let mut filled = Self::default();
        for entry in values.iter().take(limits::RESOURCE_KINDS.saturating_mul(2)).filter_map(entry)
        {
            if !filled.has(&entry.field) {
                filled.0.push(entry);
            }
        }
        filled
    }

    /// Whether the policy wrote this value. One that a person has since edited is theirs.
    pub(crate) fn holds(&self, field: &Field, value: Option<&str>) -> bool {
        self.0.iter().any(|entry| entry.field == *field && field.is_same(value, Some(&entry.value)))
    }

    /// In any order, and however each is spelled.
    pub(crate) fn has_values_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && other.0.iter().all(|it| self.holds(&it.field, Some(&it.value)))
    }

    pub(crate) fn has(&self, field: &Field) -> bool {
        self.0.iter().any(|entry| entry.field == *field)
    }

    /// `None` where there is nothing to record.
    pub(crate) fn annotation(&self) -> Option<String> {
        let mut stored =
            Stored { version: VERSION, values: Entries::default(), replaced: Entries::default() };
        for entry in &self.0 {
            let name = entry.field.to_string();
            stored.values.set(&name, Some(Node::String(entry.value.clone())));
            stored.replaced.set(&name, entry.replaced.clone().map(Node::String));
        }
        serde_json::to_string(&stored).ok().filter(|_| !self.0.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_written_as_it_was_read() {
        let text = r#"{"version":1,"values":{"requests.cpu":"8","limits.memory":"2816Mi"},"replaced":{"limits.memory":"2Gi"}}"#;
        assert_eq!(Filled::parse(text).annotation().as_deref(), Some(text));
    }

    #[test]
    fn other_text_is_no_record() {
        for text in ["", "[]", r#"{"version":2,"values":{"requests.cpu":"8"}}"#] {
            assert_eq!(Filled::parse(text), Filled::default());
        }
    }
}
