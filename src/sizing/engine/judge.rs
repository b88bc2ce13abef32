//! Lets every rule judge a case, and says what becomes of each finding.

use crate::sizing::model::case::{Case, Standing};
use crate::sizing::model::finding::{Finding, Severity};
use crate::sizing::rules::{self, Judges, Rule};
use crate::sizing::settings::{Action, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disposition {
    Fixed,
    /// To be fixed in the object that an operator makes from this one.
    FixedLater,
    Warned,
    Denied,
}

impl Disposition {
    pub fn is_fix(self) -> bool {
        matches!(self, Self::Fixed | Self::FixedLater)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Judged {
    pub rule: &'static Rule,
    pub disposition: Disposition,
    pub finding: Finding,
    /// What it would have been, where `enforce: false` made it a warning.
    pub if_enforced: Option<Disposition>,
}

impl Judged {
    pub(crate) fn is_denial(&self) -> bool {
        self.disposition == Disposition::Denied
    }

    pub(super) fn has_problem_of(&self, other: &Self) -> bool {
        self.rule == other.rule && self.finding.problem == other.finding.problem
    }
}

pub(crate) fn is_denied(findings: &[Judged]) -> bool {
    findings.iter().any(Judged::is_denial)
}

/// The findings to tell of. A denied object is not patched, so its fixes never happen.
pub(crate) fn reported(findings: &[Judged]) -> impl Iterator<Item = &Judged> {
    let is_denied = is_denied(findings);
    findings.iter().filter(move |judged| !(is_denied && judged.disposition.is_fix()))
}

/// The findings on a case that is not going to change.
pub(crate) fn judge(case: &Case, judged: &[Judges], settings: &Settings) -> Vec<Judged> {
    let mut all = Vec::new();
    let applies = |rule: &Rule| {
        (judged.contains(&rule.judges) || (rule.judges_rescales && case.is_only_rescaled))
            && (rule.judges_resizes || case.resized_from.is_none())
    };
    for rule in rules::ALL.iter().filter(|rule| applies(rule)) {
        let action = rule.action(settings);
        if action == Action::Ignore {
            continue;
        }
        let findings = rule.findings(case, settings);
        if findings.is_empty() {
            continue;
        }
        for finding in findings {
            let disposition = match (action, finding.severity) {
                (Action::Deny, Severity::Risky)
                | (Action::Deny | Action::Fix, Severity::Unworkable) => refusal(rule, case),
                _ => Disposition::Warned,
            };
            all.push(on(case, rule, disposition, finding));
        }
    }
    all
}

/// Nothing that may be running is refused for a fault that it has lived with.
pub(super) fn refusal(rule: &Rule, case: &Case) -> Disposition {
    match case.standing {
        Standing::Started => Disposition::Warned,
        Standing::Replica if !rule.denies_replicas => Disposition::Warned,
        _ => Disposition::Denied,
    }
}

/// Makes a warning of each denial that `is_spared`.
pub(super) fn spare(findings: &mut [Judged], is_spared: impl Fn(&Judged) -> bool) {
    for judged in findings.iter_mut().filter(|judged| judged.is_denial() && is_spared(judged)) {
        judged.disposition = Disposition::Warned;
    }
}

/// Puts each of `firsts` before the other findings of its rule.
pub(crate) fn merge(findings: &mut Vec<Judged>, firsts: Vec<Judged>) {
    for first in firsts.into_iter().rev() {
        let rank = first.rule.rank();
        findings.insert(findings.partition_point(|other| other.rule.rank() < rank), first);
    }
}

pub(super) fn on(
    case: &Case,
    rule: &'static Rule,
    disposition: Disposition,
    finding: Finding,
) -> Judged {
    let container =
        case.observed().filter(|_| rule.judges == Judges::Sizes).map(|pod| pod.container.clone());
    Judged { rule, disposition, finding: Finding { container, ..finding }, if_enforced: None }
}
