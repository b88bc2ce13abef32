//! A fix fits, or is not made: what a namespace makes of a change to a container's amounts.

pub(crate) mod affected;
mod limit_ranges;
mod quotas;

use super::findings::change;
use crate::kubernetes::{ByDimension, Claim, Dimension};
use crate::model::{Capacity, Change, Field};
use crate::units::Quantity;
use affected::{Affected, Objection};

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
