//! One file a rule: a subject and the settings in, findings out. docs/rules.md explains each.

mod autoscaled_in_queue;
mod ceiling;
mod conf_ignored;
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
mod oversubscription;
pub mod plan;
mod reservation_mismatch;
mod reservation_too_small;
mod reservation_unbounded;
mod shared;
mod size_hidden;
mod size_syntax;
mod worker_env;
mod worker_unsized;

use crate::finding::{Finding, Rule};
use crate::settings::Settings;
use crate::spark::subject::Subject;

/// A check returns `None` as soon as it finds that it does not apply.
type Check = fn(&Subject, &Settings) -> Option<Vec<Finding>>;

pub fn check(rule: Rule, subject: &Subject, settings: &Settings) -> Vec<Finding> {
    let check: Check = match rule {
        Rule::SizeSyntax => size_syntax::check,
        Rule::HeapTooSmall => heap_too_small::check,
        Rule::WorkerEnv => worker_env::check,
        Rule::MissingRequests => missing_requests::check,
        Rule::WorkerUnsized => worker_unsized::check,
        Rule::SizeHidden => size_hidden::check,
        Rule::LimitBelowRequest => limit_below_request::check,
        Rule::MissingLimits => missing_limits::check,
        Rule::MemoryOverLimit => memory_over_limit::check,
        Rule::MemoryHeadroom => memory_headroom::check,
        Rule::Oversubscription => oversubscription::check,
        Rule::Ceiling => ceiling::check,
        Rule::ExecutorTooLarge => executor_too_large::check,
        Rule::ConfIgnored => conf_ignored::check,
        Rule::ExecutorBounds => executor_bounds::check,
        Rule::ReservationTooSmall => reservation_too_small::check,
        Rule::ReservationUnbounded => reservation_unbounded::check,
        Rule::ReservationMismatch => reservation_mismatch::check,
        Rule::DynamicAllocationUnreserved => dynamic_allocation_unreserved::check,
        Rule::GangUnsized => gang_unsized::check,
        Rule::AutoscaledInQueue => autoscaled_in_queue::check,
        Rule::GangDeadlock => gang_deadlock::check,
    };
    check(subject, settings).unwrap_or_default()
}
