//! Writes YAML that kubectl reads back as the same values.

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{DoubleQuoted, ser_options};

use super::scalar::{MERGE_KEY, Scalar};

pub fn to_string(object: &Value) -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string_with_options(
        &Exact(object),
        ser_options! { compact_list_indent: false, folded_wrap_chars: usize::MAX },
    )
}

struct Exact<'a>(&'a Value);

impl Serialize for Exact<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) => Text(text).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Exact)),
            Value::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(key, field)| (Text(key), Exact(field))))
            }
            other => other.serialize(serializer),
        }
    }
}

/// The writer quotes what YAML 1.2 would misread. This adds what only kubectl would.
struct Text<'a>(&'a str);

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(text) = *self;
        let is_misread = Scalar::implied_by(text).is_some()
            || text == MERGE_KEY
            || text.trim_start_matches('\n').starts_with('\t')
            || text.contains(['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}']);
        if is_misread {
            DoubleQuoted(text).serialize(serializer)
        } else {
            serializer.serialize_str(text)
        }
    }
}
