//! `memory-headroom`: the memory limit leaves too little beyond the heaps, or tmpfs can take it all.

use super::shared::{self, change, is_pool_at_floor, raising_requests};
use crate::finding::{Action, Field, Finding, Rule};
use crate::settings::Settings;
use crate::spark::pod::SparkPod;
use crate::spark::resources::Dimension;
use crate::spark::subject::Subject;
use crate::text;
use crate::units::{Mebibytes, Quantity};

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = subject.pod.as_ref()?;
    let unlimited = pod.scratch.unlimited.iter().take(3).cloned().collect::<Vec<_>>();
    let scratch = (!unlimited.is_empty()).then(|| {
        let problem = format!(
            "the tmpfs scratch {} has no size limit, and counts as memory",
            text::listed(&unlimited)
        );
        Finding::advising(problem, "Give the volume a sizeLimit.")
    });
    Some(short_limit(pod, settings).into_iter().chain(scratch).collect())
}

fn short_limit(pod: &SparkPod, settings: &Settings) -> Option<Finding> {
    let limit = pod.memory.enforced_limit()?;
    let need = shared::need(pod, settings).filter(|need| Quantity::from(*need) > limit.value)?;
    let size = pod.process.memory.stated()?;
    let whose = if limit.is_defaulted { "the LimitRange's default" } else { "its" };
    let problem =
        format!("with {size} it needs {need}, more than {whose} memory limit of {}", limit.text);

    let circumstances = &pod.circumstances;
    let mut changes = vec![change(Field::Limit(Dimension::Memory), need.into())];
    let finding = if circumstances.follows_memory {
        Finding::advising(
            problem,
            "Set that size lower, instead of taking it from the container's memory.",
        )
    } else if limit.is_defaulted
        || pod.memory.is_bound_by_pod
        || floor_breaks_ceiling(pod, need, settings)
    {
        // A default is often the maximum too, and a pod's own resources bound its containers'.
        Finding::advising(problem, format!("Set limits.memory={need}."))
    } else if circumstances.is_built_by_spark
        && settings.action(Rule::MemoryHeadroom) != Action::Fix
    {
        let overhead = need.0.saturating_sub(size.value.0);
        Finding::advising(
            problem,
            format!("Raise {} to {overhead}m.", circumstances.launcher.memory_overhead(pod.role)),
        )
    } else if pod.memory.requested_value() == limit.value {
        changes.extend(
            pod.memory
                .request
                .as_ref()
                .map(|_| change(Field::Request(Dimension::Memory), need.into())),
        );
        raising_requests(pod, problem, changes)
    } else {
        Finding::changing(problem, changes)
    };
    Some(finding.comparing(&limit.text, &need).advisory_if(is_pool_at_floor(pod, settings)))
}

/// Making room for the policy's own least pool must not get the pod denied.
fn floor_breaks_ceiling(pod: &SparkPod, need: Mebibytes, settings: &Settings) -> bool {
    let total = || pod.rest.total(Quantity::ZERO, need.into()).get("memory");
    is_pool_at_floor(pod, settings)
        && settings.pod_ceiling.memory.is_some_and(|ceiling| total() > ceiling)
}
