//! Applies the fixes in order, then lets every rule judge the result.

use super::draft::Draft;
use crate::finding::{Action, Change, Finding, Gravity, Rule};
use crate::rules;
use crate::settings::Settings;
use crate::spark::subject::Subject;
use crate::workload::filled::Fillable;

/// A fix can reveal a size, as when the downward API reads a limit that was just filled.
const MOST_ROUNDS: usize = 3;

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
pub struct Judged {
    pub rule: Rule,
    pub disposition: Disposition,
    pub finding: Finding,
}

/// The findings on a subject that is not going to change.
pub fn judge(subject: &Subject, settings: &Settings) -> Vec<Judged> {
    let mut all = Vec::new();
    for &rule in Rule::ALL {
        let action = settings.action(rule);
        if action == Action::Ignore {
            continue;
        }
        for finding in rules::check(rule, subject, settings) {
            let disposition = match (action, finding.gravity) {
                (Action::Deny, Gravity::Risky)
                | (Action::Deny | Action::Fix, Gravity::Unworkable) => Disposition::Denied,
                _ => Disposition::Warned,
            };
            all.push(judged(rule, disposition, finding, subject));
        }
    }
    all
}

/// The subject is read again after each fix, so what is judged is what a second admission will see.
pub fn fix_and_judge<T: Fillable>(
    draft: &mut Draft<T>,
    read: &dyn Fn(&Draft<T>) -> Subject,
    settings: &Settings,
) -> (Subject, Vec<Judged>) {
    let disposition = if settings.mutate { Disposition::Fixed } else { Disposition::Denied };
    let mut subject = read(draft);
    let mut fixes = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let earlier = fixes.len();
        for &rule in Rule::ALL.iter().filter(|rule| settings.action(**rule) == Action::Fix) {
            let before = fixes.len();
            for finding in rules::check(rule, &subject, settings) {
                if !finding.changes().is_empty()
                    && (settings.mutate || finding.gravity != Gravity::Advisory)
                {
                    finding.changes().iter().for_each(|change| draft.write(change));
                    fixes.push(judged(rule, disposition, finding, &subject));
                }
            }
            if fixes.len() > before {
                subject = read(draft);
            }
        }
        if fixes.len() == earlier {
            break;
        }
    }
    // A value that was derived again and came out the same is no fix.
    let edits = draft.edits();
    let is_edited = |change: &Change| edits.iter().any(|(field, _)| **field == change.field);
    fixes.retain(|fix| fix.finding.changes().iter().any(is_edited));

    let mut findings = judge(&subject, settings);
    merge(&mut findings, fixes);
    (subject, findings)
}

/// Puts each fix before the other findings of its rule.
pub fn merge(findings: &mut Vec<Judged>, fixes: Vec<Judged>) {
    for fix in fixes.into_iter().rev() {
        findings.insert(findings.partition_point(|other| other.rule < fix.rule), fix);
    }
}

fn judged(rule: Rule, disposition: Disposition, finding: Finding, subject: &Subject) -> Judged {
    let container = subject.pod.as_ref().map(|pod| pod.container.clone());
    Judged { rule, disposition, finding: Finding { container, ..finding } }
}
