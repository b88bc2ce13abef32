//! New values in YAML's block style.

use serde_json::Value;

use crate::yaml;

/// An entry of a map, or with no key an item of a list, that starts in this column.
pub fn member(key: Option<&str>, value: &Value, column: usize) -> String {
    let members: Vec<String> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| member(Some(key), it, column + 2)).collect()
        }
        Value::Array(items) => items.iter().map(|item| member(None, item, column + 2)).collect(),
        _ => Vec::new(),
    };
    let next_line = format!("\n{}", " ".repeat(column + 2));
    let lead = key.map_or("-".to_owned(), |key| yaml::on_one_line(&key.into()) + ":");
    match (members.is_empty(), key) {
        (true, _) => format!("{lead} {}", yaml::on_one_line(value)),
        (false, Some(_)) => lead + &next_line + &members.join(&next_line),
        (false, None) => format!("{lead} {}", members.join(&next_line)),
    }
}

/// A word in the quotes that the `old` value had, if any.
pub fn quoted_like(old: &str, new: &Value) -> Option<String> {
    let quote = old.chars().next().filter(|first| ['"', '\''].contains(first))?;
    let word =
        new.as_str().filter(|it| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '.'))?;
    Some(format!("{quote}{word}{quote}"))
}

/// `text` in place of a literal block's `body`: its header's indicator, and its lines. `None` where
/// a block cannot hold it exactly.
pub fn literal(indicator: &str, body: &str, text: &str) -> Option<(&'static str, String)> {
    let first = body.split(['\n', '\r']).find(|line| !line.trim().is_empty())?;
    let indent = &first[..first.len() - first.trim_start_matches(' ').len()];
    let (lines, header) = text.strip_suffix('\n').map_or((text, "|-"), |lines| (lines, "|"));
    let is_plain = lines.chars().all(|c| c == '\n' || c == '\t' || !yaml::needs_escape(c));
    let fits =
        ["|", "|-"].contains(&indicator) && is_plain && lines.trim() == lines && !lines.is_empty();
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") };
    fits.then(|| (header, lines.split('\n').map(line).collect()))
}
