//! `heap-too-small`: a driver or executor heap under the least that Spark starts with.

use super::shared::SMALLEST_HEAP;
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::subject::Subject;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let of_pod = subject
        .pod
        .iter()
        .filter(|pod| !pod.role.is_standalone_daemon())
        .map(|pod| &pod.process.memory);
    let of_conf =
        subject.application.iter().flat_map(|application| application.pods()).map(|pod| &pod.heap);
    let too_small = of_pod
        .chain(of_conf)
        .filter_map(|heap| heap.stated())
        .filter(|heap| heap.value < SMALLEST_HEAP);
    let findings = too_small.map(|heap| {
        let least = SMALLEST_HEAP.spark_spelling();
        Finding::advising(
            format!("{heap} is under the {least} that Spark needs to start"),
            format!("Raise it to {least} or more."),
        )
        .comparing(&heap.value, &SMALLEST_HEAP)
    });
    Some(findings.collect())
}
