//! `size-syntax`: a size that Spark, the JVM or Kubernetes refuses or misreads, or one too large to
//! represent.

use super::plan;
use crate::finding::Finding;
use crate::limits;
use crate::settings::Settings;
use crate::spark::subject::Subject;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    // The certain ones first, so that a flood of warnings cannot crowd out a denial.
    let faults = |is_certain| {
        subject.notes.faults.iter().filter(move |fault| fault.is_certain == is_certain)
    };
    let mut findings: Vec<Finding> = faults(true)
        .chain(faults(false))
        .map(|fault| {
            Finding::advising(fault.problem.clone(), &fault.advice).advisory_if(!fault.is_certain)
        })
        .collect();
    let too_large = |what: &str| {
        Finding::advising(format!("{what} is too large to represent"), "Lower the sizes.")
    };

    if let Some(pod) = &subject.pod {
        let need = pod.need(settings.headroom, settings.executor_memory);
        if need.is_some_and(|need| Quantity::from(need).is_too_large()) {
            findings.push(too_large("the memory that it needs"));
        } else if !pod.rest.is_empty() && pod.total().is_too_large() {
            findings.push(too_large("the pod's total"));
        }
    }
    if let Some(total) = plan::reservation(subject, settings) {
        if total.resources.is_too_large() {
            findings.push(too_large(&format!("the total for {total}")));
        } else if total.resources.kinds() > limits::RESOURCE_KINDS {
            let problem = format!(
                "the application is over the limit of {} kinds of resource",
                limits::RESOURCE_KINDS
            );
            findings.push(Finding::advising(problem, "Remove some."));
        }
    }
    Some(findings)
}
