//! Text to documents, read as kubectl reads them: by their content, whatever the file's name.

use serde_json::Value;

use crate::yaml::{self, Repeats};

pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

pub fn read(text: &str, repeats: Repeats) -> Result<Vec<Value>, String> {
    let mut reader = yaml::Reader::new(repeats);
    let (mut documents, mut lines_before) = (Vec::new(), 0);
    for part in between_separators(text) {
        // Files that were joined keep their byte-order marks.
        let part = part.trim_start_matches('\u{feff}');
        let may_be_json = repeats == Repeats::LastWins && starts_as_json(part);
        let read = match may_be_json.then(|| json(part)) {
            None => reader.read(part),
            Some(Ok(values)) => Ok(values),
            // The reading that got further is the one that the author meant.
            Some(Err(as_json)) => reader
                .read(part)
                .map_err(|as_yaml| if as_yaml.line > as_json.line { as_yaml } else { as_json }),
        };
        let located =
            |SyntaxError { line, cause }| format!("line {}: {cause}", lines_before + line);
        documents.extend(read.map_err(located)?);
        lines_before += part.matches('\n').count() + 1;
    }
    Ok(documents)
}

pub fn starts_as_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// kubectl cuts a file at each `---` line before any parser sees it.
fn between_separators(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut end, mut follows_directive) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches('\u{feff}').strip_prefix("---").map(str::trim);
        if !follows_directive && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
            parts.push(&text[start..end]);
            start = end + line.len();
        }
        end += line.len();
        follows_directive = line.starts_with("%YAML") || line.starts_with("%TAG");
    }
    parts.push(&text[start..]);
    parts
}

fn json(text: &str) -> Result<Vec<Value>, SyntaxError> {
    let stream = serde_json::Deserializer::from_str(text).into_iter();
    let mut values: Vec<Value> = stream.collect::<Result<_, _>>().map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string().replace(&place, &format!(" at column {}", error.column()));
        SyntaxError { line: error.line(), cause }
    })?;
    values.iter_mut().for_each(drop_empty_fractions);
    Ok(values)
}

fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            *value = number.as_f64().and_then(yaml::number).unwrap_or_default();
        }
        _ => {}
    }
}
