//! Finds the documents in JSON text, and the items of each, without building their trees at once.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::spanned::{Document, Spanned, SyntaxError};

pub fn read(
    file: &str,
    part: Range<usize>,
    reach: &dyn Fn(usize),
) -> Result<Vec<Document>, SyntaxError> {
    let span_of = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - file.as_ptr().addr();
        start..start + raw.get().len()
    };
    let after = |start: usize| move |error| locate(&file[part.start..start], &error);
    // A raw value has not been checked for its depth, its numbers or its escapes.
    let parse = |json: &str, start| serde_json::from_str::<Value>(json).map_err(after(start));
    let spanned = |raw: &RawValue| Spanned { span: span_of(raw), copy: None, is_json: true };
    let checked = |raw: &RawValue| {
        reach(span_of(raw).end);
        parse(raw.get(), span_of(raw).start).map(|_| spanned(raw))
    };
    let document = |raw: serde_json::Result<&RawValue>| {
        let raw = raw.map_err(after(part.start))?;
        let Some((list, items)) = items_of(raw) else {
            return Ok(Document { head: checked(raw)?, items: Vec::new() });
        };
        let (span, list) = (span_of(raw), span_of(list));
        let head = [&file[span.start..list.start], "[]", &file[list.end..span.end]].concat();
        let head = spanned(raw).with(&parse(&head, span.start)?);
        Ok(Document { head, items: items.into_iter().map(checked).collect::<Result<_, _>>()? })
    };
    Deserializer::from_str(&file[part.clone()]).into_iter().map(document).collect()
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
