//! Builds values from the events of libyaml, of which kubectl's parser is also a port.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Map, Value};

use super::scalar::{CORE_TAGS, MERGE_KEY, Scalar};
use crate::input::documents::{Document, Piece, SyntaxError};
use crate::input::packed::Packed;

/// Under serde_json's limit, since a patched object is read again as JSON.
const DEEPEST: usize = 120;
/// What a file's anchors and aliases may copy. A few lines of them can stand for gigabytes.
const COPIED_BYTES: usize = 256 << 20;

/// What becomes of a key that one map states twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    LastWins,
    Refused,
}

pub struct Reader<'r> {
    repeats: Repeats,
    anchors: HashMap<String, Value>,
    copied_bytes: usize,
    line: usize,
    /// Where the file has the text that is being read, and the last event.
    part: Range<usize>,
    event: Range<usize>,
    /// Those of the document that is being read.
    items: Vec<Piece>,
    reach: &'r dyn Fn(usize),
}

impl<'r> Reader<'r> {
    pub fn new(repeats: Repeats, reach: &'r dyn Fn(usize)) -> Self {
        let (anchors, items) = Default::default();
        Self { repeats, anchors, copied_bytes: 0, line: 1, part: 0..0, event: 0..0, items, reach }
    }

    /// `text` is at `offset` in its file.
    pub fn read(&mut self, text: &str, offset: usize) -> Result<Vec<Document>, SyntaxError> {
        self.part = offset..offset + text.len();
        // kubectl ends the last line, which shows in a block scalar.
        let ending = if text.ends_with('\n') { "" } else { "\n" };
        let mut parser = Parser::new();
        // The parser copies all that it is offered, at four bytes a character.
        parser.set_input(BufReader::new(text.as_bytes().chain(ending.as_bytes())));
        self.line = 1;

        // The parser panics at a tag that ends in a comma, as in `[test, !, -f]`.
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.documents(&mut parser)));
        panic::set_hook(hook);

        outcome
            .unwrap_or_else(|_| Err("cannot be read; quote any value that starts with !".into()))
            .map_err(|cause| {
                // The parser gives no place for these.
                let with_control = || text.lines().position(|line| line.contains(is_forbidden));
                let index = cause.starts_with("control characters").then(with_control).flatten();
                let line = index.map_or(self.line, |index| index + 1);
                SyntaxError { line, cause: cause + hint(text, line) }
            })
    }

    fn documents(&mut self, parser: &mut Parser<impl BufRead>) -> Result<Vec<Document>, String> {
        let mut documents = Vec::new();
        loop {
            match self.next(parser)? {
                EventData::StreamEnd => return Ok(documents),
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
                EventData::DocumentEnd { .. } => self.anchors.clear(),
                event => {
                    let start = self.event.start;
                    let head = self.list_or_value(event, parser, 0)?;
                    let mut items = std::mem::take(&mut self.items);
                    // A merge may have replaced them.
                    if head["items"].as_array().is_some_and(|list| !list.is_empty()) {
                        items.clear();
                    }
                    documents.push(Document { head: self.piece(start, &head), items });
                }
            }
        }
    }

    fn piece(&self, start: usize, value: &Value) -> Piece {
        (self.reach)(self.event.end);
        Piece { span: start..self.event.end, json: Packed::new(value), is_json: false }
    }

    /// A list comes back empty, with its items packed in `self.items`.
    fn list_or_value(
        &mut self,
        event: EventData,
        parser: &mut Parser<impl BufRead>,
        depth: usize,
    ) -> Result<Value, String> {
        self.items.clear();
        if !matches!(event, EventData::SequenceStart { anchor: None, .. }) {
            return self.value(event, parser, depth);
        }
        loop {
            match self.next(parser)? {
                EventData::SequenceEnd => return Ok(Value::Array(Vec::new())),
                event => {
                    let start = self.event.start;
                    let item = self.value(event, parser, depth + 1)?;
                    self.items.push(self.piece(start, &item));
                }
            }
        }
    }

    fn next(&mut self, parser: &mut Parser<impl BufRead>) -> Result<EventData, String> {
        let event = parser.parse().map_err(|error| match error.problem_mark() {
            Some(mark) => {
                self.line = mark.line as usize + 1;
                format!("{} at column {}", error.problem(), mark.column + 1)
            }
            None => error.problem().to_owned(),
        })?;
        self.line = event.start_mark.line as usize + 1;
        let at = |index: u64| (self.part.start + index as usize).min(self.part.end);
        self.event = at(event.start_mark.index)..at(event.end_mark.index);
        Ok(event.data)
    }

    fn value(
        &mut self,
        event: EventData,
        parser: &mut Parser<impl BufRead>,
        depth: usize,
    ) -> Result<Value, String> {
        check_depth(depth)?;
        let (anchor, value) = match event {
            EventData::Alias { anchor } => {
                let value = self.anchors.get(&anchor).ok_or(
                    "this alias has no anchor above it in its document; quote a value that starts with *",
                )?;
                return copy(value, depth, &mut self.copied_bytes);
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                (anchor, scalar(tag, value, style)?.into_value()?)
            }
            EventData::SequenceStart { anchor, .. } => {
                let mut items = Vec::new();
                loop {
                    match self.next(parser)? {
                        EventData::SequenceEnd => break (anchor, items.into()),
                        event => items.push(self.value(event, parser, depth + 1)?),
                    }
                }
            }
            EventData::MappingStart { anchor, .. } => (anchor, self.map(parser, depth + 1)?.into()),
            _ => return Err("expected a value".to_owned()),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, copy(&value, depth, &mut self.copied_bytes)?);
        }
        Ok(value)
    }

    fn map(
        &mut self,
        parser: &mut Parser<impl BufRead>,
        depth: usize,
    ) -> Result<Map<String, Value>, String> {
        let (mut map, mut stated) = (Map::new(), HashSet::new());
        loop {
            let key = match self.next(parser)? {
                EventData::MappingEnd => return Ok(map),
                event if is_merge_key(&event) => None,
                EventData::Scalar { anchor: None, tag, value, style, .. } => {
                    Some(scalar(tag, value, style)?.into_key()?)
                }
                event => Some(match self.value(event, parser, depth)? {
                    Value::String(text) => text,
                    key @ (Value::Bool(_) | Value::Number(_)) => key.to_string(),
                    _ => return Err("a key must be text; is this a template?".to_owned()),
                }),
            };
            if let Some(key) = &key
                && self.repeats == Repeats::Refused
                && !stated.insert(key.clone())
            {
                return Err(format!("duplicate key {key}; keep one"));
            }
            let event = self.next(parser)?;
            let value = match key.as_deref() {
                Some("items") if depth == 1 => self.list_or_value(event, parser, depth)?,
                _ => self.value(event, parser, depth)?,
            };
            match (key, value) {
                (Some(key), value) => drop(map.insert(key, value)),
                (None, Value::Array(sources)) => {
                    sources.into_iter().rev().try_for_each(|source| merge(&mut map, source))?;
                }
                (None, source) => merge(&mut map, source)?,
            }
        }
    }
}

fn scalar(tag: Option<String>, text: String, style: ScalarStyle) -> Result<Scalar, String> {
    match (tag, style) {
        (Some(tag), _) => Scalar::tagged(&tag, text),
        (None, ScalarStyle::Plain) => Ok(Scalar::implied_by(&text).unwrap_or(Scalar::Text(text))),
        (None, _) => Ok(Scalar::Text(text)),
    }
}

fn is_merge_key(event: &EventData) -> bool {
    let EventData::Scalar { value, tag, plain_implicit, .. } = event else { return false };
    let tag = tag.as_deref().and_then(|tag| tag.strip_prefix(CORE_TAGS));
    value == MERGE_KEY && (*plain_implicit || tag == Some("merge"))
}

/// Against YAML's own rule, kubectl lets a merge replace the keys above it.
fn merge(map: &mut Map<String, Value>, source: Value) -> Result<(), String> {
    let Value::Object(source) = source else {
        return Err("<< takes a map, or a list of maps".to_owned());
    };
    map.extend(source);
    Ok(())
}

fn copy(value: &Value, depth: usize, copied_bytes: &mut usize) -> Result<Value, String> {
    *copied_bytes += bytes(value, depth)?;
    if *copied_bytes > COPIED_BYTES {
        return Err(format!("the aliases expand to over {} MiB", COPIED_BYTES >> 20));
    }
    Ok(value.clone())
}

fn bytes(value: &Value, depth: usize) -> Result<usize, String> {
    check_depth(depth)?;
    let inner: Result<usize, String> = match value {
        Value::String(text) => Ok(text.len()),
        Value::Array(items) => items.iter().map(|item| bytes(item, depth + 1)).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| Ok(key.len() + bytes(field, depth + 1)?)).sum()
        }
        _ => Ok(0),
    };
    Ok(size_of::<Value>() + inner?)
}

fn check_depth(depth: usize) -> Result<(), String> {
    if depth > DEEPEST { Err(format!("nested over {DEEPEST} levels deep")) } else { Ok(()) }
}

/// The parser's words do not point to these slips of pasted text.
fn hint(text: &str, line: usize) -> &'static str {
    let at = |line: usize| text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let start = at(line).trim_start_matches(' ');
    if start.starts_with('\t') {
        "; indent with spaces, not tabs"
    } else if start.starts_with("```") {
        "; remove the Markdown fence"
    } else if text.trim_start().starts_with("//") {
        "; remove the // comment"
    } else if [line - 1, line].into_iter().any(|line| at(line).contains('\u{a0}')) {
        "; replace the no-break space on this line or the one above"
    } else {
        ""
    }
}

fn is_forbidden(c: char) -> bool {
    (c.is_control() && !"\t\r\u{85}".contains(c)) || "\u{fffe}\u{ffff}".contains(c)
}
