//! What a queue must admit at once, against the most that it can ever give.

use super::advice;
use super::bound::{self, figures};
use crate::kubernetes::{Dimension, Resources};
use crate::model::{Charge, CountedFrom, Demand, Finding, Pod, QueueBound, Stage, Workload};
use crate::rules::reservation_too_small;
use crate::rules::support::{charges, reservation};
use crate::settings::{Action, Settings};
use crate::units::Quantity;

pub(super) fn misfits(workload: &Workload, settings: &Settings) -> Vec<Finding> {
    let (charges, queue) = (workload.charges(), workload.capacity.queue.as_ref());
    if charges.is_empty() {
        let over =
            |it: &QueueBound| Some(of_group(workload, it, settings)?.advisory_if(!it.is_sure));
        return queue.and_then(over).into_iter().collect();
    }
    charges::agreed(&charges, &|charge| {
        let over = queue.and_then(|queue| of_charge(charge, queue));
        over.or_else(|| over_default_limit(workload, charge))
    })
}

fn of_charge(charge: &Charge, bound: &QueueBound) -> Option<Finding> {
    let mut demand = charge.demand.clone();
    let one = Quantity::from_units(1);
    demand.driver.iter_mut().chain([&mut demand.each]).for_each(|pod| pod.set("pods", one));
    let alike = Demand { driver: None, peak: None, ..demand.clone() };
    let of_all = bound::misfit(&demand, &bound.total, &bound.title);
    let of_one =
        bound::misfit(&alike, &bound.one_set, &format!("any one flavor in {}", bound.title));
    // Only the tighter bound names a job that fits both.
    let is_one_tighter = || alike.most_within(&bound.one_set) < demand.most_within(&bound.total);
    let mut finding = match (of_all, of_one) {
        (Some(_), Some(of_one)) if is_one_tighter() => of_one,
        (of_all, of_one) => of_all.or(of_one)?,
    };
    finding.problem.insert_str(0, &format!("as {} counts, ", charge.counter));
    Some(finding)
}

fn of_group(workload: &Workload, bound: &QueueBound, settings: &Settings) -> Option<Finding> {
    let queueing = workload.queueing.as_ref()?;
    let demand = workload.planned_demand(&|role| queueing.includes(role), &Pod::known_total);
    let needed = reservation::needed(workload, settings);
    let is_raised = settings.mutate && reservation_too_small::RULE.action(settings) == Action::Fix;
    let held: Option<&Resources> = match &queueing.stage {
        // Without a minMember, nothing waits for minResources.
        Stage::Grouped(group) => {
            Some(&group.minimums.resources).filter(|_| group.minimums.members > 0)
        }
        Stage::Declared if workload.told.chosen_reservation.is_some() => {
            workload.told.chosen_reservation.as_ref()
        }
        Stage::Declared => needed.as_ref().map(|needed| &needed.resources).filter(|_| is_raised),
        Stage::Submitted(_) => None,
    };
    let Some([wanted, most]) = held.and_then(|held| figures(bound.total.excesses(held))) else {
        return bound::misfit(&demand?, &bound.total, &bound.title);
    };
    let is_job_over = needed.is_some_and(|it| bound.total.excesses(&it.resources).next().is_some());
    let advice = match demand.filter(|_| is_job_over) {
        Some(demand) => advice::largest(&demand, &bound.total),
        None => format!("Lower it to {most}."),
    };
    let problem =
        format!("the job's PodGroup would wait for {wanted}, but {} allows {most}", bound.title);
    Some(Finding::advising(problem, advice).comparing(&wanted, &most))
}

/// Kueue gives what it counts the namespace's default limits, and admits no request over its limit.
fn over_default_limit(workload: &Workload, charge: &Charge) -> Option<Finding> {
    let CountedFrom::Application(typed) = charge.counted_from else { return None };
    let counter = charge.counter;
    let mut pods =
        workload.planned().flat_map(|pod| Dimension::BOTH.map(|dimension| (pod, dimension)));
    pods.find_map(|(pod, dimension)| {
        let [Some(request), None] = typed.of(pod.role).request_and_limit(dimension) else { return None };
        let default = workload.capacity.default_limit(dimension).filter(|default| *default < request)?;
        let (request, default) = (dimension.spell_least(request), dimension.spell_most(default));
        let problem = format!(
            "{counter} holds {} {} request of {request} against a LimitRange's default limit of {default}, and will not admit it",
            pod.whose(),
            dimension.noun()
        );
        let field = if dimension == Dimension::Cpu { "coreLimit" } else { "memoryLimit" };
        let limit = dimension.spell_least(pod.amounts(dimension).requested_value());
        let advice = format!("Set {}.{field} to {limit}.", pod.role.name());
        Some(Finding::advising(problem, advice).comparing(&request, &default).advisory_if(true))
    })
}
