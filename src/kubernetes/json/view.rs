//! Strings, lists and maps as manifests really hold them: `null` is empty, and `8` is `"8"`.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use json_slots::{Items, Members, Slot, Target};

use crate::limits;

/// Any scalar, as text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Text<'a>(pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl From<&str> for Text<'_> {
    fn from(text: &str) -> Self {
        Self(Cow::Owned(text.to_owned()))
    }
}

impl<'a> Target<'a> for Text<'a> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Text(&mut self.0)
    }
}

/// A value's JSON, to be read only if it is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Unread<'a>(pub Option<&'a str>);

impl<'a> Target<'a> for Unread<'a> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Raw(&mut self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<'a, T: Target<'a> + Default> Target<'a> for List<T> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::List(self)
    }
}

impl<'a, T: Target<'a> + Default> Items<'a> for List<T> {
    fn item(&mut self) -> Result<Slot<'_, 'a>, usize> {
        match self.len() {
            limits::LIST_ITEMS => return Err(limits::LIST_ITEMS),
            // Left to itself, a vector starts with room for four.
            0 => self.reserve_exact(1),
            _ => {}
        }
        Ok(self.push_mut(T::default()).slot())
    }
}

/// A map in its written order. Few keys are ever asked for, so a scan beats building a tree.
#[derive(Clone, Debug)]
pub(crate) struct Entries<'a, V = Text<'a>>(pub Vec<(Text<'a>, V)>);

impl<V> Default for Entries<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V> Entries<'_, V> {
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().rposition(|(name, _)| *name == key)
    }

    pub(crate) fn value(&self, key: &str) -> Option<&V> {
        self.0.get(self.position(key)?).map(|(_, value)| value)
    }

    /// Replaces, appends or, given `None`, removes.
    pub(crate) fn set(&mut self, key: &str, value: Option<V>) {
        let entry = self.position(key).and_then(|index| self.0.get_mut(index));
        match (entry, value) {
            (Some(entry), Some(value)) => entry.1 = value,
            (None, Some(value)) => self.0.push((key.into(), value)),
            (_, None) => self.0.retain(|(name, _)| *name != key),
        }
    }
}

impl Entries<'_> {
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.value(key).map(Deref::deref)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl<'a> Target<'a> for Entries<'a> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Map(self)
    }
}

impl<'a> Members<'a> for Entries<'a> {
    fn member(&mut self, key: Cow<'a, str>) -> Slot<'_, 'a> {
        self.0.push_mut((Text(key), Text::default())).1.slot()
    }
}
