//! Has serde_json fill any struct through one visitor.
//!
//! A visitor for each struct would add a quarter to the module's size. This is a crate of its own
//! so that it alone is optimised for speed: nearly all of a clean pod's cost is here.

// Kubewarden turns a panic into a denial, whatever the failure policy.
#![forbid(unsafe_code, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod visitor;

use std::borrow::Cow;

use serde::de::{DeserializeSeed, IgnoredAny};

/// Where one value goes. `null` leaves any slot as it is.
pub enum Slot<'s, 'a> {
    Skipped,
    /// Any scalar, as text.
    Text(&'s mut Cow<'a, str>),
    Flag(&'s mut bool),
    /// The value's own JSON.
    Raw(&'s mut Option<&'a str>),
    Map(&'s mut dyn Members<'a>),
    List(&'s mut dyn Items<'a>),
    Optional(&'s mut dyn Optional<'a>),
}

pub trait Target<'a> {
    fn slot(&mut self) -> Slot<'_, 'a>;
}

pub trait Members<'a> {
    fn member(&mut self, key: Cow<'a, str>) -> Slot<'_, 'a>;
}

pub trait Items<'a> {
    /// Adds an item. The error is the most that the list takes.
    fn item(&mut self) -> Result<Slot<'_, 'a>, usize>;
}

pub trait Optional<'a> {
    fn present(&mut self) -> Slot<'_, 'a>;
}

/// Fills the slot from the value that `json` starts with, and gives the text after that value.
#[inline(never)]
pub fn fill<'a>(json: &'a str, slot: Slot<'_, 'a>) -> serde_json::Result<&'a str> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    slot.deserialize(&mut deserializer)?;
    Ok(json.get(deserializer.into_iter::<IgnoredAny>().byte_offset()..).unwrap_or_default())
}

impl<'a> Target<'a> for bool {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Flag(self)
    }
}

impl<'a> Target<'a> for IgnoredAny {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Skipped
    }
}

impl<'a, T: Target<'a>> Target<'a> for Box<T> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        T::slot(self)
    }
}

impl<'a, T: Target<'a> + Default> Target<'a> for Option<T> {
    fn slot(&mut self) -> Slot<'_, 'a> {
        Slot::Optional(self)
    }
}

impl<'a, T: Target<'a> + Default> Optional<'a> for Option<T> {
    fn present(&mut self) -> Slot<'_, 'a> {
        self.get_or_insert_default().slot()
    }
}
