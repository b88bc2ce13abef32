//! A real executor that takes its application past a ceiling. It is never denied, since denials
//! end a job from Spark 4.2, and two servers may count differently.

use super::{RULE, over};
use crate::model::{Finding, Overgrown, Remedy, Severity};
use crate::settings::{Action, Settings};

/// `None` where executors are not counted, and else whether they may be held.
pub(crate) fn are_counted(settings: &Settings) -> Option<bool> {
    let action = settings
        .has_application_ceiling()
        .then(|| RULE.action(settings))
        .filter(|it| *it != Action::Ignore)?;
    Some(action == Action::Fix && settings.mutate)
}

pub(super) fn check(overgrown: &Overgrown, settings: &Settings) -> Option<Finding> {
    let Overgrown { executors, requests, hold } = overgrown;
    let finding = match settings.executor_ceiling().filter(|most| executors > most) {
        Some(most) => {
            let problem = format!(
                "its application comes to {executors} executors, over ceilings.application.executors of {most}"
            );
            Finding::advising(problem, "").comparing(executors, &most)
        }
        None => {
            let who = format!("with {executors} executors its application");
            over(&who, requests, "application", &settings.application_ceilings()).next()?.1
        }
    };
    let remedy = match hold {
        None => Remedy::Advice("Ask for fewer executors.".into()),
        Some(Err(reason)) => {
            Remedy::Advice(format!("It is not held: {reason}. Ask for fewer executors."))
        }
        Some(Ok(_)) if !settings.enforce || settings.monitor => {
            Remedy::Advice("If enforced, the policy would hold it.".into())
        }
        Some(Ok(hold)) => Remedy::Hold(hold.clone()),
    };
    Some(finding.with_remedy(remedy).with_severity(Severity::Advisory))
}
