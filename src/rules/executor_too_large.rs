//! `executor-too-large`: the executor that a worker's conf declares does not fit in the worker.

use super::shared;
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::setting::Reading;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let process = &shared::worker(subject)?.process;
    let findings = [
        larger(&process.executor_cores, &process.cores),
        larger(&process.executor_memory, &process.memory),
    ];
    Some(findings.into_iter().flatten().collect())
}

fn larger<T: Copy + Ord + std::fmt::Display>(
    executor: &Reading<T>,
    worker: &Reading<T>,
) -> Option<Finding> {
    let (executor, worker) = executor
        .stated()
        .zip(worker.stated())
        .filter(|(executor, worker)| executor.value > worker.value)?;
    let problem =
        format!("{executor} is more than the worker's {worker}, so that executor never starts");
    Some(
        Finding::advising(problem, "Lower the one or raise the other.")
            .comparing(&worker.value, &executor.value),
    )
}
