//! Serde types that borrow from the request, so that only the fields needed are ever built.

mod node;
mod record;
mod view;

pub use node::{Node, Outline};
pub use record::Record;
pub(crate) use record::records;
pub use view::{Entries, List, Text};

use serde::Deserialize;

use crate::text;

/// Parses `json`. The error names the place but never a value, which might be a secret.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| describe(json, &error))
}

fn describe(json: &str, error: &serde_json::Error) -> String {
    let message = error.to_string();
    let expected = message
        .rsplit_once(", expected ")
        .and_then(|(_, tail)| tail.split(" at line ").next())
        .unwrap_or("valid JSON");
    let earlier_lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.fold(error.column(), |sum, line| sum.saturating_add(line.len()));
    let key = json
        .get(..json.floor_char_boundary(offset))
        .and_then(|before| before.rsplit_once("\":"))
        .and_then(|(before, _)| before.rsplit('"').next())
        .filter(|key| !key.ends_with('\\'));
    match key {
        Some(key) => format!("expected {expected} at {}", text::quoted(key)),
        None => format!("expected {expected}"),
    }
}
