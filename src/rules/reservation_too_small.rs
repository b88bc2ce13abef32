//! `reservation-too-small`: a PodGroup holds less than its application needs, or waits for no pod.

use super::plan;
use super::shared::change;
use crate::finding::{Change, Field, Finding};
use crate::limits;
use crate::settings::Settings;
use crate::spark::group::{Group, Sizing};
use crate::spark::subject::Subject;
use crate::units::Quantity;

const STARTED: &str = "It has left Pending, so it stays as it is.";

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let group = subject.queueing.as_ref()?.group().filter(|group| group.is_readable)?;
    Some(resources(group, subject, settings).into_iter().chain(members(group)).collect())
}

fn resources(group: &Group, subject: &Subject, settings: &Settings) -> Option<Finding> {
    let total = plan::reservation(subject, settings)?;
    let (held, needed) = (&group.minimums.resources, &total.resources);
    let mut short = needed.iter().filter(|(name, amount)| held.get(name) < *amount).peekable();
    if short.peek().is_none() || needed.is_too_large() || needed.kinds() > limits::RESOURCE_KINDS {
        return None;
    }
    let changes: Vec<Change> = short
        .map(|(name, amount)| {
            (
                name,
                group
                    .started_with
                    .as_ref()
                    .map_or(amount, |old| amount.min(old.resources.get(name))),
            )
        })
        .filter(|(name, amount)| held.get(name) < *amount)
        .map(|(name, amount)| change(Field::MinResource(name.to_owned()), amount))
        .collect();
    let problem = format!("minResources holds {held}, too little for {total}");
    let finding = if group.sizing == Sizing::ChosenByPerson {
        Finding::advising(problem, format!("Raise batchSchedulerOptions.resources to {needed}."))
    } else if changes.is_empty() {
        Finding::advising(problem, STARTED)
    } else {
        Finding::changing(problem, changes)
    };
    Some(finding.comparing(held, needed))
}

fn members(group: &Group) -> Option<Finding> {
    let problem = (group.minimums.members == 0)
        .then(|| "minMember is unset, so nothing waits for minResources".to_owned())?;
    Some(if group.started_with.as_ref().is_some_and(|old| old.members == 0) {
        Finding::advising(problem, STARTED)
    } else {
        Finding::changing(problem, vec![change(Field::MinMember, Quantity::from_units(1))])
    })
}
