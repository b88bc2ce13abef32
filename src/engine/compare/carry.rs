//! Carries the old object's filled values over to the new one.

use crate::engine::draft::Draft;
use crate::model::annotations;

/// Gives the draft the old object's record, and with `copies_values` the values that it lacks.
///
/// The record is part of a template's revision, so its very text is kept. That also undoes one
/// that the update made up.
pub(crate) fn carry_over(draft: &mut Draft, old: &mut Draft, copies_values: bool) {
    // A saved manifest, or an earlier revision, may hold what was filled under other settings.
    for entry in std::mem::take(&mut draft.filled).0 {
        if copies_values && old.is_filled() && !old.has(&entry.field, Some(&entry.value)) {
            draft.set(&entry.field, entry.replaced.as_deref());
        }
    }
    for entry in old.filled.0.clone() {
        if draft.has(&entry.field, Some(&entry.value)) {
            draft.filled.0.push(entry);
        } else if copies_values && draft.is_vacant(&entry) {
            draft.place(&entry.field, old.position(&entry.field));
            draft.refill([entry]);
        }
    }
    let is_whole = draft.filled == old.filled;
    let record =
        if is_whole { old.annotation(annotations::FILLED) } else { draft.filled.annotation() };
    draft.annotate(annotations::FILLED, record);
}
