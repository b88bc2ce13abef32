//! A new executor beside the rest of its application, and how it is held.

use crate::kubernetes::Resources;

/// The scheduling gate of a held executor.
pub(crate) const GATE: &str = "spark-sizing/ceiling";
/// Its label, which is `"true"`.
pub(crate) const HELD: &str = "spark-sizing/held";

/// An application that a new executor takes past a ceiling.
#[derive(Clone, Debug)]
pub(crate) struct Overgrown {
    /// The live ones, and the new one.
    pub executors: u64,
    /// Of those and their driver's pod.
    pub requests: Resources,
    /// `None` where the settings hold nothing. The error says why holding it could do harm.
    pub hold: Option<Result<Hold, &'static str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hold {
    /// The name and uid of a live executor of the same resource profile, which is to be its only
    /// owner. Spark takes a held pod for one that is coming, so a job that was left with no others
    /// would hang. Kubernetes collects it with that executor, and Spark then asks again.
    pub owner: [String; 2],
    /// Its requests and limits become zero, so that it takes no quota.
    pub is_emptied: bool,
}
