//! Users' text, read and shown as the policy does it.

use crate::sizing::spark::properties;

/// At most `limit` bytes of `text`, with `?` for anything that could steer a terminal or a log.
pub fn printable(text: &str, limit: usize) -> String {
    crate::sizing::text::printable(text, limit)
}

/// The keys of a file in spark-defaults.conf format, in order, as Java reads them.
pub fn conf_keys(conf: &str) -> impl Iterator<Item = String> {
    properties::entries(conf).map(|entry| entry.map_or_else(|error| error.key, |(key, _)| key))
}
