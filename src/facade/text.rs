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

/// The namespace that such a file submits to: its last `spark.kubernetes.namespace`.
pub fn conf_namespace(conf: &str) -> Option<String> {
    let is_it = |(key, _): &(String, String)| key == "spark.kubernetes.namespace";
    let (_, value) = properties::entries(conf).flatten().filter(is_it).last()?;
    Some(value.trim().to_owned()).filter(|namespace| !namespace.is_empty())
}
