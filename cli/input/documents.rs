//! Text to documents, read as kubectl reads them: by their content, whatever the file's name.

use std::ops::Range;
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::source::Source;
use super::spanned::{Document, SyntaxError};
use super::yaml::Repeats;
use super::{json, yaml};
use crate::problem::Problem;

/// The documents of a small file that are not empty.
pub fn values(path: &Path, repeats: Repeats) -> Result<Vec<Value>, Problem> {
    let source = Source::read(path)?;
    let documents = read(&source.text, repeats, &|_| ()).map_err(|cause| source.problem(cause))?;
    Ok(documents.iter().map(|it| it.whole(&source.text)).filter(|it| !it.is_null()).collect())
}

/// `reach` is told how many bytes have been read.
pub fn read(file: &str, repeats: Repeats, reach: &dyn Fn(usize)) -> Result<Vec<Document>, String> {
    let (mut documents, mut copied_bytes) = (Vec::new(), 0);
    for part in between_separators(file) {
        // Files that were joined keep their byte-order marks.
        let text = file[part.clone()].trim_start_matches('\u{feff}');
        let part = part.end - text.len()..part.end;
        let read = match repeats == Repeats::LastWins && is_json(text) {
            true => json::read(file, part.clone(), reach),
            false => yaml::read(text, part.start, repeats, &mut copied_bytes, reach),
        };
        documents.extend(read.map_err(|SyntaxError(line, cause)| {
            format!("line {}: {cause}", file[..part.start].matches('\n').count() + line)
        })?);
    }
    Ok(documents)
}

pub fn starts_with_bracket(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// A bracket does not settle it: kubectl reads `{a: 1}`, `[1,]` and `{} # note` as YAML.
fn is_json(text: &str) -> bool {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    starts_with_bracket(text)
        && values.next().is_some_and(|first| first.is_ok())
        && !text[values.byte_offset()..].trim_start().starts_with(['#', '.'])
}

/// kubectl cuts a file at each `---` line before any parser sees it.
fn between_separators(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut end, mut follows_directive) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches('\u{feff}').strip_prefix("---").map(str::trim);
        if !follows_directive && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
            parts.push(start..end);
            start = end + line.len();
        }
        end += line.len();
        follows_directive = line.starts_with("%YAML") || line.starts_with("%TAG");
    }
    parts.push(start..text.len());
    parts
}

#[cfg(test)]
mod tests {
    use super::is_json;

    #[test]
    fn the_first_value_chooses_the_parser() {
        assert_eq!([" {}", "[1]\n[2]", "{}\n{broken"].map(is_json), [true; 3]);
        assert_eq!(["1", "{a: 1}", "[1,]", "{}\n# note", "{}\n..."].map(is_json), [false; 5]);
    }
}
