//! Finds the documents in JSON text, and the items of each, without building their trees at once.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_json::value::RawValue;

use super::documents::{Document, Piece, SyntaxError};
use super::packed::{self, Packed};

pub fn read(
    text: &Rc<String>,
    part: Range<usize>,
    reach: &dyn Fn(usize),
) -> Result<Vec<Document>, SyntaxError> {
    let span_of = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + raw.get().len()
    };
    let after = |start: usize| move |error| locate(&text[part.start..start], &error);
    let piece = |raw: &RawValue| {
        let span = span_of(raw);
        reach(span.end);
        let json = Packed::within(text, span.clone()).map_err(after(span.start))?;
        Ok(Piece { span, json, is_json: true })
    };
    let document = |raw: serde_json::Result<&RawValue>| {
        let raw = raw.map_err(after(part.start))?;
        let Some((list, items)) = items_of(raw) else {
            return Ok(Document { head: piece(raw)?, items: Vec::new() });
        };
        let (span, list) = (span_of(raw), span_of(list));
        let head = [&text[span.start..list.start], "[]", &text[list.end..span.end]].concat();
        let json = Packed::new(&packed::parse(&head).map_err(after(span.start))?);
        let items = items.into_iter().map(piece).collect::<Result<_, _>>()?;
        Ok(Document { head: Piece { span, json, is_json: true }, items })
    };
    serde_json::Deserializer::from_str(&text[part.clone()]).into_iter().map(document).collect()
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
    SyntaxError { line: before.matches('\n').count() + error.line(), cause }
}
