//! Whether a job's larger reservation fits its queue, and its larger overhead its namespace.

use crate::engine::draft::Draft;
use crate::kubernetes::{Dimension, Footprint};
use crate::model::{Change, ConfKey, Count, Field, Group, Lifecycle, PodSet, Workload};
use crate::rules;
use crate::rules::support::{Affected, Objection, fit};
use crate::settings::Settings;
use crate::units::{Mebibytes, Quantity};
use crate::workload::ReadError;

pub(crate) fn objection(
    draft: &Draft,
    workload: &Workload,
    changes: &[Change],
    settings: &Settings,
) -> Result<Option<Objection>, ReadError> {
    if let Some(group) = workload.group() {
        let is_moot = workload.lifecycle == Lifecycle::Started || rules::deny_over_queue(settings);
        return if is_moot { Ok(None) } else { over_queue(draft, workload, group, changes) };
    }
    let overhead = |change: &Change| match change.field.conf_key()? {
        ConfKey::Overhead(role) => {
            let set = workload.sets.iter().find(|set| set.pod.role == role)?;
            Some((set, Mebibytes(change.value.strip_suffix('m')?.parse().ok()?)))
        }
        _ => None,
    };
    changes.iter().find_map(overhead).map_or(Ok(None), |(set, it)| over_namespace(draft, set, it))
}

fn over_queue(
    draft: &Draft,
    workload: &Workload,
    group: &Group,
    changes: &[Change],
) -> Result<Option<Objection>, ReadError> {
    let mut reserved = group.minimums.resources.clone();
    for Change { field, value } in changes {
        if let (Field::MinResource(name), Ok(amount)) = (field, Quantity::parse(value)) {
            reserved.set(name, amount);
        }
    }
    if workload.queue.is_none() || reserved.kinds() == 0 {
        return Ok(None);
    }
    let Some(bound) = draft.reader.context.queue_bound(workload)? else { return Ok(None) };
    let excess = bound.total.excesses(&reserved).next();
    Ok(excess.map(|excess| Objection {
        reason: format!(
            "the group would wait for {}={}, but {} is {}",
            excess.name, excess.wanted, bound.title, excess.most
        ),
        wanted: excess.wanted,
        allowed: excess.most,
    }))
}

fn over_namespace(
    draft: &Draft,
    set: &PodSet,
    overhead: Mebibytes,
) -> Result<Option<Objection>, ReadError> {
    let before = set.pod.built().and_then(|built| built.overhead.value()).unwrap_or(overhead);
    let (added, claims) = (Quantity::from(overhead).minus(before.into()), set.pod.claims());
    let raised = [Field::Request, Field::Limit].map(|side| Change {
        field: side(Dimension::Memory),
        value: Dimension::Memory.spell(set.pod.memory.requested_value().plus(added)),
    });
    let count = match &set.count {
        Count::Executors(Some(allocation)) => allocation.starting().max(1),
        _ => 1,
    };
    let unfixed = Footprint::default().with_main(claims);
    let pods = Affected { unfixed, count: Some(count), ..Affected::default() };
    let bounds = draft.reader.context.namespace_bounds()?;
    Ok(fit::within(&bounds, &raised, claims, &pods).withheld.pop().map(|(_, objection)| objection))
}
