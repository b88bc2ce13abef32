//! Findings on what a queue charges, where that depends on a release which cannot be seen.

use crate::model::{Charge, CountedFrom, Finding, Severity};

/// One finding if every release gives the same, and otherwise one for each that names it. None can
/// be a denial unless all would be.
pub(crate) fn agreed(
    charges: &[Charge],
    check: &dyn Fn(&Charge) -> Option<Finding>,
) -> Vec<Finding> {
    let findings: Vec<_> = charges.iter().map(check).collect();
    let is_grave =
        |it: &Option<Finding>| it.as_ref().is_some_and(|it| it.severity != Severity::Advisory);
    let is_certain = findings.iter().all(is_grave)
        && charges.iter().all(|charge| charge.counted_from != CountedFrom::Operator);
    let unnamed =
        |charge: &Charge| check(&Charge { counter: charge.queue.scheduler.name, ..charge.clone() });
    let common = match charges {
        [first, rest @ ..] if !rest.is_empty() => {
            unnamed(first).filter(|first| rest.iter().all(|it| unnamed(it).as_ref() == Some(first)))
        }
        _ => None,
    };
    match common {
        Some(finding) => vec![finding],
        None => findings.into_iter().flatten().map(|it| it.advisory_if(!is_certain)).collect(),
    }
}
