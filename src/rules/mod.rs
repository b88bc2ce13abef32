//! One file a rule: its id and default, its check, and its page of the manual.

mod autoscaled_in_queue;
pub(crate) mod ceiling;
mod conf_ignored;
mod conf_refused;
mod dynamic_allocation_unreserved;
mod executor_bounds;
mod executor_too_large;
mod gang_deadlock;
mod gang_unsized;
mod heap_too_small;
mod limit_below_request;
mod memory_headroom;
mod memory_over_limit;
mod missing_limits;
mod missing_requests;
mod never_fits;
mod oversubscription;
mod queue_undercount;
mod reservation_mismatch;
mod reservation_too_large;
mod reservation_too_small;
mod reservation_unbounded;
mod role_unclear;
mod setting_ignored;
pub(crate) mod size_hidden;
mod size_syntax;
pub(crate) mod support;
mod task_group_mismatch;
mod worker_env;
mod worker_unsized;

use crate::settings::{Action, RuleOption, Settings};
use crate::workload::RuleNeeds;
use support::{Manual, Rule};

/// In the order that fixes apply and findings are reported.
pub(crate) const MANUALS: &[&Manual] = &[
    &size_syntax::MANUAL,
    &heap_too_small::MANUAL,
    &conf_refused::MANUAL,
    &worker_env::MANUAL,
    &missing_requests::MANUAL,
    &worker_unsized::MANUAL,
    &size_hidden::MANUAL,
    &role_unclear::MANUAL,
    &limit_below_request::MANUAL,
    &missing_limits::MANUAL,
    &memory_over_limit::MANUAL,
    &memory_headroom::MANUAL,
    &oversubscription::MANUAL,
    &ceiling::MANUAL,
    &executor_too_large::MANUAL,
    &conf_ignored::MANUAL,
    &setting_ignored::MANUAL,
    &executor_bounds::MANUAL,
    &reservation_too_small::MANUAL,
    &reservation_unbounded::MANUAL,
    &reservation_mismatch::MANUAL,
    &reservation_too_large::MANUAL,
    &task_group_mismatch::MANUAL,
    &queue_undercount::MANUAL,
    &dynamic_allocation_unreserved::MANUAL,
    &gang_unsized::MANUAL,
    &autoscaled_in_queue::MANUAL,
    &gang_deadlock::MANUAL,
    &never_fits::MANUAL,
];

/// The same rules without their manuals, which the linker then leaves out of the module.
pub(crate) static ALL: [&Rule; MANUALS.len()] = {
    let mut rules = [&PROFILE_UNKNOWN; MANUALS.len()];
    let (mut unset, mut manuals) = (rules.as_mut_slice(), MANUALS);
    while let ([rule, later @ ..], [manual, others @ ..]) = (unset, manuals) {
        *rule = manual.rule;
        (unset, manuals) = (later, others);
    }
    rules
};

/// A rule's place in [`ALL`].
pub(crate) fn rank(rule: &Rule) -> usize {
    ALL.iter().position(|listed| *listed == rule).unwrap_or(usize::MAX)
}

pub(crate) static NEEDS: RuleNeeds = RuleNeeds {
    options,
    capacity: need_capacity,
    joined_group: need_joined_group,
    siblings: ceiling::executors::are_counted,
};

/// Heads the warning that no profile could be chosen. It is in no list, so no setting silences it.
pub(crate) static PROFILE_UNKNOWN: Rule = Rule { id: "profile-unknown", ..Rule::PLAIN };

/// Heads the warning that an object has lost a value which its record lists.
pub(crate) static RECORD_OUTDATED: Rule = Rule { id: "record-outdated", ..Rule::PLAIN };

/// The rules, as the settings know them.
pub(crate) fn options() -> Vec<RuleOption> {
    ALL.iter().map(|rule| RuleOption { id: rule.id, has_fix: rule.has_fix }).collect()
}

fn need_joined_group(settings: &Settings) -> bool {
    ALL.iter().any(|rule| rule.needs_joined_group && rule.action(settings) != Action::Ignore)
}

fn need_capacity(settings: &Settings) -> bool {
    (settings.capacity.queues || settings.capacity.quotas)
        && never_fits::RULE.action(settings) != Action::Ignore
}

/// Whether a job that is over its queue's bound is denied.
pub(crate) fn deny_over_queue(settings: &Settings) -> bool {
    settings.capacity.queues && never_fits::RULE.action(settings) == Action::Deny
}
