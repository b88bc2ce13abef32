//! Lets every rule judge a workload, and says what becomes of each finding.

use crate::model::{Finding, Lifecycle, Severity, Workload};
use crate::rules;
use crate::rules::support::{Rule, Trigger};
use crate::settings::{Action, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Disposition {
    Fixed,
    /// To be fixed in the object that an operator makes from this one.
    FixedLater,
    Warned,
    Denied,
}

impl Disposition {
    pub(crate) fn is_fix(self) -> bool {
        matches!(self, Self::Fixed | Self::FixedLater)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RuleResult {
    pub rule: &'static Rule,
    pub disposition: Disposition,
    pub finding: Finding,
    /// What it would have been, where `enforce: false` made it a warning.
    pub if_enforced: Option<Disposition>,
}

impl RuleResult {
    pub(crate) fn is_denial(&self) -> bool {
        self.disposition == Disposition::Denied
    }

    pub(crate) fn has_problem_of(&self, other: &Self) -> bool {
        self.rule == other.rule && self.finding.problem == other.finding.problem
    }
}

pub(crate) fn is_denied(findings: &[RuleResult]) -> bool {
    findings.iter().any(RuleResult::is_denial)
}

/// The findings to tell of. A denied object is not patched, so its fixes never happen.
pub(crate) fn reported(findings: &[RuleResult]) -> impl Iterator<Item = &RuleResult> {
    let is_denied = is_denied(findings);
    findings.iter().filter(move |judged| !(is_denied && judged.disposition.is_fix()))
}

/// The findings on a workload that is not going to change.
pub(crate) fn judge(
    workload: &Workload,
    judged: &[Trigger],
    settings: &Settings,
) -> Vec<RuleResult> {
    let mut all = Vec::new();
    let applies = |rule: &Rule| {
        (judged.contains(&rule.trigger)
            || (rule.judges_rescales && workload.update.is_only_rescaled))
            && (rule.judges_resizes || workload.update.resized_from.is_none())
    };
    for rule in rules::ALL.iter().filter(|rule| applies(rule)) {
        let action = rule.action(settings);
        if action == Action::Ignore {
            continue;
        }
        let findings = rule.findings(workload, settings);
        if findings.is_empty() {
            continue;
        }
        for finding in findings {
            let disposition = match (action, finding.severity) {
                (Action::Deny, Severity::Risky)
                | (Action::Deny | Action::Fix, Severity::Unworkable) => refusal(rule, workload),
                _ => Disposition::Warned,
            };
            all.push(on(workload, rule, disposition, finding));
        }
    }
    all
}

/// Nothing that may be running is refused for a fault that it has lived with.
pub(crate) fn refusal(rule: &Rule, workload: &Workload) -> Disposition {
    match workload.lifecycle {
        Lifecycle::Started | Lifecycle::Unsure => Disposition::Warned,
        Lifecycle::Replica if !rule.denies_replicas => Disposition::Warned,
        _ => Disposition::Denied,
    }
}

/// Makes a warning of each denial that `is_spared`.
pub(crate) fn spare(findings: &mut [RuleResult], is_spared: impl Fn(&RuleResult) -> bool) {
    for judged in findings.iter_mut().filter(|judged| judged.is_denial() && is_spared(judged)) {
        judged.disposition = Disposition::Warned;
    }
}

/// Puts each of `firsts` before the other findings of its rule.
pub(crate) fn merge(findings: &mut Vec<RuleResult>, firsts: Vec<RuleResult>) {
    for first in firsts.into_iter().rev() {
        let rank = rules::rank(first.rule);
        findings.insert(findings.partition_point(|other| rules::rank(other.rule) < rank), first);
    }
}

pub(crate) fn on(
    workload: &Workload,
    rule: &'static Rule,
    disposition: Disposition,
    finding: Finding,
) -> RuleResult {
    let container = workload
        .observed()
        .filter(|_| rule.trigger == Trigger::Sizes)
        .map(|pod| pod.container.clone());
    RuleResult { rule, disposition, finding: Finding { container, ..finding }, if_enforced: None }
}
