//! Properties files, read as `java.util.Properties.load` reads them.
//!
//! The `java-properties` crate would bring a regex engine and its start-up cost to every request,
//! so it serves only as the tests' reference.

use std::iter::Peekable;
use std::str::Chars;

use crate::sizing::units::spark_size;

/// A `\u` escape without four hex digits, for which Java refuses the whole file.
#[derive(Debug, PartialEq)]
pub struct MalformedEscape {
    /// As much of the key as could be read.
    pub key: String,
}

/// Each key and value, in the file's order.
pub fn entries(text: &str) -> impl Iterator<Item = Result<(String, String), MalformedEscape>> {
    entries_with_first_lines(text).map(|(entry, _)| entry)
}

/// The last value of a key, as Spark trims it.
pub(crate) fn value(text: &str, key: &str) -> Option<String> {
    let values = entries(text).filter_map(Result::ok).filter(|(name, _)| name == key);
    values.last().map(|(_, value)| spark_size::trim(&value).to_owned())
}

/// Adds an entry that needs no escapes. The blank line before it ends a last line that a backslash
/// would otherwise carry on.
pub(crate) fn append(text: &mut String, comment: &str, key: &str, value: &str) {
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    text.push_str(&format!("{line_end}\n# {comment}\n{key}={value}\n"));
}

type Entry = Result<(String, String), MalformedEscape>;

/// An entry that goes on past its first line comes with the key as that line alone spells it.
pub(crate) fn entries_with_first_lines(
    text: &str,
) -> impl Iterator<Item = (Entry, Option<String>)> {
    let mut lines =
        text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    std::iter::from_fn(move || logical_line(&mut lines)).map(|(line, first_bytes)| {
        let first = line.get(..first_bytes).filter(|first| first.len() < line.len());
        let key = first.map(|first| entry(first).map_or_else(|error| error.key, |(key, _)| key));
        (entry(&line), key)
    })
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\x0c')
}

/// The joined line, and how much of it the first line gave.
fn logical_line<'a>(lines: &mut impl Iterator<Item = &'a str>) -> Option<(String, usize)> {
    let (mut joined, mut first_bytes) = (String::new(), None);
    for line in lines {
        let line = line.trim_start_matches(is_blank);
        if joined.is_empty() && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        joined.push_str(line);
        let backslashes = line.bytes().rev().take_while(|byte| *byte == b'\\').count();
        if backslashes.is_multiple_of(2) {
            break;
        }
        joined.pop();
        first_bytes = first_bytes.or((!joined.is_empty()).then_some(joined.len()));
    }
    let first_bytes = first_bytes.unwrap_or(joined.len());
    (!joined.is_empty()).then_some((joined, first_bytes))
}

fn entry(line: &str) -> Result<(String, String), MalformedEscape> {
    let mut chars = line.chars().peekable();
    let is_separator = |c| c == '=' || c == ':';
    let key = unescape(&mut chars, |c| is_blank(c) || is_separator(c))
        .map_err(|key| MalformedEscape { key })?;
    while chars.next_if(|c| is_blank(*c)).is_some() {}
    chars.next_if(|c| is_separator(*c));
    while chars.next_if(|c| is_blank(*c)).is_some() {}
    match unescape(&mut chars, |_| false) {
        Ok(value) => Ok((key, value)),
        Err(_) => Err(MalformedEscape { key }),
    }
}

/// The text up to an unescaped end, or as the error the text up to a malformed escape.
fn unescape(chars: &mut Peekable<Chars>, is_end: impl Fn(char) -> bool) -> Result<String, String> {
    let mut text = String::new();
    while let Some(c) = chars.next_if(|c| !is_end(*c)) {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match chars.next() {
            Some('t') => text.push('\t'),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('f') => text.push('\x0c'),
            Some('u') => {
                match (0..4).try_fold(0, |code, _| Some(code << 4 | chars.next()?.to_digit(16)?)) {
                    // Half of a surrogate pair is never part of a size.
                    Some(code) => {
                        text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
                    }
                    None => return Err(text),
                }
            }
            other => text.extend(other),
        }
    }
    Ok(text)
}
