//! A template that holds filled values, but no longer shows that it is Spark's.
//!
//! It may well be the same worker behind a wrapper script, so its values stay, and are carried over
//! like any others. One goes only when something that it was derived from changes: it would be
//! wrong, and a request left above a new limit would have the API server refuse the update.
//! Under `enforce: false` they all go at its next restart, like any others.

use super::carry::carry_over;
use super::{kept, restart, stated};
use crate::engine::draft::Draft;
use crate::engine::read::ObjectReader;
use crate::kubernetes::{Dimension, Document, Node};
use crate::model::{Field, Workload, annotations};
use crate::workload::ReadError;

pub(crate) fn patch<'a>(
    new: &'a str,
    old: &str,
    reader: &ObjectReader,
) -> Result<Option<Node<'a>>, ReadError> {
    // Every update of a workload that is not Spark's gets this far, so look before parsing.
    let find = reader.kind.orphaned_values.filter(|_| old.contains(annotations::FILLED));
    let Some(left) = find.and_then(|find| find(new, old, &reader.context.peers)) else {
        return Ok(None);
    };
    let old_json = old;
    let mut old = Draft::new(Document::of_object(old), Some(left.old), reader);
    if !old.is_filled() || !reader.settings()?.mutate {
        return Ok(None);
    }
    let mut draft = Draft::new(Document::of_object(new), Some(left.new), reader);

    let (own, earlier) = (draft.filled.clone(), old.filled.clone());
    carry_over(&mut draft, &mut old, true);
    let is_counted = |field: &Field| left.is_counted && !matches!(field, Field::Variable(_));
    let is_leaving = !reader.settings()?.enforce
        && restart::is_one(&mut draft, &Workload::default(), &old, old_json);
    let changed =
        Dimension::BOTH.map(|it| (is_leaving || !is_alike(&mut old, &mut draft, it)).then_some(it));
    let is_stale = |field: &Field| changed.contains(&field.dimension()) && !is_counted(field);
    if !earlier.0.iter().any(|entry| is_stale(&entry.field)) {
        return Ok(draft.patched());
    }

    draft.start_over(own);
    stated::release(&mut draft, &reader.sender);
    draft.unfill();
    for entry in earlier.0 {
        if !is_stale(&entry.field) && draft.is_vacant(&entry) {
            draft.refill([entry]);
        }
    }
    Ok(draft.patched())
}

fn is_alike(old: &mut Draft, new: &mut Draft, dimension: Dimension) -> bool {
    kept::has_same_resources(old, new, dimension)
        && old.sizing_variables(dimension) == new.sizing_variables(dimension)
}
