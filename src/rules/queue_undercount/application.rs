//! An application that is counted from its typed fields, and the fields that bring that count right.

use super::shortfall::{real_demand, shortfall};
use crate::kubernetes::{Dimension, Resources};
use crate::model::{Change, Charge, ConfKey, Field, Finding, Pod, TypedCount, Workload};
use crate::units::Quantity;

pub(super) fn undercount(
    workload: &Workload,
    charge: &Charge,
    typed: &TypedCount,
) -> Option<Finding> {
    let counter = charge.counter;
    let root = workload.planned().find_map(|pod| pod.plan.as_ref())?.root;
    let make_static = format!("Turn it off, and set {root}.executor.instances.");
    if typed.is_dynamic {
        let problem = format!("{counter} cannot count {root}.dynamicAllocation, and refuses it");
        return Some(Finding::advising(problem, make_static));
    }
    let real = real_demand(workload)?;
    let counted = charge.demand.total(typed.executors);
    if workload.allocation().is_some_and(|it| it.is_dynamic()) && real.peak != Some(typed.executors)
    {
        let advice = format!("It cannot follow dynamic allocation. {make_static}");
        return Some(shortfall(charge, &counted, &real)?.with_advice(advice));
    }
    let changes = corrections(workload, typed, real.peak?);
    if let Some(size) =
        [&typed.driver, &typed.executor].iter().find_map(|it| it.misspelled.as_ref())
    {
        let problem = format!("{counter} cannot read {size}, and refuses it");
        return Some(match changes.is_empty() {
            true => Finding::advising(problem, "Write it with m or g."),
            false => Finding::changing(problem, changes),
        });
    }
    let finding = shortfall(charge, &counted, &real)?;
    let is_read = |pod: &Pod| {
        let [real, read] = [&pod.rest, &typed.of(pod.role).rest]
            .map(|it| it.total(Quantity::ZERO, Quantity::ZERO));
        read.covers(&real)
    };
    if !changes.is_empty() {
        // Where a limit is counted for a smaller request, only the overhead is short.
        let is_overcounted = counted.get("cpu") >= real.total(typed.executors).get("cpu")
            && changes.iter().all(|it| matches!(it.field, Field::Typed(ConfKey::CpuRequest(_))))
            && workload.planned().all(is_read);
        return Some(finding.with_changes(changes).advisory_if(is_overcounted));
    }
    if !workload.planned().all(is_read) {
        let advice = "Declare GPUs and other containers in gpu, sidecars and initContainers, which it reads.";
        return Some(finding.with_advice(advice.to_owned()));
    }
    if typed.has_overhead {
        return Some(finding.with_advice(format!("Set {root}.type to its main file's language.")));
    }
    let mut left = Resources::default();
    real.total(typed.executors)
        .iter()
        .for_each(|(name, it)| left.set(name, it.minus(counted.get(name))));
    let advice = format!("No field adds the overhead, so leave {left} for it outside the quota.");
    Some(finding.with_advice(advice).advisory_if(true))
}

fn corrections(workload: &Workload, typed: &TypedCount, executors: u64) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut write = |conf_key, value| changes.push(Change { field: Field::Typed(conf_key), value });
    for pod in workload.planned() {
        let read = typed.of(pod.role);
        let request = pod.cpu.requested_value();
        if read.counted(Dimension::Cpu, &workload.capacity) != request {
            write(ConfKey::CpuRequest(pod.role), Dimension::Cpu.spell(request));
            // Kueue never admits a request over a default limit. The pod's own is raised to this.
            let [_, limit] = read.request_and_limit(Dimension::Cpu);
            let default = workload.capacity.default_limit(Dimension::Cpu);
            if limit.is_none() && default.is_some_and(|default| default < request) {
                let limit = pod.cpu.limit.as_ref().map_or(request, |limit| limit.value);
                write(ConfKey::CpuLimit(pod.role), Dimension::Cpu.spell(limit));
            }
        }
        for conf_key in &read.misread {
            let size = pod.built().and_then(|built| match conf_key {
                ConfKey::Heap(_) => built.heap.value(),
                _ => built.overhead.value(),
            });
            size.into_iter().for_each(|size| write(*conf_key, size.spark_spelling()));
        }
    }
    // The operator's schema takes no zero.
    if executors != typed.executors && executors > 0 {
        write(ConfKey::Instances, executors.to_string());
    }
    changes
}
