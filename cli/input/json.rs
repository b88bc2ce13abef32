//! Finds the documents in JSON text, and the items of each, without building their trees at once.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::compact::Compact;
use super::packed::Packer;
use super::spanned::{Document, Span, Spanned, SyntaxError};
use super::stretch::Stretch;

pub fn read(
    stretch: &Stretch,
    part: Range<usize>,
    packer: &mut Packer,
) -> Result<Vec<Document>, SyntaxError> {
    let text = &stretch.text;
    let after = |start: usize| move |error| locate(&text[part.start..start], &error);
    let mut spanned = |json: &str, bytes: Range<usize>| {
        let Compact(json) = serde_json::from_str(json).map_err(after(bytes.start))?;
        Ok(Spanned::new(Span::within(stretch, bytes, true), &json, packer))
    };
    let document = |raw: serde_json::Result<&RawValue>| {
        let raw = raw.map_err(after(part.start))?;
        let bytes = bytes_of(raw, text);
        let Some((list, items)) = items_of(raw) else {
            return Ok(Document { head: spanned(raw.get(), bytes)?, items: Vec::new() });
        };
        let list = bytes_of(list, text);
        let head = [&text[bytes.start..list.start], "[]", &text[list.end..bytes.end]].concat();
        let head = spanned(&head, bytes)?;
        let items = items.into_iter().map(|item| spanned(item.get(), bytes_of(item, text)));
        Ok(Document { head, items: items.collect::<Result<_, _>>()? })
    };
    Deserializer::from_str(&text[part.clone()]).into_iter().map(document).collect()
}

/// Where `text` has a value that was borrowed from it.
pub fn bytes_of(raw: &RawValue, text: &str) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + raw.get().len()
}

/// The document itself or its `items`, where that is an array, and what it holds.
fn items_of(document: &RawValue) -> Option<(&RawValue, Vec<&RawValue>)> {
    let members = serde_json::from_str::<HashMap<String, &RawValue>>(document.get());
    let list = members.map_or(Some(document), |members| members.get("items").copied())?;
    Some((list, serde_json::from_str(list.get()).ok()?))
}

/// The error is in the text that follows `before`.
fn locate(before: &str, error: &serde_json::Error) -> SyntaxError {
    let on_same_line = before.rsplit('\n').next().filter(|_| error.line() == 1);
    let column = on_same_line.map_or(0, str::len) + error.column();
    let place = format!(" at line {} column {}", error.line(), error.column());
    let cause = error.to_string().replace(&place, &format!(" at column {column}"));
    SyntaxError(before.matches('\n').count() + error.line(), cause)
}
