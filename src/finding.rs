//! Rule ids, and what a rule finds, as data.

use std::fmt;

use crate::spark::resources::Dimension;
use crate::spark::worker::{CORES_VARIABLE, POOL_VARIABLE};
use crate::text;
use crate::units::Quantity;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Ignore,
    Warn,
    Fix,
    Deny,
}

impl Action {
    pub const ALL: [Self; 4] = [Self::Ignore, Self::Warn, Self::Fix, Self::Deny];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ignore => "ignore",
            Self::Warn => "warn",
            Self::Fix => "fix",
            Self::Deny => "deny",
        }
    }
}

macro_rules! rules {
    ($($variant:ident $id:literal $default:ident,)*) => {
        /// In the order that fixes apply and findings are reported. An id, once released, stays.
        #[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
        pub enum Rule { $($variant,)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            pub fn default_action(self) -> Action {
                match self { $(Self::$variant => Action::$default,)* }
            }
        }
    };
}

rules! {
    SizeSyntax "size-syntax" Deny,
    HeapTooSmall "heap-too-small" Deny,
    WorkerEnv "worker-env" Fix,
    MissingRequests "missing-requests" Fix,
    WorkerUnsized "worker-unsized" Warn,
    SizeHidden "size-hidden" Warn,
    LimitBelowRequest "limit-below-request" Fix,
    MissingLimits "missing-limits" Ignore,
    MemoryOverLimit "memory-over-limit" Deny,
    MemoryHeadroom "memory-headroom" Warn,
    Oversubscription "oversubscription" Deny,
    Ceiling "ceiling" Deny,
    ExecutorTooLarge "executor-too-large" Warn,
    ConfIgnored "conf-ignored" Warn,
    ExecutorBounds "executor-bounds" Deny,
    ReservationTooSmall "reservation-too-small" Fix,
    ReservationUnbounded "reservation-unbounded" Deny,
    ReservationMismatch "reservation-mismatch" Deny,
    DynamicAllocationUnreserved "dynamic-allocation-unreserved" Warn,
    GangUnsized "gang-unsized" Warn,
    AutoscaledInQueue "autoscaled-in-queue" Warn,
    GangDeadlock "gang-deadlock" Deny,
}

impl Rule {
    pub fn has_fix(self) -> bool {
        self.default_action() == Action::Fix
            || matches!(self, Self::WorkerUnsized | Self::MissingLimits | Self::MemoryHeadroom)
    }
}

/// The only fields that the policy ever writes, apart from its annotations.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// The worker's variable for this dimension.
    Variable(Dimension),
    Request(Dimension),
    Limit(Dimension),
    MinResource(String),
    MinMember,
}

impl Field {
    pub fn variable_name(dimension: Dimension) -> &'static str {
        match dimension {
            Dimension::Cpu => CORES_VARIABLE,
            Dimension::Memory => POOL_VARIABLE,
        }
    }

    /// `None` for a PodGroup's fields.
    pub fn dimension(&self) -> Option<Dimension> {
        match self {
            Self::Variable(dimension) | Self::Request(dimension) | Self::Limit(dimension) => {
                Some(*dimension)
            }
            Self::MinResource(_) | Self::MinMember => None,
        }
    }

    /// The inverse of `Display`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(resource) = name.strip_prefix("minResources.") {
            return Some(Self::MinResource(resource.to_owned()));
        }
        Dimension::BOTH
            .into_iter()
            .flat_map(|dimension| {
                [Self::Variable(dimension), Self::Request(dimension), Self::Limit(dimension)]
            })
            .chain([Self::MinMember])
            .find(|field| field.to_string() == name)
    }

    /// The API server and Volcano respell quantities, so those compare by value.
    pub fn is_same(&self, one: Option<&str>, other: Option<&str>) -> bool {
        let value = |text: Option<&str>| Quantity::parse(text?).ok();
        one == other
            || (!matches!(self, Self::Variable(_))
                && value(one).is_some()
                && value(one) == value(other))
    }
}

/// These names are stored in `spark-sizing/filled`, so they never change.
impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Variable(dimension) => formatter.write_str(Self::variable_name(*dimension)),
            Self::Request(dimension) => write!(formatter, "requests.{}", dimension.key()),
            Self::Limit(dimension) => write!(formatter, "limits.{}", dimension.key()),
            Self::MinResource(resource) => write!(formatter, "minResources.{resource}"),
            Self::MinMember => formatter.write_str("minMember"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub field: Field,
    pub value: String,
}

impl Change {
    pub fn list(changes: &[Self]) -> String {
        let spell = |change: &Self| format!("{}={}", change.field, change.value);
        text::listed(&changes.iter().map(spell).collect::<Vec<_>>())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// The policy can make these changes itself.
    Changes(Vec<Change>),
    /// A person has to act.
    Advice(String),
}

/// How a finding bends its rule's action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gravity {
    /// It is never a denial.
    Advisory,
    /// Under `fix`, with nothing that the policy may change, it is a warning.
    Risky,
    /// Under `fix`, with nothing that the policy may change, it is a denial.
    Unworkable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub container: Option<String>,
    /// What is wrong, naming each input and where it came from.
    pub problem: String,
    pub actual: Option<String>,
    pub required: Option<String>,
    pub remedy: Remedy,
    pub gravity: Gravity,
}

impl Finding {
    pub fn advising(problem: String, advice: impl Into<String>) -> Self {
        Self::new(problem, Remedy::Advice(advice.into()))
    }

    pub fn changing(problem: String, changes: Vec<Change>) -> Self {
        Self::new(problem, Remedy::Changes(changes))
    }

    fn new(problem: String, remedy: Remedy) -> Self {
        Self {
            container: None,
            problem,
            actual: None,
            required: None,
            remedy,
            gravity: Gravity::Risky,
        }
    }

    pub fn comparing(self, actual: &dyn fmt::Display, required: &dyn fmt::Display) -> Self {
        Self { actual: Some(actual.to_string()), required: Some(required.to_string()), ..self }
    }

    pub fn with_gravity(self, gravity: Gravity) -> Self {
        Self { gravity, ..self }
    }

    pub fn advisory_if(self, condition: bool) -> Self {
        if condition { self.with_gravity(Gravity::Advisory) } else { self }
    }

    pub fn changes(&self) -> &[Change] {
        match &self.remedy {
            Remedy::Changes(changes) => changes,
            Remedy::Advice(_) => &[],
        }
    }
}
