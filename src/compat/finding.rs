//! The released rule ids, fields and findings.

use std::fmt;

use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::finding::Severity as Gravity;
use crate::sizing::model::{field, finding};
use crate::sizing::rules;
use crate::sizing::settings::Action;

macro_rules! released {
    ($($variant:ident $id:literal,)*) => {
        #[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
        pub enum Rule { $($variant,)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }
        }
    };
}

released! {
    SizeSyntax "size-syntax",
    HeapTooSmall "heap-too-small",
    WorkerEnv "worker-env",
    MissingRequests "missing-requests",
    WorkerUnsized "worker-unsized",
    SizeHidden "size-hidden",
    LimitBelowRequest "limit-below-request",
    MissingLimits "missing-limits",
    MemoryOverLimit "memory-over-limit",
    MemoryHeadroom "memory-headroom",
    Oversubscription "oversubscription",
    Ceiling "ceiling",
    ExecutorTooLarge "executor-too-large",
    ConfIgnored "conf-ignored",
    ExecutorBounds "executor-bounds",
    ReservationTooSmall "reservation-too-small",
    ReservationUnbounded "reservation-unbounded",
    ReservationMismatch "reservation-mismatch",
    DynamicAllocationUnreserved "dynamic-allocation-unreserved",
    GangUnsized "gang-unsized",
    AutoscaledInQueue "autoscaled-in-queue",
    GangDeadlock "gang-deadlock",
}

impl Rule {
    pub fn default_action(self) -> Action {
        self.thawed().default
    }

    pub fn has_fix(self) -> bool {
        self.thawed().has_fix
    }

    /// A released id is never dropped, so the stand-in is never used.
    pub(super) fn thawed(self) -> &'static rules::Rule {
        let mut all = rules::ALL.iter().copied();
        all.find(|rule| rule.id == self.id()).unwrap_or(&rules::size_hidden::RULE)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Variable(Dimension),
    Request(Dimension),
    Limit(Dimension),
    MinResource(String),
    MinMember,
}

impl Field {
    pub fn variable_name(dimension: Dimension) -> &'static str {
        field::Field::variable_name(dimension)
    }

    pub fn dimension(&self) -> Option<Dimension> {
        self.thawed().dimension()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::frozen(&field::Field::named(name)?)
    }

    pub fn is_same(&self, one: Option<&str>, other: Option<&str>) -> bool {
        self.thawed().is_same(one, other)
    }

    /// `None` for a field that is newer.
    pub(super) fn frozen(field: &field::Field) -> Option<Self> {
        Some(match field {
            field::Field::Variable(dimension) => Self::Variable(*dimension),
            field::Field::Request(dimension) => Self::Request(*dimension),
            field::Field::Limit(dimension) => Self::Limit(*dimension),
            field::Field::MinResource(name) => Self::MinResource(name.clone()),
            field::Field::MinMember => Self::MinMember,
            _ => return None,
        })
    }

    pub(super) fn thawed(&self) -> field::Field {
        match self {
            Self::Variable(dimension) => field::Field::Variable(*dimension),
            Self::Request(dimension) => field::Field::Request(*dimension),
            Self::Limit(dimension) => field::Field::Limit(*dimension),
            Self::MinResource(name) => field::Field::MinResource(name.clone()),
            Self::MinMember => field::Field::MinMember,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.thawed().fmt(formatter)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub field: Field,
    pub value: String,
}

impl Change {
    pub fn list(changes: &[Self]) -> String {
        field::Change::list(&Self::thawed(changes))
    }

    fn thawed(changes: &[Self]) -> Vec<field::Change> {
        let thawed = |change: &Self| field::Change {
            field: change.field.thawed(),
            value: change.value.clone(),
        };
        changes.iter().map(thawed).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Changes(Vec<Change>),
    Advice(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub container: Option<String>,
    pub problem: String,
    pub actual: Option<String>,
    pub required: Option<String>,
    pub remedy: Remedy,
    pub gravity: Gravity,
}

impl Finding {
    pub fn advising(problem: String, advice: impl Into<String>) -> Self {
        Self::frozen(finding::Finding::advising(problem, advice))
    }

    pub fn changing(problem: String, changes: Vec<Change>) -> Self {
        Self::frozen(finding::Finding::changing(problem, Change::thawed(&changes)))
    }

    pub fn comparing(self, actual: &dyn fmt::Display, required: &dyn fmt::Display) -> Self {
        Self::frozen(self.thawed().comparing(actual, required))
    }

    pub fn with_gravity(self, gravity: Gravity) -> Self {
        Self { gravity, ..self }
    }

    pub fn advisory_if(self, condition: bool) -> Self {
        Self::frozen(self.thawed().advisory_if(condition))
    }

    pub fn changes(&self) -> &[Change] {
        match &self.remedy {
            Remedy::Changes(changes) => changes,
            Remedy::Advice(_) => &[],
        }
    }

    pub(super) fn frozen(finding: finding::Finding) -> Self {
        let finding::Finding { container, problem, actual, required, remedy, severity, .. } =
            finding;
        let change =
            |field::Change { field, value }| Some(Change { field: Field::frozen(&field)?, value });
        let remedy = match remedy {
            finding::Remedy::Changes(changes) => {
                Remedy::Changes(changes.into_iter().filter_map(change).collect())
            }
            finding::Remedy::Advice(advice) => Remedy::Advice(advice),
        };
        Self { container, problem, actual, required, remedy, gravity: severity }
    }

    pub(super) fn thawed(&self) -> finding::Finding {
        let Self { container, problem, actual, required, remedy, gravity } = self.clone();
        let finding = match remedy {
            Remedy::Changes(changes) => {
                finding::Finding::changing(problem, Change::thawed(&changes))
            }
            Remedy::Advice(advice) => finding::Finding::advising(problem, advice),
        };
        finding::Finding { container, actual, required, severity: gravity, ..finding }
    }
}
