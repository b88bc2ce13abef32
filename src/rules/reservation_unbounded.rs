//! `reservation-unbounded`: the maximum is to be reserved, but there is none.

use super::plan;
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::allocation::MAX_EXECUTORS;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = plan::dynamic_queueing(subject)?;
    (plan::reserves_maximum(queueing, settings) && allocation.most().is_none()).then(|| {
        let problem =
            format!("the maximum is to be reserved, but {MAX_EXECUTORS} is unset or unlimited");
        vec![Finding::advising(problem, "Set it to the most executors that the job may have.")]
    })
}
