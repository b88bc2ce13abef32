//! An object while it is being fixed, and the edits that would make the request's copy match.

use crate::finding::{Change, Field};
use crate::workload::filled::{Entry, Fillable, Filled};

pub struct Draft<T> {
    pub object: T,
    pub filled: Filled,
    /// The request's value for each field touched so far.
    originals: Vec<(Field, Option<String>)>,
}

impl<T: Fillable> Draft<T> {
    pub fn new(object: T) -> Self {
        Self { filled: Filled::standing(&object), object, originals: Vec::new() }
    }

    fn set(&mut self, field: &Field, value: Option<&str>) {
        if self.originals.iter().all(|(touched, _)| touched != field) {
            self.originals.push((field.clone(), self.object.value(field).map(str::to_owned)));
        }
        self.object.set(field, value);
    }

    pub fn write(&mut self, Change { field, value }: &Change) {
        match self.filled.0.iter_mut().find(|entry| entry.field == *field) {
            Some(entry) => entry.value.clone_from(value),
            None => {
                let replaced = self.object.value(field).map(str::to_owned);
                self.filled.0.push(Entry { field: field.clone(), value: value.clone(), replaced });
            }
        }
        self.set(field, Some(value));
    }

    /// Takes the policy's values back out, which leaves the object as its manifest has it.
    pub fn unfill(&mut self) -> Filled {
        let filled = std::mem::take(&mut self.filled);
        filled.0.iter().for_each(|entry| self.set(&entry.field, entry.replaced.as_deref()));
        filled
    }

    pub fn refill(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            self.set(&entry.field, Some(&entry.value));
            self.filled.0.push(entry);
        }
    }

    /// Each field that now differs from the request, with its value or `None` to remove it.
    pub fn edits(&self) -> Vec<(&Field, Option<&str>)> {
        let edits = self
            .originals
            .iter()
            .map(|(field, original)| (field, original, self.object.value(field)));
        edits
            .filter(|(field, original, value)| !field.is_same(original.as_deref(), *value))
            .map(|(field, _, value)| (field, value))
            .collect()
    }
}
