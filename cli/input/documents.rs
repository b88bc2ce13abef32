//! Text to documents, read as kubectl reads them: by their content, whatever the file's name.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::json;
use super::packed::Packed;
use crate::yaml::{self, Repeats};

pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

/// A value, and where its file has it.
#[derive(Clone)]
pub struct Piece {
    pub span: Range<usize>,
    pub json: Packed,
    pub is_json: bool,
}

/// A list can be a whole cluster, so it is never opened at once.
pub struct Document {
    /// The document, with an empty list in place of `items`.
    pub head: Piece,
    /// Those of an array, or of a map's `items`.
    pub items: Vec<Piece>,
}

impl Document {
    pub fn whole(&self) -> Value {
        let mut value = self.head.json.open();
        if !self.items.is_empty() {
            let list = if value.is_array() { &mut value } else { &mut value["items"] };
            *list = self.items.iter().map(|item| item.json.open()).collect();
        }
        value
    }
}

/// The documents of a small file that are not empty.
pub fn values(text: &Rc<String>, repeats: Repeats) -> Result<Vec<Value>, String> {
    let documents = read(text, repeats, &|_| ())?;
    Ok(documents.iter().map(Document::whole).filter(|value| !value.is_null()).collect())
}

/// `reach` is told how many bytes have been read.
pub fn read(
    text: &Rc<String>,
    repeats: Repeats,
    reach: &dyn Fn(usize),
) -> Result<Vec<Document>, String> {
    let mut reader = yaml::Reader::new(repeats, reach);
    let mut documents = Vec::new();
    for part in between_separators(text) {
        // Files that were joined keep their byte-order marks.
        let part = part.end - text[part.clone()].trim_start_matches('\u{feff}').len()..part.end;
        let may_be_json = repeats == Repeats::LastWins && starts_as_json(&text[part.clone()]);
        let mut as_yaml = || reader.read(&text[part.clone()], part.start);
        let read = match may_be_json.then(|| json::read(text, part.clone(), reach)) {
            None => as_yaml(),
            Some(Ok(values)) => Ok(values),
            // The reading that got further is the one that the author meant.
            Some(Err(as_json)) => as_yaml()
                .map_err(|as_yaml| if as_yaml.line > as_json.line { as_yaml } else { as_json }),
        };
        let located = |SyntaxError { line, cause }| {
            format!("line {}: {cause}", text[..part.start].matches('\n').count() + line)
        };
        documents.extend(read.map_err(located)?);
    }
    Ok(documents)
}

pub fn starts_as_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// kubectl cuts a file at each `---` line before any parser sees it.
fn between_separators(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut end, mut follows_directive) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches('\u{feff}').strip_prefix("---").map(str::trim);
        if !follows_directive && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
            parts.push(start..end);
            start = end + line.len();
        }
        end += line.len();
        follows_directive = line.starts_with("%YAML") || line.starts_with("%TAG");
    }
    parts.push(start..text.len());
    parts
}
