//! What an update changes, and what becomes of the values that were filled before it.

use super::draft::Draft;
use super::judge::{self, Disposition, Judged};
use super::reader::Reader;
use super::request::Object;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::document::Document;
use crate::sizing::kubernetes::json::Node;
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::annotations;
use crate::sizing::model::case::{Case, Standing};
use crate::sizing::model::field::Field;
use crate::sizing::model::filled::{Entry, Filled};
use crate::sizing::model::finding::{Remedy, Severity};
use crate::sizing::model::pod::Pod;
use crate::sizing::rules::{reservation, size_hidden};
use crate::sizing::text;

/// The old object of an update.
pub(crate) struct Stored<'o, 'r> {
    pub case: Case,
    /// `None` where it says nothing of the new object's values.
    draft: Option<Draft<'o, 'r>>,
}

pub(crate) enum Comparison<'o, 'r> {
    /// Nothing that the policy judges has changed, or the object is on its way out.
    Unchanged,
    /// Only the number of replicas has.
    Rescaled(Case),
    /// The new object as it reads without look-ups, and the old one if that was Spark's.
    Resized(Case, Option<Box<Stored<'o, 'r>>>),
}

pub(crate) fn compare<'o, 'r>(
    new: &Object,
    old: &'o str,
    reader: &'r Reader,
) -> Result<Comparison<'o, 'r>, Unread> {
    let Some(mut new) = reader.to_compare(new, false)?.filter(|new| !new.case.is_being_deleted)
    else {
        return Ok(Comparison::Unchanged);
    };
    let Ok(Some(mut before)) = reader.to_compare(&Object::Json(old), true) else {
        return Ok(Comparison::Resized(new.case, None));
    };
    let draft = Draft::new(Document::of_object(old), &before.case, reader, None);
    let has_filled =
        |is_it: fn(&Field) -> bool| draft.filled.0.iter().any(|entry| is_it(&entry.field));

    // Naming another Secret changes no size that can be known, unless a filled variable overrides it.
    if new.case.observed().is_some() && !has_filled(|field| matches!(field, Field::Variable(_))) {
        [&mut new, &mut before].into_iter().for_each(|sizing| sizing.case.notes.hidden.clear());
    }
    // A new owner or label can name the application of a group that could not be sized before.
    let owner = |case: &Case| case.group().and_then(|group| group.owner.clone());
    let has_new_source = owner(&new.case).is_some_and(|new| Some(new) != owner(&before.case))
        && !has_filled(|field| matches!(field, Field::MinResource(_)));

    Ok(if has_new_source || new != before {
        let draft = Some(draft).filter(|_| !has_new_source && before.case.site.is_some());
        Comparison::Resized(new.case, Some(Box::new(Stored { case: before.case, draft })))
    } else if new.case.is_scaled_like(&before.case) {
        Comparison::Unchanged
    } else {
        Comparison::Rescaled(new.case)
    })
}

pub(crate) enum Refilled<'a> {
    /// The manifest was only applied again. This puts the old values back, so that nothing rolls.
    AsBefore(Option<Node<'a>>),
    /// The draft keeps only the values that cannot be derived again. `overriding` are variables
    /// that stay out only because they would override a source that is now hidden.
    InPart { overriding: Vec<Field> },
}

pub(crate) fn refill<'a>(
    draft: &mut Draft<'a, '_>,
    stored: Option<&mut Stored>,
    reader: &Reader,
) -> Result<Refilled<'a>, Unread> {
    let own = draft.unfill();
    let Some(old) = stored.and_then(|stored| stored.draft.as_mut()) else {
        return keep_what_cannot_follow(draft, &own, &own, None, reader).map(in_part);
    };
    let positions = old.positions();
    let earlier = old.unfill();
    if !earlier.0.is_empty() && old.sizing()? == draft.sizing()? {
        draft.refill(earlier.0);
        draft.place(&positions);
        draft.annotate(annotations::FILLED, old.annotation(annotations::FILLED));
        return Ok(Refilled::AsBefore(draft.patched()));
    }
    keep_what_cannot_follow(draft, &own, &earlier, Some(old), reader).map(in_part)
}

fn in_part<'a>(overriding: Vec<Field>) -> Refilled<'a> {
    Refilled::InPart { overriding }
}

/// Puts back into the unfilled draft the values that a scheduler has counted, and those whose
/// source is now hidden.
fn keep_what_cannot_follow(
    draft: &mut Draft,
    own: &Filled,
    earlier: &Filled,
    mut old: Option<&mut Draft>,
    reader: &Reader,
) -> Result<Vec<Field>, Unread> {
    let mut overriding = Vec::new();
    if own.0.iter().any(|entry| entry.field.dimension().is_none()) {
        let settings = reader.settings()?;
        let case = draft.read()?.unwrap_or_default();
        if case.standing == Standing::Started || reservation::needed(&case, settings).is_none() {
            draft.refill(own.0.clone());
        }
        return Ok(overriding);
    }
    let mut earlier = earlier.0.clone();
    earlier.retain(|entry| entry.field.dimension().is_some() && is_vacant(draft, entry));
    if earlier.is_empty() {
        return Ok(overriding);
    }
    let is_variable = |entry: &Entry| matches!(entry.field, Field::Variable(_));
    // The downward API may read a filled limit, and is not hidden for lack of it.
    let resources: Vec<Entry> =
        earlier.iter().filter(|entry| !is_variable(entry)).cloned().collect();
    let Some(pod) = read_with(draft, &resources)? else { return Ok(overriding) };
    // A variable beats `envFrom`, but loses to a flag or a spark-env.sh.
    let is_any_hidden = Dimension::BOTH.into_iter().any(|it| pod.process.is_unknown(it));
    let with_variables = if is_any_hidden { read_with(draft, &earlier)? } else { None };

    let mut kept = Vec::new();
    for entry in earlier {
        let Some(dimension) = entry.field.dimension() else { continue };
        let is_counted = pod.context.counted_by.is_some()
            && goes_with_request(&entry.field, dimension, &resources, &pod);
        let is_stranded = pod.process.is_unknown(dimension)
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

/// For `mutate: false`: a denial for each filled value that would now be derived differently.
pub(crate) fn out_of_date(
    mut draft: Draft,
    stored: Option<Stored>,
    reader: &Reader,
) -> Result<Vec<Judged>, Unread> {
    let own = draft.unfill();
    let mut old = stored.and_then(|stored| stored.draft);
    old.iter_mut().for_each(|old| _ = old.unfill());
    keep_what_cannot_follow(&mut draft, &own, &own, old.as_mut(), reader)?;
    let mut mutating = reader.settings()?.clone();
    mutating.mutate = true;
    let case = draft.read()?.unwrap_or_default();
    let (_, findings) = judge::fix_and_judge(&mut draft, case, &[], &mutating)?;
    let stale = findings.into_iter().filter(|judged| judged.finding.severity != Severity::Advisory);
    Ok(stale.map(|judged| Judged { disposition: Disposition::Denied, ..judged }).collect())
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

fn has_same_resources(old: &mut Draft, new: &mut Draft, dimension: Dimension) -> bool {
    let fields = [Field::Request(dimension), Field::Limit(dimension)];
    fields.iter().all(|field| new.has(field, old.value(field).as_deref()))
}

/// Whether the manifest leaves the field as it was before the policy wrote there.
fn is_vacant(draft: &mut Draft, entry: &Entry) -> bool {
    match entry.field {
        Field::Variable(_) => !draft.is_occupied(&entry.field),
        _ => draft.has(&entry.field, entry.replaced.as_deref()),
    }
}

/// The pod as it would read with these values in their vacant fields.
fn read_with(draft: &mut Draft, entries: &[Entry]) -> Result<Option<Pod>, Unread> {
    entries.iter().for_each(|entry| draft.set(&entry.field, Some(&entry.value)));
    let case = draft.read();
    entries.iter().for_each(|entry| draft.set(&entry.field, entry.replaced.as_deref()));
    Ok(case?.and_then(|case| case.observed().cloned()))
}

pub(crate) fn report_removal(removed: &[Field], findings: &mut [Judged]) {
    let hidden = findings.iter_mut().find(|judged| *judged.rule == size_hidden::RULE);
    if let Some(judged) = hidden.filter(|_| !removed.is_empty()) {
        let names: Vec<String> = removed.iter().map(Field::to_string).collect();
        judged.finding.remedy = Remedy::Advice(format!(
            "The policy removed its {}, so as not to override that.",
            text::listed(&names)
        ));
    }
}
