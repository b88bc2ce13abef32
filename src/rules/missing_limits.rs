//! `missing-limits`: the Spark container has no CPU or memory limit.

use super::shared::change;
use crate::finding::{Field, Finding};
use crate::settings::Settings;
use crate::spark::resources::Dimension;
use crate::spark::subject::Subject;
use crate::units::Quantity;

pub fn check(subject: &Subject, _: &Settings) -> Option<Vec<Finding>> {
    let pod = subject.pod.as_ref()?;
    let findings = Dimension::BOTH.into_iter().filter_map(|dimension| {
        let books = Some(pod.books(dimension))
            .filter(|books| books.limit.is_none() && !books.is_unreadable)?;
        let problem = format!("it has no {} limit", dimension.noun());
        let request = books.requested_value();
        Some(if request == Quantity::ZERO || books.is_bound_by_pod {
            Finding::advising(problem, format!("Set {}.", Field::Limit(dimension)))
        } else {
            Finding::changing(problem, vec![change(Field::Limit(dimension), request)])
        })
    });
    Some(findings.collect())
}
