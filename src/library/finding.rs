//! What a rule has found, and what a fix has written.

use serde::Serialize;

use crate::engine::judge::{Disposition, RuleResult};
use crate::limits;
use crate::model::{Change, Remedy};

/// The gravest thing that a policy does with an object.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is admitted as it is, in silence.
    Passed,
    /// It is admitted with a warning.
    Warned,
    /// It is patched, or what an operator makes from it will be.
    Fixed,
    /// It is refused.
    Denied,
}

/// One thing that a rule has found.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding(pub(super) RuleResult);

impl Finding {
    /// The rule's id.
    pub fn rule(&self) -> &'static str {
        self.0.rule.id
    }

    /// What this finding alone would make of the object.
    pub fn status(&self) -> Status {
        match self.0.disposition {
            Disposition::Fixed | Disposition::FixedLater => Status::Fixed,
            Disposition::Warned => Status::Warned,
            Disposition::Denied => Status::Denied,
        }
    }

    /// One printable line: `[rule-id]`, the problem, and what was done or is to be done.
    pub fn message(&self) -> String {
        self.0.message(limits::FINDING_BYTES)
    }

    /// The Spark container, where the object has one.
    pub fn container(&self) -> Option<&str> {
        self.0.finding.container.as_deref()
    }

    /// The figure that was found, where the rule compares two.
    pub fn actual(&self) -> Option<&str> {
        self.0.finding.actual.as_deref()
    }

    /// The figure that it was compared with.
    pub fn required(&self) -> Option<&str> {
        self.0.finding.required.as_deref()
    }

    /// Each field that the fix writes, such as `requests.cpu`, with its value.
    pub fn changes(&self) -> impl Iterator<Item = (String, &str)> {
        named(self.0.finding.changes())
    }

    /// The same for a fix that is not made, since it does not fit or cannot be checked.
    pub fn withheld(&self) -> impl Iterator<Item = (String, &str)> {
        named(match &self.0.finding.remedy {
            Remedy::Withheld { changes, .. } => changes,
            _ => &[],
        })
    }

    pub(super) fn changes_an_amount(&self) -> bool {
        self.0.disposition.is_fix()
            && self.0.finding.changes().iter().any(|it| it.field.is_amount())
    }
}

fn named(changes: &[Change]) -> impl Iterator<Item = (String, &str)> {
    changes.iter().map(|change| (change.field.to_string(), &*change.value))
}

/// A value that the policy wrote at an earlier admission, and that the object still has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Filled {
    /// Such as `requests.cpu`.
    pub field: String,
    /// As it is recorded.
    pub value: String,
    /// What the manifest had there.
    pub replaced: Option<String>,
}
