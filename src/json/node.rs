//! A JSON tree that is opened only along the paths that are visited.
//!
//! Everything else stays the request's own bytes, so a patch costs little and cannot alter a field
//! that the policy does not know.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Entries, List, Text};

#[derive(Clone, Debug)]
pub enum Node<'a> {
    Unopened(&'a RawValue),
    Object(Entries<'a, Node<'a>>),
    Array(Vec<Node<'a>>),
    String(String),
    Number(u64),
}

impl<'a> Node<'a> {
    /// `None` unless this is an object or `null`.
    pub fn entries(&mut self) -> Option<&mut Entries<'a, Node<'a>>> {
        if let Self::Unopened(raw) = self {
            *self = Self::Object(serde_json::from_str(raw.get()).ok()?);
        }
        match self {
            Self::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// `None` unless this is an array or `null`.
    pub fn items(&mut self) -> Option<&mut Vec<Node<'a>>> {
        if let Self::Unopened(raw) = self {
            *self = Self::Array(serde_json::from_str::<List<_>>(raw.get()).ok()?.0);
        }
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The member at `path`. A missing one is added as `null`, ready to be opened as either kind.
    pub fn at(&mut self, path: &[&str]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, key| {
            let entries = node.entries()?;
            if entries.position(key).is_none() {
                entries.set(key, Some(Self::Unopened(RawValue::NULL)));
            }
            let index = entries.position(key)?;
            entries.0.get_mut(index).map(|(_, member)| member)
        })
    }

    pub fn raw(&self) -> Option<&'a str> {
        match self {
            Self::Unopened(raw) => Some(raw.get()),
            _ => None,
        }
    }

    /// The scalar at `path`, which is empty where it is missing.
    pub fn text_at(&mut self, path: &[&str]) -> Option<Text<'a>> {
        serde_json::from_str(self.at(path)?.raw()?).ok()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Node<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self::Unopened)
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unopened(raw) => raw.serialize(serializer),
            Self::Object(entries) => entries.serialize(serializer),
            Self::Array(items) => items.serialize(serializer),
            Self::String(text) => text.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
        }
    }
}
