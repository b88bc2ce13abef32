//! Some paths of an object, for a fraction of the work that its whole tree takes.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The keys to keep, each with what to keep of its value. A list is masked item by item.
#[derive(Default)]
pub struct Mask(Vec<(String, Mask)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Mask {
    /// Each path has dots between its keys.
    pub fn of<'p>(paths: impl IntoIterator<Item = &'p str>) -> Self {
        let mut mask = Self::default();
        for path in paths {
            path.split('.').fold(&mut mask, |Self(members), key| {
                let place = members.iter().position(|(it, _)| it == key).unwrap_or_else(|| {
                    members.push((key.to_owned(), Self::default()));
                    members.len() - 1
                });
                &mut members[place].1
            });
        }
        mask
    }

    /// `None` where a path leads through something that is neither a map nor a list.
    pub fn apply(&self, json: &str) -> Option<Value> {
        self.deserialize(&mut serde_json::Deserializer::from_str(json)).ok()
    }
}

impl<'de> DeserializeSeed<'de> for &Mask {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0.is_empty() {
            true => Value::deserialize(deserializer),
            false => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for &Mask {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map or a list")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut kept = Map::with_capacity(self.0.len());
        while let Some(Key(key)) = members.next_key()? {
            match self.0.iter().find(|(it, _)| *it == key) {
                Some((key, mask)) => _ = kept.insert(key.clone(), members.next_value_seed(mask)?),
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(kept.into())
    }
}
