//! A fix fits, or is not made: what a namespace makes of a change to a container's amounts.

mod limit_ranges;
mod quotas;

use super::shared::change;
use crate::sizing::kubernetes::footprint::{Claim, Footprint};
use crate::sizing::kubernetes::resources::{ByDimension, Dimension};
use crate::sizing::model::capacity::Capacity;
use crate::sizing::model::field::{Change, Field};
use crate::sizing::units::Quantity;

/// The pods that a fix changes, as they are without it.
#[derive(Default)]
pub(crate) struct Affected {
    pub unfixed: Footprint,
    /// `None` where it cannot be known.
    pub count: Option<u64>,
    /// A new pod must fit beside all the old ones.
    pub surges: bool,
    /// The pods that they replace, whose share of a quota comes free, and how many of each.
    pub replaced: Vec<(Footprint, u64)>,
}

/// Why the API server would refuse a pod.
#[derive(Clone)]
pub(crate) struct Objection {
    /// It names the bound, and both figures.
    pub reason: String,
    pub wanted: String,
    pub allowed: String,
}

#[derive(Default)]
pub(crate) struct Fitted {
    /// With whatever else it takes to keep the pods valid.
    pub made: Vec<Change>,
    pub withheld: Vec<(Vec<Change>, Objection)>,
}

/// `changes` are to the requests and limits of a container that now has `claims`.
pub(crate) fn within(
    bounds: &Capacity,
    changes: &[Change],
    claims: ByDimension<Claim>,
    pods: &Affected,
) -> Fitted {
    if bounds.is_unbounded() {
        return Fitted { made: changes.to_vec(), withheld: Vec::new() };
    }
    let in_dimension = |dimension| -> Vec<Change> {
        changes.iter().filter(|it| it.field.dimension() == Some(dimension)).cloned().collect()
    };
    let (mut fitted, mut fixed) = (Fitted::default(), claims);
    for dimension in Dimension::BOTH {
        let wanted = in_dimension(dimension);
        if wanted.is_empty() {
            continue;
        }
        let claim = wanted.iter().fold(claims.of(dimension), changed);
        let may_raise_request = claim.request != claims.of(dimension).request;
        let pod = pods.unfixed.with_main(claims.with(dimension, claim));
        let valid = limit_ranges::made_valid(bounds, pod, dimension, may_raise_request);
        match valid.and_then(|pod| quotas::with_room(bounds, pod, dimension, pods)) {
            Ok(pod) => fixed = fixed.with(dimension, pod.main.of(dimension)),
            Err(objection) => fitted.withheld.push((wanted, objection)),
        }
    }
    let newly_covered = quotas::on_entering(bounds, &pods.unfixed.with_main(fixed), pods);
    for dimension in Dimension::BOTH.into_iter().filter(|it| fixed.of(*it) != claims.of(*it)) {
        match &newly_covered {
            Some(objection) => fitted.withheld.push((in_dimension(dimension), objection.clone())),
            None => {
                fitted.made.extend(difference(dimension, claims.of(dimension), fixed.of(dimension)))
            }
        }
    }
    fitted
}

pub(crate) fn changed(claim: Claim, Change { field, value }: &Change) -> Claim {
    let amount = Quantity::parse(value).ok();
    match field {
        Field::Request(_) => Claim { request: amount, ..claim },
        _ => Claim { limit: amount, ..claim },
    }
}

fn difference(dimension: Dimension, before: Claim, after: Claim) -> impl Iterator<Item = Change> {
    let sides = [
        (Field::Request(dimension), before.request, after.request),
        (Field::Limit(dimension), before.limit, after.limit),
    ];
    let changed = sides.into_iter().filter(|(_, before, after)| before != after);
    changed.filter_map(|(field, _, after)| Some(change(field, after?)))
}
