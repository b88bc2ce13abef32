//! `gang-unsized`: nothing says how large a Spark PodGroup must be.

use super::plan;
use super::shared::SMALLEST_HEAP;
use crate::finding::Finding;
use crate::settings::Settings;
use crate::spark::group::{Group, Scheduler, Sizing, Stage};
use crate::spark::subject::Subject;
use crate::workload::annotations;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let queueing = subject.queueing.as_ref()?;
    let finding = match &queueing.stage {
        Stage::Grouped(group) => unsized_group(group)?,
        Stage::Declared if queueing.scheduler == Scheduler::Volcano && !settings.lookups => {
            let asks =
                queueing.is_annotated == Some(true) || plan::dynamic_queueing(subject).is_some();
            let problem = "it asks for a Volcano reservation, but with lookups off its PodGroup cannot be sized from it";
            (asks && plan::reserves_maximum(queueing, settings))
                .then(|| Finding::advising(problem.to_owned(), "Turn lookups on."))?
        }
        _ => return None,
    };
    Some(vec![finding])
}

fn unsized_group(group: &Group) -> Option<Finding> {
    let held = &group.minimums.resources;
    let is_useless = group.is_readable && held.get("memory") < SMALLEST_HEAP.into();
    let too_little = || format!("minResources holds {held}, too little for any Spark pod, and");
    let annotate = || format!("Add the annotation {} with the job's sizes.", annotations::CONF);
    Some(match &group.sizing {
        Sizing::Unreachable(cause) => {
            Finding::advising(format!("it cannot be sized from {cause}"), annotate())
        }
        Sizing::NotLookedUp if is_useless => Finding::advising(
            format!("{} lookups is off", too_little()),
            "Turn lookups on to size it from its SparkApplication.",
        ),
        Sizing::Absent if is_useless => Finding::advising(
            format!("{} nothing says what the job needs", too_little()),
            annotate(),
        ),
        _ => return None,
    })
}
