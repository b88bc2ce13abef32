//! Serde types that borrow from the request, so that only the fields needed are ever built.

mod node;
mod record;
mod view;

pub use node::{Node, Outline};
pub use record::Record;
pub(crate) use record::records;
pub use view::{Entries, List, Text};

use serde::Deserialize;
use serde_path_to_error::Segment;

use crate::sizing::text;

/// Parses `json`. The error names the place but never a value, which might be a secret.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        let expected = message
            .rsplit_once(", expected ")
            .and_then(|(_, tail)| tail.split(" at line ").next())
            .unwrap_or("valid JSON");
        match failing_key::<T>(json) {
            Some(key) => format!("expected {expected} at {}", text::quoted(&key)),
            None => format!("expected {expected}"),
        }
    })
}

/// A second pass, since tracking the path would slow down every object that is well formed.
fn failing_key<'a, T: Deserialize<'a>>(json: &'a str) -> Option<String> {
    let deserializer = &mut serde_json::Deserializer::from_str(json);
    let error = serde_path_to_error::deserialize::<_, T>(deserializer).err()?;
    error.path().iter().rev().find_map(|segment| match segment {
        Segment::Map { key } => Some(key.clone()),
        _ => None,
    })
}
