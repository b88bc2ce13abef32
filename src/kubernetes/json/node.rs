//! A JSON tree that is opened only along the paths that are visited.
//!
//! Everything else stays the request's own bytes, so a patch costs little and cannot alter a field
//! that the policy does not know.

use std::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Entries, List, Text};

#[derive(Clone, Debug)]
pub(crate) enum Node<'a> {
    Unopened(&'a RawValue),
    Object(Entries<'a, Node<'a>>),
    Array(Vec<Node<'a>>),
    String(String),
    Number(u64),
}

/// The members to open while parsing, each with those to open within it or within its items.
/// Opening one later would scan its bytes again.
#[derive(Clone, Copy)]
pub(crate) struct EagerPaths(pub &'static [(&'static str, EagerPaths)]);

impl<'a> Node<'a> {
    pub(crate) fn parse(json: &'a str, paths: EagerPaths) -> Option<Self> {
        paths.deserialize(&mut serde_json::Deserializer::from_str(json)).ok()
    }

    /// `None` unless this is an object or `null`.
    pub(crate) fn entries(&mut self) -> Option<&mut Entries<'a, Node<'a>>> {
        if let Self::Unopened(raw) = self {
            *self = Self::Object(serde_json::from_str(raw.get()).ok()?);
        }
        match self {
            Self::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// `None` unless this is an array or `null`.
    pub(crate) fn items(&mut self) -> Option<&mut Vec<Node<'a>>> {
        if let Self::Unopened(raw) = self {
            *self = Self::Array(serde_json::from_str::<List<_>>(raw.get()).ok()?.0);
        }
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The member at `path`. A missing one is added as `null`, ready to be opened as either kind.
    pub(crate) fn at(&mut self, path: &[&str]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, key| {
            let entries = node.entries()?;
            if entries.position(key).is_none() {
                entries.set(key, Some(Self::Unopened(RawValue::NULL)));
            }
            let index = entries.position(key)?;
            entries.0.get_mut(index).map(|(_, member)| member)
        })
    }

    /// Unlike [`Self::at`], it adds nothing.
    pub(crate) fn member(&mut self, key: &str) -> Option<&mut Self> {
        let entries = self.unless_null()?.entries()?;
        let index = entries.position(key)?;
        entries.0.get_mut(index).map(|(_, member)| member)
    }

    /// Opening a `null` would turn it into an empty map or list.
    pub(crate) fn unless_null(&mut self) -> Option<&mut Self> {
        (self.raw() != Some("null")).then_some(self)
    }

    pub(crate) fn raw(&self) -> Option<&'a str> {
        match self {
            Self::Unopened(raw) => Some(raw.get()),
            _ => None,
        }
    }

    /// The scalar at `path`, which is empty where it is missing.
    pub(crate) fn text_at(&mut self, path: &[&str]) -> Option<Text<'a>> {
        match self.at(path)? {
            Self::String(text) => Some(text.as_str().into()),
            node => super::read(node.raw()?),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Node<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self::Unopened)
    }
}

impl<'de> DeserializeSeed<'de> for EagerPaths {
    type Value = Node<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node<'de>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for EagerPaths {
    type Value = Node<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map or a list")
    }

    fn visit_unit<E: Error>(self) -> Result<Node<'de>, E> {
        Ok(Node::Unopened(RawValue::NULL))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node<'de>, A::Error> {
        let items = std::iter::from_fn(|| access.next_element_seed(self).transpose());
        items.collect::<Result<_, _>>().map(Node::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node<'de>, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key::<Text>()? {
            let member = match self.0.iter().find(|(name, _)| key == *name) {
                Some((_, paths)) => access.next_value_seed(*paths)?,
                None => access.next_value()?,
            };
            entries.push((key, member));
        }
        Ok(Node::Object(Entries(entries)))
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
