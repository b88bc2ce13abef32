//! One object of the input, while nothing is looking at it.

use std::rc::Rc;

use super::item::{Identity, Item};
use super::source::Source;
use super::spanned::{RawJson, Spanned, open, pack};

pub struct Entry {
    pub identity: Identity,
    pub source: Rc<Source>,
    pub object: Spanned,
    /// That on which the object starts, counted from 1.
    pub line: usize,
    /// The request around the object, if it came in one.
    pub request: Option<RawJson>,
    pub is_conf: bool,
    /// The object as the policy leaves it, where that differs and is needed.
    pub patched: Option<RawJson>,
}

impl Entry {
    pub fn new(item: &Item, source: Rc<Source>, object: Spanned, line: usize) -> Self {
        let (identity, request) = (item.identity(), item.request.as_ref().map(pack));
        Self { identity, source, object, line, request, is_conf: item.is_conf, patched: None }
    }

    /// An object that no file holds.
    pub fn made(item: &Item) -> Self {
        Self::new(item, Rc::default(), Spanned::default().with(&item.object), 1)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.identity.group == group && self.identity.kind == kind
    }

    /// As the policy leaves it.
    pub fn open(&self) -> Item {
        let patched = self.patched.as_ref().map(|json| open(json.get()));
        Item {
            object: patched.unwrap_or_else(|| self.object.open(&self.source.text)),
            request: self.request.as_ref().map(|json| open(json.get())),
            is_conf: self.is_conf,
            assumed_namespace: self.identity.namespace.clone(),
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.object.span.clone()]
    }

    /// The text with the indentation of its first line, so that it is YAML by itself. Text in
    /// brackets needs none.
    pub fn standing_alone(&self) -> (usize, String) {
        let (text, before) = (self.text(), &self.source.text[..self.object.span.start]);
        let on_same_line = || before.rsplit('\n').next().unwrap_or_default();
        let is_indented = !self.object.is_json && !text.starts_with('{');
        let column =
            if is_indented { on_same_line().trim_start_matches('\u{feff}').len() } else { 0 };
        (column, " ".repeat(column) + text)
    }
}
