//! Whether a job's larger reservation fits its queue, and its larger overhead its namespace.

use crate::sizing::engine::draft::Draft;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::footprint::Footprint;
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::case::{Case, Count, PodSet, Standing};
use crate::sizing::model::field::{Change, Field};
use crate::sizing::model::queueing::Group;
use crate::sizing::model::repair::Knob;
use crate::sizing::rules;
use crate::sizing::rules::fit::{self, Affected, Objection};
use crate::sizing::settings::Settings;
use crate::sizing::units::{Mebibytes, Quantity};

pub(super) fn objection(
    draft: &Draft,
    case: &Case,
    changes: &[Change],
    settings: &Settings,
) -> Result<Option<Objection>, Unread> {
    if let Some(group) = case.group() {
        let is_moot = case.standing == Standing::Started || rules::deny_over_queue(settings);
        return if is_moot { Ok(None) } else { over_queue(draft, case, group, changes) };
    }
    let overhead = |change: &Change| match change.field.knob()? {
        Knob::Overhead(role) => {
            let set = case.sets.iter().find(|set| set.pod.role == role)?;
            Some((set, Mebibytes(change.value.strip_suffix('m')?.parse().ok()?)))
        }
        _ => None,
    };
    changes.iter().find_map(overhead).map_or(Ok(None), |(set, it)| over_namespace(draft, set, it))
}

fn over_queue(
    draft: &Draft,
    case: &Case,
    group: &Group,
    changes: &[Change],
) -> Result<Option<Objection>, Unread> {
    let mut reserved = group.minimums.resources.clone();
    for Change { field, value } in changes {
        if let (Field::MinResource(name), Ok(amount)) = (field, Quantity::parse(value)) {
            reserved.set(name, amount);
        }
    }
    if case.queue.is_none() || reserved.kinds() == 0 {
        return Ok(None);
    }
    let Some(bound) = draft.reader.surroundings.queue_bound(case)? else { return Ok(None) };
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
) -> Result<Option<Objection>, Unread> {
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
    let bounds = draft.reader.surroundings.namespace_bounds()?;
    Ok(fit::within(&bounds, &raised, claims, &pods).withheld.pop().map(|(_, objection)| objection))
}
