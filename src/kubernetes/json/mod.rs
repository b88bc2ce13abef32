//! Types that borrow from the request, so that only the fields needed are ever built.

mod node;
mod record;
mod view;
mod view_serde;

use json_slots::{Slot, Target};
use serde::de::DeserializeSeed;
use serde_path_to_error::{Path, Segment, Track};

use crate::text;

pub(crate) use node::{EagerPaths, Node};
pub(crate) use record::records;
pub(crate) use view::{Entries, List, Text, Unread};

/// `None` for anything but one value of this shape.
pub(crate) fn read<'a, T: Target<'a> + Default>(json: &'a str) -> Option<T> {
    let mut value = T::default();
    let rest = json_slots::fill(json, value.slot()).ok()?;
    rest.trim_ascii().is_empty().then_some(value)
}

/// The error names the place but never a value, which might be a secret.
pub(crate) fn parse<'a, T: Target<'a> + Default>(json: &'a str) -> Result<T, String> {
    read(json).ok_or_else(|| fault_in(json, T::default().slot()))
}

/// A second pass, since tracking the path would slow down every object that is well formed.
fn fault_in<'a>(json: &'a str, slot: Slot<'_, 'a>) -> String {
    let (mut deserializer, mut track) = (serde_json::Deserializer::from_str(json), Track::new());
    let read =
        slot.deserialize(serde_path_to_error::Deserializer::new(&mut deserializer, &mut track));
    let error = read.and_then(|()| deserializer.end()).err();
    error.map(|error| fault(&error, Some(&track.path()))).unwrap_or_default()
}

pub(crate) fn fault(error: &serde_json::Error, path: Option<&Path>) -> String {
    let message = error.to_string();
    let expected = message
        .rsplit_once(", expected ")
        .and_then(|(_, tail)| tail.split(" at line ").next())
        .unwrap_or("valid JSON");
    let key = path.into_iter().flatten().rev().find_map(|segment| match segment {
        Segment::Map { key } => Some(key),
        _ => None,
    });
    match key {
        Some(key) => format!("expected {expected} at {}", text::quoted(key)),
        None => format!("expected {expected}"),
    }
}

/// The JSON of the member at `path`.
pub(crate) fn raw_at<'a>(json: &'a str, path: &[&str]) -> Option<&'a str> {
    let mut root: Node = serde_json::from_str(json).ok()?;
    path.iter().try_fold(&mut root, |node, key| node.member(key))?.raw()
}
