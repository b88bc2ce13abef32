//! Writes YAML that kubectl reads back as the same values.

use serde_json::Value;

pub fn to_string(value: &Value) -> String {
    let options =
        serde_saphyr::ser_options! { compact_list_indent: false, folded_wrap_chars: usize::MAX };
    serde_saphyr::to_string_with_options(value, options).expect("a JSON value serialises")
}

/// A value that can stand anywhere in a line. Between brackets, the library leaves a `?` unquoted,
/// which kubectl refuses.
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
    if is_word {
        to_string(&text.into()).trim_end().to_owned()
    } else if text.contains('"') && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        let escaped =
            |c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
        Value::from(text).to_string().chars().map(escaped).collect()
    }
}

/// YAML refuses these, or takes them for line breaks. JSON escapes only some of them.
pub fn needs_escape(c: char) -> bool {
    c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_words_go_unquoted() {
        let value = serde_json::json!({"on": ["4Gi", "8", "a?", r#"{"a":"b's"}"#]});
        assert_eq!(super::on_one_line(&value), r#"{"on": [4Gi, "8", "a?", '{"a":"b''s"}']}"#);
    }
}
