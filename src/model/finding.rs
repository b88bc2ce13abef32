//! What a rule finds, as data.

use std::fmt;

use super::field::Change;
use super::siblings::Hold;
use crate::spark::Role;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Remedy {
    /// The policy can make these changes itself.
    Changes(Vec<Change>),
    /// A person has to act.
    Advice(String),
    /// The policy would make these changes, but the result would be refused or left waiting.
    Withheld { changes: Vec<Change>, objection: String },
    /// The policy leaves these changes to a template's pods, since it cannot read this.
    LeftToPods { changes: Vec<Change>, unread: String },
    /// The policy admits the executor, and keeps it from running.
    Hold(Hold),
}

/// For advice to raise a container's amounts, which its namespace may not allow.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Raise {
    pub changes: Vec<Change>,
    /// Advice that needs no room.
    pub otherwise: String,
}

/// How a finding bends its rule's action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Severity {
    /// It is never a denial.
    Advisory,
    /// Under `fix`, with nothing that the policy may change, it is a warning.
    Risky,
    /// Under `fix`, with nothing that the policy may change, it is a denial.
    Unworkable,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub container: Option<String>,
    /// What is wrong, naming each input and where it came from.
    pub problem: String,
    pub actual: Option<String>,
    pub required: Option<String>,
    pub remedy: Remedy,
    pub severity: Severity,
    /// What the rule's fix will change for the planned pods of this role, at a later stage.
    pub planned_fix: Option<(Role, Vec<Change>)>,
    pub raise: Option<Raise>,
}

impl Finding {
    pub(crate) fn advising(problem: String, advice: impl Into<String>) -> Self {
        Self::new(problem, Remedy::Advice(advice.into()))
    }

    pub(crate) fn changing(problem: String, changes: Vec<Change>) -> Self {
        Self::new(problem, Remedy::Changes(changes))
    }

    fn new(problem: String, remedy: Remedy) -> Self {
        Self {
            container: None,
            problem,
            actual: None,
            required: None,
            remedy,
            severity: Severity::Risky,
            planned_fix: None,
            raise: None,
        }
    }

    pub(crate) fn comparing(self, actual: &dyn fmt::Display, required: &dyn fmt::Display) -> Self {
        Self { actual: Some(actual.to_string()), required: Some(required.to_string()), ..self }
    }

    pub(crate) fn with_changes(self, changes: Vec<Change>) -> Self {
        Self { remedy: Remedy::Changes(changes), planned_fix: None, ..self }
    }

    pub(crate) fn with_advice(self, advice: String) -> Self {
        Self { remedy: Remedy::Advice(advice), ..self }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn advisory_if(self, condition: bool) -> Self {
        if condition { self.with_severity(Severity::Advisory) } else { self }
    }

    pub(crate) fn planning(self, role: Role, changes: Vec<Change>) -> Self {
        Self { planned_fix: Some((role, changes)), ..self }
    }

    pub(crate) fn raising(self, changes: Vec<Change>, otherwise: String) -> Self {
        Self { raise: Some(Raise { changes, otherwise }), ..self }
    }

    pub(crate) fn with_remedy(&self, remedy: Remedy) -> Self {
        Self { remedy, ..self.clone() }
    }

    /// Those that are withheld, or left to the pods.
    pub(crate) fn unmade_changes(&self) -> &[Change] {
        match &self.remedy {
            Remedy::Withheld { changes, .. } | Remedy::LeftToPods { changes, .. } => changes,
            _ => &[],
        }
    }

    pub(crate) fn changes(&self) -> &[Change] {
        match &self.remedy {
            Remedy::Changes(changes) => changes,
            _ => &[],
        }
    }
}
