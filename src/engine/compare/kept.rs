//! The filled values that cannot be derived again: those that a scheduler has counted, and those
//! whose source or settings are now hidden.

use super::stored::Stored;
use crate::cause::Blindness;
use crate::engine::draft::Draft;
use crate::engine::read::ObjectReader;
use crate::kubernetes::Dimension;
use crate::model::{Entry, Field, Filled, Group, Pod, Workload};
use crate::rules::support::reservation;
use crate::workload::ReadError;

/// Which values stay, besides those that are counted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeping {
    /// None: enforcement is off, and the pods are replaced anyway.
    OnlyCounted,
    /// Those whose source is hidden. The flag says that the update names no other ConfigMap.
    Stranded { keeps_sources: bool },
    /// The same, in an update that edits no size.
    Unedited,
    /// All: the settings that they were filled under cannot be told.
    All,
}

impl Keeping {
    pub(crate) fn in_update(
        stored: Option<&Stored>,
        reader: &ObjectReader,
    ) -> Result<Self, ReadError> {
        Ok(match stored {
            _ if !reader.context.are_settings_sure() => Self::All,
            Some(stored) if stored.restarts && !reader.settings()?.enforce => Self::OnlyCounted,
            Some(stored) if !stored.is_resized => Self::Unedited,
            _ => Self::Stranded { keeps_sources: stored.is_none_or(|stored| stored.keeps_sources) },
        })
    }

    /// Whether it is for lack of a look-up, and not for an edit, that a size is unknown.
    fn is_blind(self, workload: &Workload) -> bool {
        let mut causes = workload.notes.hidden.iter().map(|hidden| &hidden.cause);
        match self {
            Self::OnlyCounted => false,
            Self::Stranded { keeps_sources } => causes.any(|cause| {
                cause.blindness().is_some_and(|it| keeps_sources || it == Blindness::Unavailable)
            }),
            Self::Unedited | Self::All => true,
        }
    }
}

/// Both drafts are unfilled: `own` came out of the new one, and `earlier` out of the old.
pub(crate) fn put_back(
    draft: &mut Draft,
    own: &Filled,
    earlier: &Filled,
    old: Option<&mut Draft>,
    keeping: Keeping,
) -> Result<Unfilled, ReadError> {
    let mut overriding = Vec::new();
    let Some(workload) = draft.read()? else { return Ok(Unfilled::default()) };
    let mut vacant = earlier.0.clone();
    vacant.retain(|entry| draft.is_vacant(entry));

    if let Some(pod) = workload.observed() {
        if !vacant.is_empty()
            && (keeping == Keeping::All || pod.context.counted_by.is_some() || is_hidden(pod))
        {
            overriding = put_back_in_pod(draft, vacant, old, keeping, keeping.is_blind(&workload))?;
        }
    } else {
        let settings = draft.reader.settings()?;
        let is_unsized = |group: &Group| {
            group.started_with.is_some() || reservation::needed(&workload, settings).is_none()
        };
        if keeping == Keeping::All || workload.group().is_some_and(is_unsized) {
            vacant.retain(|entry| !own.has(&entry.field));
            draft.refill(own.0.iter().cloned().chain(vacant));
        }
    }
    let workload = if draft.is_filled() { draft.read()? } else { Some(workload) };
    Ok(Unfilled { workload, overriding, ..Unfilled::default() })
}

/// Returns the variables that stay out because they would override a hidden source.
fn put_back_in_pod(
    draft: &mut Draft,
    earlier: Vec<Entry>,
    mut old: Option<&mut Draft>,
    keeping: Keeping,
    is_blind: bool,
) -> Result<Vec<Field>, ReadError> {
    let is_variable = |entry: &Entry| matches!(entry.field, Field::Variable(_));
    // The downward API may read a filled limit, and is not hidden for lack of it.
    let resources: Vec<Entry> =
        earlier.iter().filter(|entry| !is_variable(entry)).cloned().collect();
    let Some(pod) = read_with(draft, &resources)? else { return Ok(Vec::new()) };
    // A variable beats `envFrom`, but loses to a flag or a spark-env.sh.
    let with_variables =
        if earlier.iter().any(is_variable) { read_with(draft, &earlier)? } else { None };

    let (mut kept, mut overriding) = (Vec::new(), Vec::new());
    for entry in earlier {
        let Some(dimension) = entry.field.dimension() else { continue };
        let is_counted = pod.context.counted_by.is_some()
            && goes_with_request(&entry.field, dimension, &resources, &pod);
        let is_underived = pod.process.is_unknown(dimension) || keeping == Keeping::All;
        let is_valid = !pod.amounts(dimension).claim().is_refused()
            && !with_variables.as_ref().is_some_and(|pod| is_pool_over_limit(pod, &entry.field));
        let is_stranded = is_underived
            && is_valid
            && keeping != Keeping::OnlyCounted
            && (is_blind
                || old.as_mut().is_none_or(|old| has_same_resources(old, draft, dimension)));
        let would_override = is_variable(&entry)
            && with_variables.as_ref().is_some_and(|pod| !pod.process.is_unknown(dimension));
        if is_stranded && would_override && !is_blind {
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

/// Whether the field is a pool that the container's limit, since lowered, cannot hold.
fn is_pool_over_limit(pod: &Pod, field: &Field) -> bool {
    let sizes = pod.process.memory.value().zip(pod.memory.enforced_limit());
    *field == Field::Variable(Dimension::Memory)
        && sizes.is_some_and(|(pool, limit)| limit.value < pool.into())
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

pub(crate) fn has_same_resources(old: &mut Draft, new: &mut Draft, dimension: Dimension) -> bool {
    let fields = [Field::Request(dimension), Field::Limit(dimension)];
    fields.iter().all(|field| new.has(field, old.value(field).as_deref()))
}

/// The pod as it would read with these values in their vacant fields.
fn read_with(draft: &mut Draft, entries: &[Entry]) -> Result<Option<Pod>, ReadError> {
    entries.iter().for_each(|entry| draft.set(&entry.field, Some(&entry.value)));
    let workload = draft.read();
    entries.iter().for_each(|entry| draft.set(&entry.field, entry.replaced.as_deref()));
    Ok(workload?.and_then(|workload| workload.observed().cloned()))
}

/// An object whose filled values are ready to be derived again.
#[derive(Default)]
pub(crate) struct Unfilled {
    pub workload: Option<Workload>,
    /// The fields that held the policy's values, and that no person has set since.
    pub followed: Vec<Field>,
    /// Variables that stay out only because they would override a source that is now hidden.
    pub overriding: Vec<Field>,
}
