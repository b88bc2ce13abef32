//! Times, as seconds since 1970.

use chrono::DateTime;

/// Of a time in RFC 3339's form, as Kubernetes writes it.
pub(crate) fn seconds(text: &str) -> Option<i64> {
    Some(DateTime::parse_from_rfc3339(text).ok()?.timestamp())
}
