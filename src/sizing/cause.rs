//! Why a value cannot be read, together with what would let the policy read it.
//!
//! The released types hold a cause as one `String`, so the two travel in that.

/// No printable text holds it, and a user's words enter a cause only as printable text.
const SEPARATOR: &str = "\u{1f}";

/// `origin` completes "may come from ...".
pub(crate) fn new(origin: &str, advice: &str) -> String {
    [origin, advice].join(SEPARATOR)
}

/// For what a plain value can stand in for.
pub(crate) fn replaceable(origin: &str) -> String {
    new(origin, "Write a plain value in its place.")
}

/// For a file of Spark's that comes from somewhere other than a ConfigMap.
pub(crate) fn unreadable_file(origin: &str) -> String {
    new(origin, "Mount Spark's files from a ConfigMap instead, with lookups on.")
}

/// The origin and the advice. A caller of the released library gives a cause with no advice.
pub(crate) fn parts(cause: &str) -> (&str, &str) {
    cause.split_once(SEPARATOR).unwrap_or((cause, "Check that size yourself."))
}

pub(crate) fn origin(cause: &str) -> &str {
    parts(cause).0
}
