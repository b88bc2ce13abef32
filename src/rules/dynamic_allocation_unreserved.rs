//! `dynamic-allocation-unreserved`: a queued application may grow past the room held for it.

use super::plan;
use crate::finding::Finding;
use crate::settings::Reserve;
use crate::settings::Settings;
use crate::spark::group::Scheduler;
use crate::spark::subject::Subject;
use crate::text;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = plan::dynamic_queueing(subject)?;
    let is_queued = matches!(queueing.scheduler, Scheduler::Volcano | Scheduler::Kueue);
    (settings.reserve == Reserve::Annotated && is_queued && queueing.is_annotated == Some(false))
        .then(|| {
            let problem = format!(
                "dynamic allocation is on, but the queue counts only the executors that it starts with ({})",
                allocation.starting()
            );
            let advice = match settings.reserve_annotations.as_slice() {
                [] => "Turn dynamic allocation off.".to_owned(),
                // A site lists its operator's key after ours, and only the operator reserves under Kueue.
                [.., key] if queueing.scheduler == Scheduler::Kueue => annotate(key),
                [key, ..] => annotate(key),
            };
            vec![Finding::advising(problem, advice)]
        })
}

fn annotate(key: &str) -> String {
    format!("Add the annotation {}: \"true\" to reserve the maximum.", text::name(key))
}
