//! Pods against their namespace's LimitRanges and ResourceQuotas.

use super::advice::largest_one;
use super::bound::{self, figures};
use super::unstated::{self, final_limit};
use crate::kubernetes::{Dimension, Resources};
use crate::model::{Capacity, Finding, LimitRange, Pod, Workload};
use crate::units::Quantity;

pub(super) fn misfits(workload: &Workload) -> Vec<Finding> {
    let capacity = &workload.capacity;
    let mut findings = Vec::new();
    // A namespace's bounds on CPU and memory do not count them under other names.
    if workload.observed().is_some_and(|pod| pod.renaming().is_some()) {
        return findings;
    }
    let by_dimension =
        || Dimension::BOTH.into_iter().flat_map(|it| workload.pods().map(move |pod| (pod, it)));
    for range in capacity.limit_ranges.iter().flatten() {
        findings.extend(workload.pods().filter_map(|pod| over_range(pod, range)));
        for (pod, dimension) in by_dimension() {
            findings.extend(other_over_range(pod, dimension, range));
            findings.extend(unstated::under_range(pod, dimension, range, capacity));
        }
    }
    let charged = |pod: &Pod| Some(charged(pod, capacity));
    // A scoped quota may not cover the pod.
    for quota in capacity.quotas.iter().filter(|quota| quota.scopes.is_empty()) {
        for (pod, dimension) in by_dimension() {
            findings.extend(unstated::under_quota(pod, dimension, quota, capacity));
            findings.extend(unstated::by_another_container(pod, dimension, quota, capacity));
        }
        let demands =
            [workload.observed_demand(&charged), workload.planned_demand(&|_| true, &charged)];
        let demands = demands.iter().flatten();
        findings
            .extend(demands.filter_map(|demand| bound::misfit(demand, &quota.hard, &quota.title)));
    }
    findings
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
    let units = [
        ("container", container, &range.container),
        ("pod", pod.rest.total(cpu, memory), &range.pod),
    ];
    let ([wanted, most], unit, advice) =
        units.into_iter().find_map(|(unit, amounts, allowed)| {
            let figures = figures(allowed.most.excesses(&amounts))?;
            Some((figures, unit, largest_one(unit, &amounts, &allowed.most)))
        })?;
    let whose = if pod.is_planned() { pod.whose() } else { "the".to_owned() };
    let problem = format!("{whose} {unit} would take {wanted}, but {} allows {most}", range.title);
    Some(Finding::advising(problem, advice).comparing(&wanted, &most))
}

fn other_over_range(pod: &Pod, dimension: Dimension, range: &LimitRange) -> Option<Finding> {
    let (largest, name) = pod.rest.others.of(dimension)?.largest.as_ref()?;
    let mut container = Resources::default();
    container.set(dimension.key(), *largest);
    let [wanted, most] = figures(range.container.most.excesses(&container))?;
    let (whose, title) = (pod.whose(), &range.title);
    let problem =
        format!("{whose} container {name} would take {wanted}, but {title} allows {most}");
    let advice = format!("The largest container that fits has {most}.");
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
