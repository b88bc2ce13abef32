//! The released ways to run one rule, and to sum an application.

use super::finding::{Finding, Rule};
use super::group::Queueing;
use super::subject::Subject;
use crate::sizing::engine::judge::foresee;
use crate::sizing::kinds::planned;
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::model::case::Case;
use crate::sizing::model::total::Total;
use crate::sizing::rules::{self, reservation};
use crate::sizing::settings::{Action, AllSettings, Settings};
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::spark::application::Application;
use crate::sizing::spark::role::{Launcher, Role};
use crate::sizing::spark::role_pod::RolePod;

impl Settings {
    pub fn parse(json: &str) -> Result<Self, String> {
        AllSettings::read(json, &rules::options()).map(|all| all.top_level)
    }

    pub fn action(&self, rule: Rule) -> Action {
        rule.thawed().action(self)
    }
}

fn after_fixes(subject: &Subject, settings: &Settings) -> Case {
    foresee(subject.thawed(), settings).case
}

pub fn check(rule: Rule, subject: &Subject, settings: &Settings) -> Vec<Finding> {
    // The released flow never applied a rule's own fix before asking the rule.
    let case = match rule {
        Rule::AutoscaledInQueue => subject.queued_workers(),
        Rule::MissingLimits | Rule::MemoryHeadroom => subject.thawed(),
        _ => after_fixes(subject, settings),
    };
    rule.thawed().findings(&case, settings).into_iter().map(Finding::frozen).collect()
}

pub fn pod_total(pod: &RolePod, subject: &Subject, settings: &Settings) -> Option<Resources> {
    let mut case = planned::case_of(Application {
        launcher: Launcher::SparkSubmit,
        driver: None,
        executor: Some(pod.clone()),
        allocation: None,
        is_shape_known: true,
    });
    subject.mark_counted(&mut case);
    foresee(case, settings).case.pods().next()?.known_total()
}

pub fn total(
    subject: &Subject,
    settings: &Settings,
    includes: &dyn Fn(Role) -> bool,
    count: &dyn Fn(&Allocation) -> u64,
) -> Option<Total> {
    after_fixes(subject, settings).total(includes, count)
}

pub fn reserves_maximum(queueing: &Queueing, settings: &Settings) -> bool {
    reservation::reserves_maximum(&queueing.thawed(), settings)
}

pub fn reservation(subject: &Subject, settings: &Settings) -> Option<Total> {
    reservation::needed(&after_fixes(subject, settings), settings)
}
