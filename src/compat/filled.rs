//! The released record of filled values, over the released fields.

use super::finding::Field;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::filled;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub field: Field,
    pub value: String,
    pub replaced: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filled(pub Vec<Entry>);

pub trait Fillable {
    fn metadata(&self) -> &Metadata<'_>;
    fn value(&self, field: &Field) -> Option<&str>;
    fn set(&mut self, field: &Field, value: Option<&str>);
}

impl Filled {
    pub fn recorded(metadata: &Metadata) -> Self {
        let frozen = |filled::Entry { field, value, replaced }| {
            Some(Entry { field: Field::frozen(&field)?, value, replaced })
        };
        Self(filled::Filled::recorded(metadata).0.into_iter().filter_map(frozen).collect())
    }

    pub fn standing(object: &dyn Fillable) -> Self {
        let Self(mut entries) = Self::recorded(object.metadata());
        entries.retain(|entry| entry.field.is_same(object.value(&entry.field), Some(&entry.value)));
        Self(entries)
    }

    pub fn has(&self, field: &Field) -> bool {
        self.thawed().has(&field.thawed())
    }

    pub fn annotation(&self) -> Option<String> {
        self.thawed().annotation()
    }

    pub(super) fn thawed(&self) -> filled::Filled {
        let thawed = |Entry { field, value, replaced }| filled::Entry {
            field: field.thawed(),
            value,
            replaced,
        };
        filled::Filled(self.0.iter().cloned().map(thawed).collect())
    }
}
