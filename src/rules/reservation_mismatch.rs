//! `reservation-mismatch`: the driver's real conf needs more than its PodGroup holds.

use super::plan;
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::group::{Sizing, Stage};
use crate::spark::subject::Subject;
use crate::text;
use crate::workload::annotations;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let queueing = subject.queueing.as_ref()?;
    let Stage::Submitted(Some(group)) = &queueing.stage else { return None };
    let has_a_maximum =
        queueing.is_annotated == Some(true) || plan::dynamic_queueing(subject).is_some();
    let is_promised = group.sizing == Sizing::Declared
        || (has_a_maximum && plan::reserves_maximum(queueing, settings));
    let total =
        plan::reservation(subject, settings).filter(|_| is_promised && group.is_readable)?;
    let (held, needed) = (&group.minimums.resources, &total.resources);
    needed.iter().any(|(name, amount)| held.get(name) < amount).then(|| {
        let problem = format!(
            "the submitted conf needs {needed} for {total}, but PodGroup {} holds {held}",
            text::quoted(&group.name)
        );
        let finding = Finding::advising(
            problem,
            format!("Declare the same sizes in its {}.", annotations::CONF),
        );
        vec![finding.comparing(held, needed).advisory_if(group.sizing == Sizing::ChosenByPerson)]
    })
}
