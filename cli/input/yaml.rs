//! Builds values from the events of libyaml, of which kubectl's parser is also a port.
//!
//! serde-saphyr reads merges, keys and bare scalars in another way, and its parser misreads the
//! U+2028 in kubectl's own dumps.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Chain, Read};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use libyaml_safer::{EventData, Parser, ScalarStyle};
use serde_json::{Map, Value};

use super::compact;
use super::packed::Packer;
use super::scalar::{self, CORE_TAGS};
use super::spanned::{Document, Span, Spanned, SyntaxError};
use super::stretch::{Place, Stretch};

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

struct Reader<'r> {
    parser: Parser<BufReader<Chain<&'r [u8], &'r [u8]>>>,
    repeats: Repeats,
    anchors: HashMap<String, Value>,
    copied_bytes: &'r AtomicUsize,
    line: usize,
    /// Where the stretch has the text that is being read, and the last event.
    part: Range<usize>,
    event: Range<usize>,
    /// Those of the document that is being read.
    items: Vec<Spanned>,
    stretch: &'r Stretch,
    packer: &'r mut Packer,
}

/// The items of a list's text. `None` where they need the rest of their document, as an anchor does.
pub fn items_alone(stretch: &Stretch) -> Option<Vec<Spanned>> {
    let [list] = without_anchors(stretch)?.try_into().ok()?;
    Some(list.items)
}

pub fn is_one_map(text: &str) -> bool {
    let documents = without_anchors(&Stretch::new(text.to_owned(), Place::default()));
    matches!(documents.as_deref(), Some([document]) if document.head.open().is_object())
}

fn without_anchors(stretch: &Stretch) -> Option<Vec<Document>> {
    let (whole, packer) = (0..stretch.text.len(), &mut Packer::default());
    read(stretch, whole, Repeats::LastWins, &COPIED_BYTES.into(), packer).ok()
}

pub fn read(
    stretch: &Stretch,
    part: Range<usize>,
    repeats: Repeats,
    copied_bytes: &AtomicUsize,
    packer: &mut Packer,
) -> Result<Vec<Document>, SyntaxError> {
    let text = &stretch.text[part.clone()];
    // kubectl ends the last line, which shows in a block scalar.
    let ending = if text.ends_with('\n') { "" } else { "\n" };
    let mut parser = Parser::new();
    // The parser copies all that it is offered, at four bytes a character.
    parser.set_input(BufReader::new(text.as_bytes().chain(ending.as_bytes())));
    let (anchors, event, items) = Default::default();
    let mut reader = Reader {
        parser,
        repeats,
        anchors,
        copied_bytes,
        line: 1,
        part,
        event,
        items,
        stretch,
        packer,
    };
    // The parser panics at a tag that ends in a comma, as in `[test, !, -f]`.
    let outcome = unless_it_panics(|| reader.documents());
    let outcome =
        outcome.unwrap_or(Err("cannot be read; quote any value that starts with !".into()));
    outcome.map_err(|cause| {
        // The parser gives no place for these.
        let with_control = || text.lines().position(|line| line.contains(is_forbidden));
        let index = cause.starts_with("control characters").then(with_control).flatten();
        let line = index.map_or(reader.line, |index| index + 1);
        SyntaxError(line, cause + hint(text, line))
    })
}

/// Prints nothing of a panic in `work`.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| _ = (!IS_EXPECTED.get()).then(|| usual(panic))));
    });
    IS_EXPECTED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_EXPECTED.set(false);
    outcome.ok()
}

impl Reader<'_> {
    /// `None` at the end of a list, a map or the text.
    fn next(&mut self) -> Result<Option<EventData>, String> {
        let event = self.parser.parse().map_err(|error| match error.problem_mark() {
            Some(mark) => {
                self.line = mark.line as usize + 1;
                format!("{} at column {}", error.problem(), mark.column + 1)
            }
            None => error.problem().to_owned(),
        })?;
        self.line = event.start_mark.line as usize + 1;
        let at = |index: u64| (self.part.start + index as usize).min(self.part.end);
        self.event = at(event.start_mark.index)..at(event.end_mark.index);
        match event.data {
            EventData::SequenceEnd | EventData::MappingEnd | EventData::StreamEnd => Ok(None),
            EventData::StreamStart { .. }
            | EventData::DocumentStart { .. }
            | EventData::DocumentEnd { .. } => self.next(),
            node => Ok(Some(node)),
        }
    }

    fn documents(&mut self) -> Result<Vec<Document>, String> {
        let mut documents = Vec::new();
        while let Some(event) = self.next()? {
            let start = self.event.start;
            let head = self.list_or_value(event, 0)?;
            let mut items = std::mem::take(&mut self.items);
            // A merge may have replaced them.
            if head["items"].as_array().is_some_and(|list| !list.is_empty()) {
                items.clear();
            }
            documents.push(Document { head: self.spanned(start, &head), items });
            self.anchors.clear();
        }
        Ok(documents)
    }

    fn spanned(&mut self, start: usize, value: &Value) -> Spanned {
        let span = Span::within(self.stretch, start..self.event.end, false);
        let json = serde_json::to_string(value).expect("a JSON value serialises");
        Spanned::new(span, &json, self.packer)
    }

    /// A list comes back empty, with its items in `self.items`.
    fn list_or_value(&mut self, event: EventData, depth: usize) -> Result<Value, String> {
        self.items.clear();
        if !matches!(event, EventData::SequenceStart { anchor: None, .. }) {
            return self.value(event, depth);
        }
        while let Some(event) = self.next()? {
            let start = self.event.start;
            let item = self.value(event, depth + 1)?;
            let item = self.spanned(start, &item);
            self.items.push(item);
        }
        Ok(Value::Array(Vec::new()))
    }

    fn value(&mut self, event: EventData, depth: usize) -> Result<Value, String> {
        check_depth(depth)?;
        let (anchor, value) = match event {
            EventData::Alias { anchor } => {
                let value = self.anchors.get(&anchor).ok_or(
                    "this alias has no anchor above it in its document; quote a value that starts with *",
                )?;
                return copy(value, depth, self.copied_bytes);
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let value = scalar::value(tag, value, style == ScalarStyle::Plain)?;
                let float = value.as_f64().filter(|_| value.is_f64());
                (anchor, float.map_or(value, compact::number))
            }
            EventData::SequenceStart { anchor, .. } => {
                let mut items = Vec::new();
                while let Some(event) = self.next()? {
                    items.push(self.value(event, depth + 1)?);
                }
                (anchor, items.into())
            }
            EventData::MappingStart { anchor, .. } => (anchor, self.map(depth + 1)?.into()),
            _ => return Err("expected a value".to_owned()),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, copy(&value, depth, self.copied_bytes)?);
        }
        Ok(value)
    }

    fn map(&mut self, depth: usize) -> Result<Map<String, Value>, String> {
        let (mut map, mut stated) = (Map::new(), HashSet::new());
        while let Some(event) = self.next()? {
            let key = self.key(event, depth)?;
            if let Some(key) = &key
                && self.repeats == Repeats::Refused
                && !stated.insert(key.clone())
            {
                return Err(format!("duplicate key {key}; keep one"));
            }
            let event = self.next()?.ok_or("expected a value")?;
            let value = match key.as_deref() {
                Some("items") if depth == 1 => self.list_or_value(event, depth)?,
                _ => self.value(event, depth)?,
            };
            match (key, value) {
                (Some(key), value) => drop(map.insert(key, value)),
                (None, Value::Array(sources)) => {
                    sources.into_iter().rev().try_for_each(|source| merge(&mut map, source))?;
                }
                (None, source) => merge(&mut map, source)?,
            }
        }
        Ok(map)
    }

    /// `None` for the key of a merge.
    fn key(&mut self, event: EventData, depth: usize) -> Result<Option<String>, String> {
        if let EventData::Scalar { value, tag, plain_implicit, .. } = &event {
            let tag = tag.as_deref().and_then(|tag| tag.strip_prefix(CORE_TAGS));
            if value == "<<" && (*plain_implicit || tag == Some("merge")) {
                return Ok(None);
            } else if let Some(name) = scalar::non_finite(value).filter(|_| *plain_implicit) {
                return Ok(Some(name.to_owned()));
            }
        }
        match event {
            // As a value, `1e10` would become a whole number.
            EventData::Scalar { anchor: None, tag, value, style, .. } => {
                scalar::key(scalar::value(tag, value, style == ScalarStyle::Plain)?).map(Some)
            }
            _ => scalar::key(self.value(event, depth)?).map(Some),
        }
    }
}

/// Against YAML's own rule, kubectl lets a merge replace the keys above it.
fn merge(map: &mut Map<String, Value>, source: Value) -> Result<(), String> {
    let Value::Object(source) = source else {
        return Err("<< takes a map, or a list of maps".to_owned());
    };
    map.extend(source);
    Ok(())
}

fn copy(value: &Value, depth: usize, copied_bytes: &AtomicUsize) -> Result<Value, String> {
    let bytes = bytes(value, depth)?;
    if copied_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > COPIED_BYTES {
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
