//! An object while it is being fixed.
//!
//! There is one writer: each edit goes to its field's address in the request's own JSON. The draft
//! is read again from that JSON, so what is judged is what a second admission will see.

use std::borrow::Cow;

use super::read::{ObjectReader, SizeFingerprint};
use super::request::Object;
use crate::kubernetes::{Address, Dimension, Document, Edit, Name, Node};
use crate::model::{
    Change, Entry, Field, Filled, PatchTarget, WorkerHistory, Workload, annotations,
};
use crate::workload::{Read, ReadError};

/// A field that has been set, perhaps back to the request's value.
#[derive(Clone)]
struct Touched {
    field: Field,
    original: Option<String>,
    value: Option<String>,
    /// The rule whose fix set it, if any.
    rule: &'static str,
}

impl Touched {
    fn is_edit(&self) -> bool {
        !self.field.is_same(self.original.as_deref(), self.value.as_deref())
    }
}

pub(crate) struct Draft<'a, 'r> {
    document: Document<'a>,
    target: Option<PatchTarget>,
    pub reader: &'r ObjectReader<'r>,
    /// The old object of an update, which the draft is read against.
    stored: Option<Workload>,
    history: Option<WorkerHistory>,
    /// The values in the draft that the policy wrote.
    pub filled: Filled,
    /// Those that the request's annotation lists, but its object lacks.
    pub lost: Vec<Entry>,
    /// Those that have come out to be derived again, and go back if that cannot be done.
    pub earlier: Vec<Entry>,
    /// How many the request's annotation listed.
    recorded: usize,
    touched: Vec<Touched>,
    /// Filled values that every patch removes, since the API server would refuse them.
    clashes: Vec<Address>,
    annotations: Vec<(&'static str, Option<String>)>,
    positions: Vec<(Address, usize)>,
}

impl<'a, 'r> Draft<'a, 'r> {
    pub(crate) fn new(
        document: Document<'a>,
        target: Option<PatchTarget>,
        reader: &'r ObjectReader<'r>,
    ) -> Self {
        let mut draft = Self {
            document,
            target,
            reader,
            stored: None,
            history: None,
            filled: Filled::default(),
            lost: Vec::new(),
            earlier: Vec::new(),
            recorded: 0,
            touched: Vec::new(),
            clashes: Vec::new(),
            annotations: Vec::new(),
            positions: Vec::new(),
        };
        let record = draft.annotation(annotations::FILLED);
        for entry in record.as_deref().map(Filled::parse).unwrap_or_default().0 {
            draft.recorded = draft.recorded.saturating_add(1);
            // A value that a person has since edited is theirs.
            if draft.has(&entry.field, Some(&entry.value)) {
                draft.filled.0.push(entry);
            } else if let Some(clash) = draft.target.as_ref().and_then(|it| it.clash(&entry.field))
                && draft.document.get(&clash).as_ref() == Some(&entry.value)
            {
                draft.clashes.push(clash);
            } else {
                draft.lost.push(entry);
            }
        }
        draft
    }

    pub(crate) fn read_against(&mut self, stored: Workload, history: Option<WorkerHistory>) {
        (self.stored, self.history) = (Some(stored), history);
    }

    /// Forgets every edit. `filled` is what the draft had before them.
    pub(crate) fn start_over(&mut self, filled: Filled) {
        self.filled = filled;
        self.touched.clear();
        self.annotations.clear();
        self.positions.clear();
    }

    /// Lets `work` write values, and then forgets them.
    pub(crate) fn on_trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.filled.clone(), self.touched.clone());
        let result = work(self);
        (self.filled, self.touched) = before;
        result
    }

    pub(crate) fn has_record(&self) -> bool {
        self.recorded > 0
    }

    pub(crate) fn has_filled(&self, is_it: fn(&Field) -> bool) -> bool {
        self.filled.0.iter().any(|entry| is_it(&entry.field))
    }

    pub(crate) fn is_filled(&self) -> bool {
        !self.filled.0.is_empty()
    }

    fn address(&self, field: &Field) -> Option<Address> {
        self.target.as_ref()?.address(field)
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
    fn is_occupied(&mut self, field: &Field) -> bool {
        let is_touched = self.touched.iter().any(|touched| touched.field == *field);
        self.value(field).is_some()
            || (!is_touched && self.address(field).is_some_and(|it| self.document.is_occupied(&it)))
    }

    /// Whether the field is as it was before the policy wrote this entry there.
    pub(crate) fn is_vacant(&mut self, entry: &Entry) -> bool {
        match &entry.replaced {
            None => !self.is_occupied(&entry.field) && self.address(&entry.field).is_some(),
            replaced => self.has(&entry.field, replaced.as_deref()),
        }
    }

    /// The values of the variables that size a daemon in this dimension.
    pub(crate) fn sizing_variables(&mut self, dimension: Dimension) -> [Option<String>; 2] {
        let own = self.value(&Field::Variable(dimension));
        let heap = self.target.as_ref().filter(|_| dimension == Dimension::Memory);
        [own, heap.and_then(PatchTarget::daemon_heap).and_then(|heap| self.document.get(&heap))]
    }

    pub(crate) fn object_metadata(&mut self) -> Option<Node<'a>> {
        self.document.metadata()
    }

    /// The way to a field in a manifest of this object.
    pub(crate) fn path(&mut self, field: &Field) -> Option<Vec<Name>> {
        self.document.names(&self.address(field)?)
    }

    pub(crate) fn record_path(&mut self) -> Option<Vec<Name>> {
        self.document.names(&self.target.as_ref()?.annotation(annotations::FILLED))
    }

    /// As the request has it.
    pub(crate) fn annotation(&mut self, key: &'static str) -> Option<String> {
        let target = self.target.as_ref().filter(|target| target.is_annotated)?;
        self.document.get(&target.annotation(key))
    }

    pub(crate) fn set(&mut self, field: &Field, value: Option<&str>) {
        let value = value.map(str::to_owned);
        match self.touched.iter_mut().find(|touched| touched.field == *field) {
            Some(touched) => touched.value = value,
            None => {
                let original = self.value(field);
                self.touched.push(Touched { field: field.clone(), original, value, rule: "" });
            }
        }
    }

    pub(crate) fn write(&mut self, Change { field, value }: &Change, rule: &'static str) {
        let replaced = self.value(field);
        let written = Some(value.clone());
        match self.touched.iter_mut().find(|touched| touched.field == *field) {
            Some(touched) => (touched.value, touched.rule) = (written, rule),
            None => {
                let original = replaced.clone();
                self.touched.push(Touched { field: field.clone(), original, value: written, rule });
            }
        }
        match self.filled.0.iter_mut().find(|entry| entry.field == *field) {
            Some(entry) => entry.value.clone_from(value),
            None => {
                self.filled.0.push(Entry { field: field.clone(), value: value.clone(), replaced })
            }
        }
    }

    /// Takes the policy's values back out, which leaves the object as its manifest has it.
    pub(crate) fn unfill(&mut self) -> Filled {
        let filled = std::mem::take(&mut self.filled);
        filled.0.iter().for_each(|entry| self.set(&entry.field, entry.replaced.as_deref()));
        filled
    }

    /// Takes one of the policy's values back out.
    pub(crate) fn take_back(&mut self, field: &Field) {
        if let Some(place) = self.filled.0.iter().position(|entry| entry.field == *field) {
            let entry = self.filled.0.remove(place);
            self.set(field, entry.replaced.as_deref());
        }
    }

    pub(crate) fn refill(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            self.set(&entry.field, Some(&entry.value));
            self.filled.0.push(entry);
        }
    }

    /// Where a variable stands in its list. That order is part of a template's revision.
    pub(crate) fn position(&mut self, field: &Field) -> Option<usize> {
        self.document.position(&self.address(field)?)
    }

    pub(crate) fn place(&mut self, field: &Field, position: Option<usize>) {
        self.positions.extend(self.address(field).zip(position));
    }

    /// Has the patch set an annotation, or with `None` remove it.
    pub(crate) fn annotate(&mut self, key: &'static str, value: Option<String>) {
        self.annotations.push((key, value));
    }

    fn edits(&self) -> impl Iterator<Item = &Touched> {
        self.touched.iter().filter(|touched| touched.is_edit())
    }

    /// Whether any field differs from the request's. An annotation is no field.
    pub(crate) fn has_edits(&self) -> bool {
        self.edits().next().is_some() || !self.clashes.is_empty()
    }

    pub(crate) fn is_edited(&self, field: &Field) -> bool {
        self.edits().any(|edit| edit.field == *field)
    }

    /// The whole patched object, or `None` where there is nothing to write.
    pub(crate) fn patched(&mut self) -> Option<Node<'a>> {
        let mut annotations = self.annotations.clone();
        let is_record_stale = self.has_edits() || self.recorded > self.filled.0.len();
        if is_record_stale && annotations.iter().all(|(key, _)| *key != annotations::FILLED) {
            annotations.insert(0, (annotations::FILLED, self.filled.annotation()));
        }
        annotations.retain(|(key, value)| self.annotation(key) != *value);
        if annotations.is_empty() && !self.has_edits() {
            return None;
        }
        let target = self.target.as_ref()?;
        let fields = self.touched.iter().filter(|touched| touched.is_edit());
        let fields = fields.filter_map(|edit| {
            Some((target.address_for(&edit.field, edit.rule)?, edit.value.as_deref()))
        });
        let annotations =
            annotations.iter().map(|(key, value)| (target.annotation(key), value.as_deref()));
        let clashes = self.clashes.iter().map(|clash| (clash.clone(), None));
        let edits: Vec<Edit> = fields.chain(clashes).chain(annotations).collect();
        self.document.edited(&edits, &self.positions)
    }

    /// As [`Self::patched`], but also where there is nothing to write.
    pub(crate) fn whole(&mut self) -> Option<Node<'a>> {
        self.patched().or_else(|| self.document.edited(&[], &[]))
    }

    /// The whole object as it now stands.
    pub(crate) fn json(&mut self) -> Option<Cow<'a, str>> {
        let object = match (self.patched(), self.document.json()) {
            (None, Some(json)) => return Some(json.into()),
            (patched, _) => patched.or_else(|| self.document.edited(&[], &[]))?,
        };
        serde_json::to_string(&object).ok().map(Cow::from)
    }

    pub(crate) fn read(&mut self) -> Read {
        let Some(json) = self.json() else { return Ok(None) };
        let mut workload = self.reader.to_judge(&Object::Json(&json), self.stored.as_ref())?;
        workload.iter_mut().for_each(|it| it.update.worker_history = self.history);
        Ok(workload)
    }

    pub(crate) fn sizing(&mut self) -> Result<Option<SizeFingerprint>, ReadError> {
        let Some(json) = self.json() else { return Ok(None) };
        self.reader.to_compare(&Object::Json(&json), false)
    }

    /// As its manifest has it.
    pub(crate) fn unfilled_sizing(&mut self) -> Result<Option<SizeFingerprint>, ReadError> {
        self.on_trial(|draft| {
            draft.unfill();
            draft.sizing()
        })
    }
}
