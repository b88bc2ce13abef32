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

/// A value that can stand anywhere in a line, inside brackets too.
pub fn on_one_line(value: &Value) -> String {
    match value {
        Value::String(text) => text_on_one_line(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let field = |(key, value): (&String, _)| {
                format!("{}: {}", text_on_one_line(key), on_one_line(value))
            };
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn text_on_one_line(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    if is_word && Scalar::implied_by(text).is_none() {
        text.to_owned()
    } else if text.contains('"') && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        Value::from(text).to_string()
    }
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
