//! Pods against their namespace's LimitRanges and ResourceQuotas.

use super::bound::{self, figures};
use crate::sizing::kubernetes::resources::{Dimension, Resources};
use crate::sizing::model::capacity::{Capacity, LimitRange, Quota};
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Field;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::spark::role::Launcher;
use crate::sizing::units::Quantity;

pub(super) fn misfits(case: &Case) -> Vec<Finding> {
    let capacity = &case.capacity;
    let mut findings = Vec::new();
    for range in capacity.limit_ranges.iter().flatten() {
        findings.extend(case.pods().filter_map(|pod| over_range(pod, range)));
    }
    let charged = |pod: &Pod| Some(charged(pod, capacity));
    for quota in &capacity.quotas {
        for dimension in Dimension::BOTH {
            findings.extend(case.pods().filter_map(|pod| lacking(pod, dimension, quota, capacity)));
        }
        let demands = [case.observed_demand(&charged), case.planned_demand(&|_| true, &charged)];
        let demands = demands.iter().flatten();
        findings
            .extend(demands.filter_map(|demand| bound::misfit(demand, &quota.hard, &quota.title)));
    }
    findings
}

/// The Spark container's limit as it will be stored. A default is raised to the request.
fn final_limit(pod: &Pod, dimension: Dimension, capacity: &Capacity) -> Option<Quantity> {
    let amounts = pod.amounts(dimension);
    let default = || capacity.default_limit(dimension).filter(|_| !pod.has_template_file());
    let limit = amounts.final_limit().map(|limit| limit.value).or_else(default)?;
    Some(limit.max(amounts.requested_value()))
}

fn over_range(pod: &Pod, range: &LimitRange) -> Option<Finding> {
    // A maximum bounds the request and the limit alike.
    let [cpu, memory] = Dimension::BOTH.map(|dimension| {
        let limit = final_limit(pod, dimension, &Capacity::default());
        limit.unwrap_or(pod.amounts(dimension).requested_value())
    });
    let mut container = pod.rest.extended.clone();
    // Amounts that are the pod's own are no container's.
    container.set("cpu", if pod.cpu.is_bound_by_pod { Quantity::ZERO } else { cpu });
    container.set("memory", if pod.memory.is_bound_by_pod { Quantity::ZERO } else { memory });
    let of_container = figures(range.container.excesses(&container)).zip(Some("container"));
    let of_pod = || figures(range.pod.excesses(&pod.rest.total(cpu, memory))).zip(Some("pod"));
    let ([wanted, most], unit) = of_container.or_else(of_pod)?;
    let whose = if pod.is_planned() { pod.whose() } else { "the".to_owned() };
    let problem = format!("{whose} {unit} would take {wanted}, but {} allows {most}", range.title);
    let advice = format!("The largest {unit} that fits has {most}.");
    Some(Finding::advising(problem, advice).comparing(&wanted, &most))
}

/// The least that a quota charges for the pod. Another container's limit is at least its request.
fn charged(pod: &Pod, capacity: &Capacity) -> Resources {
    let mut charged = pod.total();
    let [cpu, memory] =
        Dimension::BOTH.map(|it| final_limit(pod, it, capacity).unwrap_or_default());
    let limits = pod.rest.total(cpu, memory);
    charged.set("limits.cpu", limits.get("cpu"));
    charged.set("limits.memory", limits.get("memory"));
    charged.set("pods", Quantity::from_units(1));
    charged
}

/// A quota refuses a container that does not state what it bounds.
fn lacking(pod: &Pod, dimension: Dimension, quota: &Quota, capacity: &Capacity) -> Option<Finding> {
    let amounts =
        Some(pod.amounts(dimension)).filter(|it| !it.is_unreadable && !it.is_bound_by_pod)?;
    let is_bounded = |field: &Field| match field {
        Field::Limit(_) => quota.hard.get(&field.to_string()).is_some(),
        _ => quota.hard.get(dimension.key()).is_some(),
    };
    let has_limit = final_limit(pod, dimension, capacity).is_some();
    let has_request =
        has_limit || !amounts.is_empty() || capacity.default_request(dimension).is_some();
    let sides = [(Field::Limit(dimension), has_limit), (Field::Request(dimension), has_request)];
    let (field, _) = sides.into_iter().find(|(field, has)| !has && is_bounded(field))?;

    let is_from_conf = pod.context.is_built_by_spark && field == Field::Limit(Dimension::Cpu);
    let setting = if is_from_conf { pod.term(Launcher::limit_cores) } else { field.to_string() };
    let problem = format!("{} demands {field}, which {} lacks", quota.title, pod.who());
    // A pod has had its defaults. One that is yet to be made may get what cannot be seen here.
    let is_to_come = pod.is_planned() || pod.context.is_template;
    let may_get_it = is_to_come && (capacity.limit_ranges.is_none() || pod.has_template_file());
    Some(Finding::advising(problem, format!("Set {setting}.")).advisory_if(may_get_it))
}
