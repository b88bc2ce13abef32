//! The filled values that cannot follow a resize: those that a scheduler has counted, and those
//! whose source is now hidden.

use super::Unfilled;
use crate::sizing::engine::draft::Draft;
use crate::sizing::engine::reader::Reader;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::field::Field;
use crate::sizing::model::filled::{Entry, Filled};
use crate::sizing::model::pod::{Pod, RequestAndLimit};
use crate::sizing::rules::reservation;

/// Both drafts are unfilled: `own` came out of the new one, and `earlier` out of the old.
pub(super) fn put_back(
    draft: &mut Draft,
    own: &Filled,
    earlier: &Filled,
    old: Option<&mut Draft>,
    reader: &Reader,
) -> Result<Unfilled, Unread> {
    let mut overriding = Vec::new();
    let Some(case) = draft.read()? else { return Ok(Unfilled::default()) };
    let mut vacant = earlier.0.clone();
    vacant.retain(|entry| draft.is_vacant(entry));

    if let Some(group) = case.group() {
        if group.started_with.is_some() || reservation::needed(&case, reader.settings()?).is_none()
        {
            vacant.retain(|entry| !own.has(&entry.field));
            draft.refill(own.0.iter().cloned().chain(vacant));
        }
    } else if !vacant.is_empty()
        && case.observed().is_some_and(|pod| pod.context.counted_by.is_some() || is_hidden(pod))
    {
        overriding = put_back_in_pod(draft, vacant, old)?;
    }
    let case = if draft.is_filled() { draft.read()? } else { Some(case) };
    Ok(Unfilled { case, overriding, ..Unfilled::default() })
}

/// Returns the variables that stay out because they would override a hidden source.
fn put_back_in_pod(
    draft: &mut Draft,
    earlier: Vec<Entry>,
    mut old: Option<&mut Draft>,
) -> Result<Vec<Field>, Unread> {
    let is_variable = |entry: &Entry| matches!(entry.field, Field::Variable(_));
    // The downward API may read a filled limit, and is not hidden for lack of it.
    let resources: Vec<Entry> =
        earlier.iter().filter(|entry| !is_variable(entry)).cloned().collect();
    let Some(pod) = read_with(draft, &resources)? else { return Ok(Vec::new()) };
    // A variable beats `envFrom`, but loses to a flag or a spark-env.sh.
    let may_override = is_hidden(&pod) && earlier.iter().any(is_variable);
    let with_variables = if may_override { read_with(draft, &earlier)? } else { None };

    let (mut kept, mut overriding) = (Vec::new(), Vec::new());
    for entry in earlier {
        let Some(dimension) = entry.field.dimension() else { continue };
        let is_counted = pod.context.counted_by.is_some()
            && goes_with_request(&entry.field, dimension, &resources, &pod);
        let is_stranded = pod.process.is_unknown(dimension)
            && !is_refused(pod.amounts(dimension))
            && old.as_mut().is_none_or(|old| has_same_resources(old, draft, dimension));
        let would_override = is_variable(&entry)
            && with_variables.as_ref().is_some_and(|pod| !pod.process.is_unknown(dimension));
        if is_stranded && would_override {
            overriding.push(entry.field);
        } else if is_counted || is_stranded {
            kept.push(entry);
        }
    }
    draft.refill(kept);
    Ok(overriding)
}

fn is_hidden(pod: &Pod) -> bool {
    Dimension::BOTH.into_iter().any(|dimension| pod.process.is_unknown(dimension))
}

/// The API server stores no request above its limit.
fn is_refused(amounts: &RequestAndLimit) -> bool {
    amounts.limit.as_ref().is_some_and(|limit| limit.value < amounts.requested_value())
}

/// Whether a field is the request, or must stay as it is for as long as the request does.
fn goes_with_request(field: &Field, dimension: Dimension, filled: &[Entry], pod: &Pod) -> bool {
    let request = filled.iter().find(|entry| entry.field == Field::Request(dimension));
    match field {
        // A default worker's size.
        Field::Variable(_) => {
            request.is_some_and(|request| request.replaced.is_none())
                && pod.process.is_unset(dimension)
        }
        Field::Limit(_) => request.is_some() || pod.amounts(dimension).request.is_none(),
        _ => true,
    }
}

pub(super) fn has_same_resources(old: &mut Draft, new: &mut Draft, dimension: Dimension) -> bool {
    let fields = [Field::Request(dimension), Field::Limit(dimension)];
    fields.iter().all(|field| new.has(field, old.value(field).as_deref()))
}

/// The pod as it would read with these values in their vacant fields.
fn read_with(draft: &mut Draft, entries: &[Entry]) -> Result<Option<Pod>, Unread> {
    entries.iter().for_each(|entry| draft.set(&entry.field, Some(&entry.value)));
    let case = draft.read();
    entries.iter().for_each(|entry| draft.set(&entry.field, entry.replaced.as_deref()));
    Ok(case?.and_then(|case| case.observed().cloned()))
}
