//! A request or a limit that a namespace demands, and a pod lacks.

use crate::kubernetes::Dimension;
use crate::model::{Capacity, Field, Finding, LimitRange, Pod, Quota, RequestAndLimit};
use crate::spark::Launcher;
use crate::units::Quantity;

/// A quota refuses a container that does not state what it bounds.
pub(super) fn under_quota(
    pod: &Pod,
    dimension: Dimension,
    quota: &Quota,
    capacity: &Capacity,
) -> Option<Finding> {
    let amounts = own_amounts(pod, dimension)?;
    let has_limit = final_limit(pod, dimension, capacity).is_some();
    let has_request =
        has_limit || !amounts.is_empty() || capacity.default_request(dimension).is_some();
    let sides = [(Field::Limit(dimension), has_limit), (Field::Request(dimension), has_request)];
    let (field, _) = sides.into_iter().find(|(field, has)| !has && bounds(quota, field))?;
    Some(of_sparks_container(pod, &field, &quota.title, capacity))
}

pub(super) fn by_another_container(
    pod: &Pod,
    dimension: Dimension,
    quota: &Quota,
    capacity: &Capacity,
) -> Option<Finding> {
    // A quota asks nothing of the containers in a pod with resources of its own.
    let is_asked = !pod.cpu.is_bound_by_pod && !pod.memory.is_bound_by_pod;
    let others = pod.rest.others.of(dimension).filter(|_| is_asked)?;
    let sides = [
        (Field::Limit(dimension), &others.first_without_limit, capacity.default_limit(dimension)),
        (
            Field::Request(dimension),
            &others.first_without_request,
            capacity.default_request(dimension),
        ),
    ];
    sides.into_iter().find_map(|(field, name, default)| {
        let name = name.as_ref().filter(|_| default.is_none() && bounds(quota, &field))?;
        let problem = format!(
            "{} demands {field}, which {} container {name} lacks",
            quota.title,
            pod.whose()
        );
        let finding = Finding::advising(problem, format!("Give that container {field}."));
        Some(finding.advisory_if(may_get_it(pod, capacity)))
    })
}

/// A maximum for pods refuses one in which no container has that limit.
pub(super) fn under_range(
    pod: &Pod,
    dimension: Dimension,
    range: &LimitRange,
    capacity: &Capacity,
) -> Option<Finding> {
    range.pod.most.get(dimension.key()).and(own_amounts(pod, dimension))?;
    let has_limit = final_limit(pod, dimension, capacity).is_some()
        || pod.rest.others.of(dimension).is_some_and(|others| others.has_any_limit);
    (!has_limit).then(|| of_sparks_container(pod, &Field::Limit(dimension), &range.title, capacity))
}

fn own_amounts(pod: &Pod, dimension: Dimension) -> Option<&RequestAndLimit> {
    Some(pod.amounts(dimension)).filter(|it| !it.is_unreadable && !it.is_bound_by_pod)
}

fn bounds(quota: &Quota, field: &Field) -> bool {
    match field {
        Field::Request(dimension) => quota.hard.get(dimension.key()).is_some(),
        _ => quota.hard.get(&field.to_string()).is_some(),
    }
}

fn of_sparks_container(pod: &Pod, field: &Field, title: &str, capacity: &Capacity) -> Finding {
    let is_from_conf = pod.context.is_built_by_spark && *field == Field::Limit(Dimension::Cpu);
    let setting = if is_from_conf { pod.term(Launcher::limit_cores) } else { field.to_string() };
    let problem = format!("{title} demands {field}, which {} lacks", pod.who());
    Finding::advising(problem, format!("Set {setting}.")).advisory_if(may_get_it(pod, capacity))
}

/// A pod has had its defaults. One that is yet to be made may get what cannot be seen here.
fn may_get_it(pod: &Pod, capacity: &Capacity) -> bool {
    let is_to_come = pod.is_planned() || pod.context.is_template;
    is_to_come && (capacity.limit_ranges.is_none() || pod.has_template_file())
}

/// The Spark container's limit as it will be stored. A default is raised to the request.
pub(crate) fn final_limit(
    pod: &Pod,
    dimension: Dimension,
    capacity: &Capacity,
) -> Option<Quantity> {
    let amounts = pod.amounts(dimension);
    let default = || capacity.default_limit(dimension).filter(|_| !pod.has_template_file());
    let limit = amounts.final_limit().map(|limit| limit.value).or_else(default)?;
    Some(limit.max(amounts.requested_value()))
}
