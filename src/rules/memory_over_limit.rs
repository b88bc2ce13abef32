//! `memory-over-limit`: a heap or pool that a person set is more than the container may ever use.

use super::shared::{self, is_pool_at_floor};
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::role::Role;
use crate::spark::setting::Source;
use crate::spark::subject::Subject;
use crate::text;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = subject.pod.as_ref()?;
    let limit = pod.memory.enforced_limit()?;
    let memory = pod.process.memory.stated().filter(|_| !is_pool_at_floor(pod, settings));
    let sizes = [(memory, pod.role == Role::Worker), (pod.process.daemon.stated(), false)];
    // The downward API rounds up.
    let most = if pod.circumstances.follows_memory {
        limit.value.ceil_mebibytes().into()
    } else {
        limit.value
    };
    let findings = sizes.into_iter().filter_map(|(size, is_pool)| {
        let size = size.filter(|size| {
            size.setting.source != Source::Default && Quantity::from(size.value) > most
        })?;
        let need =
            shared::need(pod, settings).unwrap_or(settings.headroom.with_overhead(size.value));
        let name = text::name(&size.setting.name);
        let advice = if is_pool {
            format!("Raise the limit to {need}, or remove {name} to have it derived.")
        } else if pod.circumstances.is_built_by_spark {
            format!(
                "Raise the limit to {need}, or lower {}.",
                pod.circumstances.launcher.memory(pod.role)
            )
        } else {
            format!("Raise the limit to {need}, or lower {name}.")
        };
        let whose = if limit.is_defaulted { "the LimitRange's default" } else { "its" };
        let origin = if limit.is_filled { ", which this policy sets" } else { "" };
        let finding = Finding::advising(
            format!("{size} is more than {whose} memory limit of {}{origin}", limit.text),
            advice,
        );
        // Denying a replica would let a node drain end a cluster that predates the policy.
        Some(
            finding
                .comparing(&limit.text, &need)
                .advisory_if(limit.is_defaulted || pod.circumstances.is_replica),
        )
    });
    Some(findings.collect())
}
