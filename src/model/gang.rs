//! Pods that a scheduler admits together.

use crate::spark::Role;

/// Pods that are admitted together, and that no object sizes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gang {
    pub name: String,
    /// The field or annotation that gives `size`.
    pub field: &'static str,
    pub size: u64,
    /// It does not wait for its members, and counts each as its first.
    pub starts_early: bool,
    /// The one role whose pods join it, where an annotation says so.
    pub only: Option<Role>,
}
