//! Whether what is left of each ResourceQuota holds the pods once they are fixed.

use super::affected::{Affected, Objection};
use crate::kubernetes::{ByDimension, Dimension, Footprint};
use crate::model::{Capacity, Field, Quota, Scope};
use crate::units::Quantity;

/// For the quotas that count the pod with or without the fix.
pub(super) fn with_room(
    bounds: &Capacity,
    fixed: Footprint,
    dimension: Dimension,
    pods: &Affected,
) -> Result<Footprint, Objection> {
    let counts_both =
        |quota: &&Quota| [&fixed, &pods.unfixed].iter().all(|it| counts(quota, it, bounds));
    let grows = |field: &Field| {
        charge(&fixed, field, bounds).most > charge(&pods.unfixed, field, bounds).least
    };
    let grown: Vec<Field> = sides(dimension).into_iter().filter(grows).collect();
    let mut quotas = bounds.quotas.iter().filter(counts_both);
    let objection = quotas.find_map(|quota| overdraft(quota, &fixed, &grown, pods, bounds));
    objection.map_or(Ok(fixed), Err)
}

/// For the quotas that count the pod only once it is fixed, and so no longer best-effort.
pub(super) fn on_entering(
    bounds: &Capacity,
    fixed: &Footprint,
    pods: &Affected,
) -> Option<Objection> {
    let is_entered =
        |quota: &&Quota| counts(quota, fixed, bounds) && !counts(quota, &pods.unfixed, bounds);
    let fields = Dimension::BOTH.map(sides).concat();
    bounds.quotas.iter().filter(is_entered).find_map(|quota| {
        let lacked = fields
            .iter()
            .find(|field| left(quota, field).is_some() && !is_stated(fixed, field, bounds));
        let demand = lacked.map(|field| Objection {
            reason: format!(
                "{} would then count the pod, and demands {field} of each container",
                quota.title
            ),
            wanted: "none".to_owned(),
            allowed: field.to_string(),
        });
        demand
            .or_else(|| overdraft(quota, fixed, &fields, pods, bounds))
            .or_else(|| too_many(quota, pods))
    })
}

fn sides(dimension: Dimension) -> [Field; 2] {
    [Field::Request(dimension), Field::Limit(dimension)]
}

fn name_in_quota(field: &Field) -> String {
    field.to_string().trim_start_matches("requests.").to_owned()
}

fn left(quota: &Quota, field: &Field) -> Option<Quantity> {
    let name = name_in_quota(field);
    Some(quota.hard.get(&name)?.minus(quota.used.get(&name).unwrap_or_default()))
}

/// What one pod counts for, under the cheapest and the dearest defaults that it may get.
#[derive(Default)]
struct Charge {
    least: Quantity,
    most: Quantity,
}

fn charge(pod: &Footprint, field: &Field, bounds: &Capacity) -> Charge {
    let Some(dimension) = field.dimension() else { return Charge::default() };
    let totals = bounds.possible_defaults(dimension).into_iter().map(|it| pod.total(dimension, it));
    let side = totals.filter_map(|total| match field {
        Field::Request(_) => total.request,
        // A default limit under the request is raised to it.
        _ => total.limit.and(total.limit.max(total.request)),
    });
    let amounts = side.map(|amount| amount.plus(pod.overhead.of(dimension)));
    Charge {
        least: amounts.clone().min().unwrap_or_default(),
        most: amounts.max().unwrap_or_default(),
    }
}

fn is_stated(pod: &Footprint, field: &Field, bounds: &Capacity) -> bool {
    field.dimension().is_some_and(|dimension| {
        pod.claims(dimension, bounds.defaults(dimension)).all(|claim| match field {
            Field::Request(_) => claim.request.is_some(),
            _ => claim.limit.is_some(),
        })
    })
}

fn overdraft(
    quota: &Quota,
    fixed: &Footprint,
    fields: &[Field],
    pods: &Affected,
    bounds: &Capacity,
) -> Option<Objection> {
    let is_counted = counts(quota, &pods.unfixed, bounds);
    let over = fields.iter().filter_map(|field| {
        let (name, dimension) = (name_in_quota(field), field.dimension()?);
        let (hard, used) = (quota.hard.get(&name)?, quota.used.get(&name).unwrap_or_default());
        let charge = |pod| charge(pod, field, bounds);
        let replaced = pods.replaced.iter().filter(|(pod, _)| counts(quota, pod, bounds));
        let freed = replaced
            .fold(Quantity::ZERO, |sum, (pod, count)| sum.plus(charge(pod).least.times(*count)));
        let (left, room) = (hard.minus(used), hard.minus(used.minus(freed)));
        // Pods that the quota refuses without the fix, or has no room to start, lose nothing by it.
        let runs_unfixed = !is_counted || is_stated(&pods.unfixed, field, bounds);
        let surges =
            pods.surges && runs_unfixed && (!is_counted || charge(&pods.unfixed).least <= left);
        let wanted =
            charge(fixed).most.times(pods.count.unwrap_or(1).saturating_add(surges.into()));
        let (wanted, room) = match surges && wanted <= room {
            true => (charge(fixed).most, left),
            false => (wanted, room),
        };
        (wanted > room || (pods.count.is_none() && runs_unfixed)).then(|| {
            (format!("{field}={}", dimension.spell_least(wanted)), dimension.spell_most(room))
        })
    });
    let (wanted, allowed): (Vec<_>, Vec<_>) = over.unzip();
    wanted.first()?;
    let [wanted, allowed] = [wanted, allowed].map(|figures| figures.join(", "));
    let who = match pods.count {
        None => "its pods, whose number is unknown,",
        Some(1) if !pods.surges => "the pod",
        Some(_) => "its pods",
    };
    let each = if pods.count.is_none() { " each" } else { "" };
    let reason = format!("{who} would take {wanted}{each}, but {} leaves {allowed}", quota.title);
    Some(Objection { reason, wanted, allowed })
}

fn too_many(quota: &Quota, pods: &Affected) -> Option<Objection> {
    let left =
        quota.hard.get("pods")?.minus(quota.used.get("pods").unwrap_or_default()).floor_units();
    let wanted = pods.count.unwrap_or(1).saturating_add(pods.surges.into());
    (wanted > left || pods.count.is_none()).then(|| Objection {
        reason: format!("{} would then count pods={wanted}, and has {left} left", quota.title),
        wanted: wanted.to_string(),
        allowed: left.to_string(),
    })
}

fn counts(quota: &Quota, pod: &Footprint, bounds: &Capacity) -> bool {
    quota.scopes.iter().all(|scope| may_be_in(scope, pod, bounds))
}

/// True too where the pod does not tell.
fn may_be_in(scope: &Scope, pod: &Footprint, bounds: &Capacity) -> bool {
    let is_best_effort = || pod.is_best_effort(ByDimension::from_fn(|it| bounds.defaults(it)));
    let class = &pod.priority_class;
    match (&*scope.name, &*scope.operator) {
        ("BestEffort", _) => is_best_effort(),
        ("NotBestEffort", _) => !is_best_effort(),
        ("Terminating", _) => pod.has_deadline,
        ("NotTerminating", _) => !pod.has_deadline,
        ("PriorityClass", _) if class.is_empty() => true,
        ("PriorityClass", "In") => scope.values.contains(class),
        ("PriorityClass", "NotIn") => !scope.values.contains(class),
        ("PriorityClass", "DoesNotExist") | ("VolumeAttributesClass", _) => false,
        _ => true,
    }
}
