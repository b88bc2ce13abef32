//! LimitRanger's checks, and the least that gets a filled container through them.

use super::affected::Objection;
use crate::kubernetes::{Claim, Dimension, Footprint};
use crate::model::{Allowed, Capacity, LimitRange};
use crate::units::Quantity;

/// The pod with its main container's request raised to any minimum, and with a limit where the
/// default one would not do.
pub(super) fn made_valid(
    bounds: &Capacity,
    mut pod: Footprint,
    dimension: Dimension,
    may_raise_request: bool,
) -> Result<Footprint, Objection> {
    let mut claim = pod.main.of(dimension);
    if may_raise_request {
        claim.request = claim.request.max(least_request(bounds, &pod, dimension));
        claim.limit = claim.limit.map(|limit| claim.request.unwrap_or_default().max(limit));
    }
    let limits = match claim.limit {
        Some(limit) => [Some(limit); 3],
        None => [None, largest_limit(bounds, claim.request, dimension), claim.request],
    };
    let mut refusal = None;
    for limit in limits {
        pod.main = pod.main.with(dimension, Claim { limit, ..claim });
        refusal = objection(bounds, &pod, dimension);
        if refusal.is_none() {
            break;
        }
    }
    refusal.map_or(Ok(pod), Err)
}

fn least_request(bounds: &Capacity, pod: &Footprint, dimension: Dimension) -> Option<Quantity> {
    let of_container = bounds.ranges().filter_map(|range| range.container.least(dimension)).max();
    let of_pod = bounds.ranges().filter_map(|range| range.pod.least(dimension)).max();
    let totals = bounds.possible_defaults(dimension).into_iter();
    let total = totals.filter_map(|defaults| pod.total(dimension, defaults).request).min()?;
    let own = pod.main.of(dimension).request?;
    of_container.max(of_pod.map(|least| own.plus(least.minus(total))))
}

/// The nearest to the default limit that the ratios allow.
fn largest_limit(
    bounds: &Capacity,
    request: Option<Quantity>,
    dimension: Dimension,
) -> Option<Quantity> {
    let ratio =
        bounds.ranges().filter_map(|range| range.container.ratios.get(dimension.key())).min()?;
    let most = Quantity::from_millis(request?.millis().saturating_mul(ratio.millis()) / 1000);
    let most = most.min(bounds.default_limit(dimension)?);
    let (most, unit) = match dimension {
        Dimension::Cpu => (most, Quantity::from_millis(1)),
        Dimension::Memory => (most.floor_mebibytes().into(), Quantity::from_units(1 << 20)),
    };
    Some(if is_within_ratio(most, request?, ratio) { most } else { most.minus(unit) }).max(request)
}

/// In doubles, as LimitRanger has it: by that, 1100 over 1000 is more than 1.1.
fn is_within_ratio(limit: Quantity, request: Quantity, ratio: Quantity) -> bool {
    limit > Quantity::ZERO
        && limit.millis() as f64 / request.millis() as f64 * 1000.0 <= ratio.millis() as f64
}

fn objection(bounds: &Capacity, pod: &Footprint, dimension: Dimension) -> Option<Objection> {
    bounds.possible_defaults(dimension).into_iter().find_map(|defaults| {
        let (container, total) =
            (pod.main.of(dimension).or(defaults), pod.total(dimension, defaults));
        bounds.ranges().find_map(|range| {
            let against = |allowed, claim, unit| outside(range, allowed, claim, unit, dimension);
            let over_default =
                container.request.zip(container.limit).filter(|_| container.is_refused());
            against(&range.container, container, "container")
                .or_else(|| against(&range.pod, total, "pod"))
                .or_else(|| {
                    over_default.map(|(request, limit)| {
                        worded(
                            range,
                            "container",
                            dimension.spell_least(request),
                            "gives a limit of",
                            dimension.spell_most(limit),
                        )
                    })
                })
        })
    })
}

fn outside(
    range: &LimitRange,
    allowed: &Allowed,
    Claim { request, limit }: Claim,
    unit: &str,
    dimension: Dimension,
) -> Option<Objection> {
    let [up, down] = [Dimension::spell_least, Dimension::spell_most].map(|spell| {
        move |amount: Option<Quantity>| amount.map_or("no limit".into(), |it| spell(dimension, it))
    });
    let smallest = limit.map_or(request, |limit| request.min(Some(limit)));
    let largest = limit.and(limit.max(request));
    let over = allowed.most.get(dimension.key()).filter(|most| largest.is_none_or(|it| it > *most));
    let under = allowed.least(dimension).filter(|least| smallest < Some(*least));
    let is_within =
        |ratio: &Quantity| limit.zip(request).is_some_and(|it| is_within_ratio(it.0, it.1, *ratio));
    if over.is_some() {
        Some(worded(range, unit, up(largest), "allows", down(over)))
    } else if under.is_some() {
        Some(worded(range, unit, down(smallest), "demands", up(under)))
    } else {
        let ratio = allowed.ratios.get(dimension.key()).filter(|ratio| !is_within(ratio))?;
        let wanted = format!("{} over {}", up(limit), down(request));
        Some(worded(range, unit, wanted, "allows a ratio of", ratio.spelled("")))
    }
}

fn worded(
    range: &LimitRange,
    unit: &str,
    wanted: String,
    verb: &str,
    allowed: String,
) -> Objection {
    let reason = format!("the {unit} would take {wanted}, but {} {verb} {allowed}", range.title);
    Objection { reason, wanted, allowed }
}
