//! An object while it is being fixed.
//!
//! There is one writer: each edit goes to its field's address in the request's own JSON. The draft
//! is read again from that JSON, so what is judged is what a second admission will see.

use super::reader::{Reader, Sizing};
use super::request::Object;
use crate::sizing::kinds::Read;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::document::{Address, Document, Edit};
use crate::sizing::kubernetes::json::Node;
use crate::sizing::model::annotations;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::{Change, Field};
use crate::sizing::model::filled::{Entry, Filled};
use crate::sizing::model::site::Site;

/// A field that has been set, perhaps back to the request's value.
struct Touched {
    field: Field,
    original: Option<String>,
    value: Option<String>,
}

pub(crate) struct Draft<'a, 'r> {
    document: Document<'a>,
    site: Option<Site>,
    reader: &'r Reader<'r>,
    stored: Option<&'r Case>,
    /// The values in the draft that the policy wrote.
    pub filled: Filled,
    /// How many the request's annotation listed.
    recorded: usize,
    touched: Vec<Touched>,
    annotations: Vec<(&'static str, Option<String>)>,
    positions: Vec<(Address, usize)>,
}

impl<'a, 'r> Draft<'a, 'r> {
    /// `stored` is the old object, which the draft is read against.
    pub(crate) fn new(
        document: Document<'a>,
        case: &Case,
        reader: &'r Reader,
        stored: Option<&'r Case>,
    ) -> Self {
        let mut draft = Self {
            document,
            site: case.site.clone(),
            reader,
            stored,
            filled: Filled::default(),
            recorded: 0,
            touched: Vec::new(),
            annotations: Vec::new(),
            positions: Vec::new(),
        };
        let record = draft.annotation(annotations::FILLED);
        let mut filled = record.as_deref().map(Filled::parse).unwrap_or_default();
        draft.recorded = filled.0.len();
        // A value that a person has since edited is theirs.
        filled.0.retain(|entry| draft.has(&entry.field, Some(&entry.value)));
        draft.filled = filled;
        draft
    }

    pub(crate) fn is_filled(&self) -> bool {
        !self.filled.0.is_empty()
    }

    fn address(&self, field: &Field) -> Option<Address> {
        self.site.as_ref()?.address(field)
    }

    pub(crate) fn value(&mut self, field: &Field) -> Option<String> {
        match self.touched.iter().find(|touched| touched.field == *field) {
            Some(touched) => touched.value.clone(),
            None => self.document.get(&self.address(field)?),
        }
    }

    pub(crate) fn has(&mut self, field: &Field, value: Option<&str>) -> bool {
        field.is_same(self.value(field).as_deref(), value)
    }

    /// Whether the field has a value, or takes one from elsewhere.
    pub(crate) fn is_occupied(&mut self, field: &Field) -> bool {
        let is_touched = self.touched.iter().any(|touched| touched.field == *field);
        self.value(field).is_some()
            || (!is_touched && self.address(field).is_some_and(|it| self.document.is_occupied(&it)))
    }

    /// As the request has it.
    pub(crate) fn annotation(&mut self, key: &'static str) -> Option<String> {
        let site = self.site.as_ref().filter(|site| site.is_annotated)?;
        self.document.get(&site.annotation(key))
    }

    pub(crate) fn set(&mut self, field: &Field, value: Option<&str>) {
        let value = value.map(str::to_owned);
        match self.touched.iter_mut().find(|touched| touched.field == *field) {
            Some(touched) => touched.value = value,
            None => {
                let original = self.value(field);
                self.touched.push(Touched { field: field.clone(), original, value });
            }
        }
    }

    pub(crate) fn write(&mut self, Change { field, value }: &Change) {
        match self.filled.0.iter_mut().find(|entry| entry.field == *field) {
            Some(entry) => entry.value.clone_from(value),
            None => {
                let replaced = self.value(field);
                self.filled.0.push(Entry { field: field.clone(), value: value.clone(), replaced });
            }
        }
        self.set(field, Some(value));
    }

    /// Takes the policy's values back out, which leaves the object as its manifest has it.
    pub(crate) fn unfill(&mut self) -> Filled {
        let filled = std::mem::take(&mut self.filled);
        filled.0.iter().for_each(|entry| self.set(&entry.field, entry.replaced.as_deref()));
        filled
    }

    pub(crate) fn refill(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            self.set(&entry.field, Some(&entry.value));
            self.filled.0.push(entry);
        }
    }

    /// Where the filled variables stand. Their order is part of a template's revision.
    pub(crate) fn positions(&mut self) -> Vec<(Field, usize)> {
        let fields: Vec<_> = self.filled.0.iter().map(|entry| entry.field.clone()).collect();
        let position =
            |field: Field| Some((field.clone(), self.document.position(&self.address(&field)?)?));
        fields.into_iter().filter_map(position).collect()
    }

    pub(crate) fn place(&mut self, positions: &[(Field, usize)]) {
        let placed = |(field, position): &(Field, usize)| Some((self.address(field)?, *position));
        self.positions = positions.iter().filter_map(placed).collect();
    }

    /// Has the patch set an annotation, or with `None` remove it.
    pub(crate) fn annotate(&mut self, key: &'static str, value: Option<String>) {
        self.annotations.push((key, value));
    }

    fn edits(&self) -> impl Iterator<Item = &Touched> {
        let differs =
            |it: &&Touched| !it.field.is_same(it.original.as_deref(), it.value.as_deref());
        self.touched.iter().filter(differs)
    }

    pub(crate) fn is_edited(&self, field: &Field) -> bool {
        self.edits().any(|edit| edit.field == *field)
    }

    /// The whole patched object, or `None` where there is nothing to write.
    pub(crate) fn patched(&mut self) -> Option<Node<'a>> {
        let mut annotations = self.annotations.clone();
        let is_record_stale = self.edits().next().is_some() || self.recorded > self.filled.0.len();
        if is_record_stale && annotations.iter().all(|(key, _)| *key != annotations::FILLED) {
            annotations.insert(0, (annotations::FILLED, self.filled.annotation()));
        }
        annotations.retain(|(key, value)| self.annotation(key) != *value);
        if annotations.is_empty() && self.edits().next().is_none() {
            return None;
        }
        let site = self.site.as_ref()?;
        let differs =
            |it: &&Touched| !it.field.is_same(it.original.as_deref(), it.value.as_deref());
        let fields = self.touched.iter().filter(differs);
        let fields =
            fields.filter_map(|edit| Some((site.address(&edit.field)?, edit.value.as_deref())));
        let annotations =
            annotations.iter().map(|(key, value)| (site.annotation(key), value.as_deref()));
        let edits: Vec<Edit> = fields.chain(annotations).collect();
        self.document.edited(&edits, &self.positions)
    }

    fn with_json<T>(
        &mut self,
        read: impl FnOnce(&Object) -> Result<Option<T>, Unread>,
    ) -> Result<Option<T>, Unread> {
        let patched = match (self.patched(), self.document.json()) {
            (None, Some(json)) => return read(&Object::Json(json)),
            (patched, _) => patched.or_else(|| self.document.edited(&[], &[])),
        };
        match patched.and_then(|object| serde_json::to_string(&object).ok()) {
            Some(json) => read(&Object::Json(&json)),
            None => Ok(None),
        }
    }

    pub(crate) fn read(&mut self) -> Read {
        let (reader, stored) = (self.reader, self.stored);
        self.with_json(|object| reader.to_judge(object, stored))
    }

    pub(crate) fn sizing(&mut self) -> Result<Option<Sizing>, Unread> {
        let reader = self.reader;
        self.with_json(|object| reader.to_compare(object, true))
    }
}
