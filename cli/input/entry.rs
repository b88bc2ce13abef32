//! One object of the input, while nothing is looking at it.

use std::sync::Arc;

use super::identity::Identity;
use super::item::Item;
use super::packed::{Packed, Packer};
use super::source::Source;
use super::spanned::{Span, open};

pub struct Entry {
    pub identity: Identity,
    pub source: Arc<Source>,
    pub span: Span,
    pub json: Packed,
    /// The request around the object, if it came in one.
    pub request: Option<Packed>,
    pub is_conf: bool,
    /// Its span is that of something around it.
    pub is_nested: bool,
    /// The object as the policy leaves it, where that differs and is needed.
    pub patched: Option<Packed>,
}

impl Entry {
    pub fn new(item: &Item, source: Arc<Source>, span: Span, packer: &mut Packer) -> Self {
        let request = item.request.as_ref().map(|request| packer.add(&request.to_string()));
        let (identity, json) = (item.identity(), packer.add(&item.json));
        let (is_conf, is_nested) = (item.is_conf, request.is_some());
        Self { identity, source, span, json, request, is_conf, is_nested, patched: None }
    }

    /// An object that no file holds.
    pub fn made(item: &Item) -> Self {
        Self::new(item, Arc::default(), Span::default(), &mut Packer::default())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.identity.group == group && self.identity.kind == kind
    }

    /// As the policy leaves it.
    pub fn stored_json(&self) -> String {
        self.patched.as_ref().unwrap_or(&self.json).text()
    }

    /// As the policy leaves it.
    pub fn open(&self) -> Item {
        let mut item =
            Item::of_json(self.stored_json(), self.is("", "Pod"), &self.identity.namespace);
        item.request = self.request.as_ref().map(|json| open(&json.text()));
        item.is_conf = self.is_conf;
        item
    }

    /// Only for a file that is held whole.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.bytes.clone()]
    }

    /// The text with the indentation of its first line, so that it is YAML by itself. Text in
    /// brackets needs none.
    pub fn standing_alone(&self) -> (usize, String) {
        let (text, before) = (self.text(), &self.source.text[..self.span.bytes.start]);
        let on_same_line = || before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let is_indented = !self.span.is_json && !text.starts_with('{');
        let column =
            if is_indented { on_same_line().trim_start_matches('\u{feff}').len() } else { 0 };
        (column, " ".repeat(column) + text)
    }
}
