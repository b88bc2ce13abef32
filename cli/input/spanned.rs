//! What the parsers make of a file. Values stay JSON text, in a tenth of the memory that trees take.

use std::ops::Range;

use serde_json::Value;

use super::identity::Identity;
use super::packed::{Packed, Packer};
use super::stretch::Stretch;

/// Where a file has a value.
#[derive(Clone, Default)]
pub struct Span {
    pub bytes: Range<usize>,
    /// That on which it starts, counted from 1.
    pub line: usize,
    pub is_json: bool,
}

pub struct Spanned {
    pub span: Span,
    pub json: Packed,
    /// Where it is plainly one Kubernetes object.
    pub identity: Option<Identity>,
}

/// A list can be a whole cluster, so it is never opened at once.
pub struct Document {
    /// The document, with an empty list in place of `items`.
    pub head: Spanned,
    /// Those of an array, or of a map's `items`.
    pub items: Vec<Spanned>,
}

/// A line of the text that was parsed, counted from 1, and what is wrong there.
pub struct SyntaxError(pub usize, pub String);

impl Span {
    pub fn within(stretch: &Stretch, bytes: Range<usize>, is_json: bool) -> Self {
        let [start, end] = [bytes.start, bytes.end].map(|offset| stretch.place_of(offset));
        Self { bytes: start.offset..end.offset, line: start.lines + 1, is_json }
    }
}

impl Spanned {
    pub fn new(span: Span, json: &str, packer: &mut Packer) -> Self {
        Self { span, json: packer.add(json), identity: Identity::of_plain(json) }
    }

    pub fn open(&self) -> Value {
        open(&self.json.text())
    }
}

impl Document {
    pub fn whole(&self) -> Value {
        let mut value = self.head.open();
        if !self.items.is_empty() {
            let list = if value.is_array() { &mut value } else { &mut value["items"] };
            *list = self.items.iter().map(Spanned::open).collect();
        }
        value
    }
}

pub fn open(json: &str) -> Value {
    serde_json::from_str(json).expect("it has been parsed before")
}
