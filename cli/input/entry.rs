//! One object of the input, while nothing is looking at it.

use std::path::PathBuf;
use std::rc::Rc;

use super::decode::Decoded;
use super::documents::Piece;
use super::item::{Identity, Item};
use super::packed::Packed;

#[derive(Default)]
pub struct Source {
    /// Safe to print.
    pub name: String,
    pub path: PathBuf,
    pub decoded: Decoded,
}

pub struct Entry {
    pub identity: Identity,
    pub source: Rc<Source>,
    pub piece: Piece,
    /// That on which the piece starts, counted from 1.
    pub line: usize,
    /// The request around the object, if it came in one.
    pub request: Option<Packed>,
    pub is_conf: bool,
    /// The object as the policy leaves it, where that differs and is needed.
    pub patched: Option<Packed>,
}

impl Entry {
    /// An object that no file holds.
    pub fn made(item: &Item) -> Self {
        Self {
            identity: item.identity(),
            source: Rc::default(),
            piece: Piece { span: 0..0, json: Packed::new(&item.object), is_json: true },
            line: 1,
            request: None,
            is_conf: item.is_conf,
            patched: None,
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.identity.group == group && self.identity.kind == kind
    }

    /// As the policy leaves it.
    pub fn open(&self) -> Item {
        Item {
            object: self.patched.as_ref().unwrap_or(&self.piece.json).open(),
            request: self.request.as_ref().map(Packed::open),
            is_conf: self.is_conf,
            assumed_namespace: self.identity.namespace.clone(),
        }
    }

    pub fn text(&self) -> &str {
        &self.source.decoded.text[self.piece.span.clone()]
    }

    /// The text with the indentation of its first line, so that it is YAML by itself. Text in
    /// brackets needs none.
    pub fn standing_alone(&self) -> (usize, String) {
        let (text, before) = (self.text(), &self.source.decoded.text[..self.piece.span.start]);
        let on_same_line = || before.rsplit('\n').next().unwrap_or_default();
        let is_indented = !self.piece.is_json && !text.starts_with('{');
        let column =
            if is_indented { on_same_line().trim_start_matches('\u{feff}').len() } else { 0 };
        (column, " ".repeat(column) + text)
    }
}
