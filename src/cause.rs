//! Why a value cannot be read, together with what would let the policy read it.

use std::sync::Arc;

/// A look-up that hides a value through no fault of the object's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blindness {
    /// By `lookups: false`.
    TurnedOff,
    /// It was refused, or failed.
    Unavailable,
}

/// Shared, since a script can pass one cause on to any number of values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cause(Arc<Parts>);

#[derive(Debug, PartialEq)]
struct Parts {
    origin: String,
    advice: String,
    blindness: Option<Blindness>,
}

impl Cause {
    /// `origin` completes "may come from ...".
    pub(crate) fn new(origin: &str, advice: &str) -> Self {
        Self::with(origin, advice, None)
    }

    pub(crate) fn with(origin: &str, advice: &str, blindness: Option<Blindness>) -> Self {
        Self(Arc::new(Parts { origin: origin.to_owned(), advice: advice.to_owned(), blindness }))
    }

    /// For what a plain value can stand in for.
    pub(crate) fn replaceable(origin: &str) -> Self {
        Self::new(origin, "Write a plain value in its place.")
    }

    /// For a file of Spark's that comes from somewhere other than a ConfigMap.
    pub(crate) fn unreadable_file(origin: &str) -> Self {
        Self::new(origin, "Mount Spark's files from a ConfigMap instead, with lookups on.")
    }

    pub(crate) fn or_advise(&self, alternative: &str) -> Self {
        Self::with(self.origin(), &format!("{} {alternative}", self.advice()), self.blindness())
    }

    pub(crate) fn origin(&self) -> &str {
        &self.0.origin
    }

    pub(crate) fn advice(&self) -> &str {
        &self.0.advice
    }

    pub(crate) fn blindness(&self) -> Option<Blindness> {
        self.0.blindness
    }
}
