//! Properties files, read as `java.util.Properties.load` reads them.
//!
//! The `java-properties` crate would bring a regex engine and its start-up cost to every request,
//! so it serves only as the tests' reference.

use std::borrow::Cow;
use std::ops::Range;
use std::str::Chars;

use memchr::{memchr, memchr2};

use crate::units::spark_size;

/// A `\u` escape without four hex digits, for which Java refuses the whole file.
#[derive(Debug, PartialEq)]
pub(crate) struct MalformedEscape {
    /// As much of the key as could be read.
    pub key: String,
}

/// Each key and value, in the file's order.
pub(crate) fn entries(
    text: &str,
) -> impl Iterator<Item = Result<(String, String), MalformedEscape>> {
    entries_with_first_lines(text).map(|(entry, _)| entry)
}

/// The last value of a key, as Spark trims it.
pub(crate) fn value(text: &str, key: &str) -> Option<String> {
    let may_set_it = |line: &str| line.starts_with(key) || backslash(line).is_some();
    let lines = logical_lines(text).filter(|line| may_set_it(&line.text));
    let values = lines.filter_map(|line| entry(&line.text).ok()).filter(|(name, _)| name == key);
    values.last().map(|(_, value)| spark_size::trim(&value).to_owned())
}

/// Adds an entry that needs no escapes. The blank line before it ends a last line that a backslash
/// would otherwise carry on.
pub(crate) fn append(text: &mut String, comment: &str, key: &str, value: &str) {
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    text.push_str(&format!("{line_end}\n# {comment}\n{key}={value}\n"));
}

/// The text with a new value, which needs no escapes, in the last entry of a key. `None` without one.
pub(crate) fn replaced(text: &str, key: &str, value: &str) -> Option<String> {
    let is_it = |line: &LogicalLine| entry(&line.text).is_ok_and(|(name, _)| name == key);
    let line = logical_lines(text).filter(is_it).last()?;
    let (spelled_key, old) = split(&line.text);
    let before_value = line.text.strip_suffix(old)?;
    let start = match before_value.len() <= line.first_bytes && before_value != spelled_key {
        true => before_value.to_owned(),
        false => format!("{spelled_key}="),
    };
    Some([text.get(..line.span.start)?, &start, value, text.get(line.span.end..)?].concat())
}

/// A line with those that continue it.
struct LogicalLine<'a> {
    text: Cow<'a, str>,
    /// How much of the text the first line gave.
    first_bytes: usize,
    /// Where the file has it, without its indentation and its last line break.
    span: Range<usize>,
}

type Entry = Result<(String, String), MalformedEscape>;

/// An entry that goes on past its first line comes with the key as that line alone spells it.
pub(crate) fn entries_with_first_lines(
    text: &str,
) -> impl Iterator<Item = (Entry, Option<String>)> {
    logical_lines(text).map(|LogicalLine { text: line, first_bytes, .. }| {
        let first = line.get(..first_bytes).filter(|first| first.len() < line.len());
        let key = first.map(|first| entry(first).map_or_else(|error| error.key, |(key, _)| key));
        (entry(&line), key)
    })
}

fn logical_lines(text: &str) -> impl Iterator<Item = LogicalLine<'_>> {
    let mut rest = Some(text);
    let mut lines = std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        let (line, after) = text.split_at_checked(end)?;
        rest = after.strip_prefix("\r\n").or(after.get(1..));
        Some(line)
    });
    std::iter::from_fn(move || logical_line(text, &mut lines))
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\x0c')
}

fn logical_line<'a>(
    file: &str,
    lines: &mut impl Iterator<Item = &'a str>,
) -> Option<LogicalLine<'a>> {
    let (mut joined, mut first_bytes, mut span) = (Cow::Borrowed(""), None, 0..0);
    for line in lines {
        let line = line.trim_start_matches(is_blank);
        if joined.is_empty() && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let start = line.as_ptr().addr().saturating_sub(file.as_ptr().addr());
        span.end = start.saturating_add(line.len());
        if joined.is_empty() {
            (joined, span.start) = (Cow::Borrowed(line), start);
        } else {
            joined.to_mut().push_str(line);
        }
        let backslashes = line.bytes().rev().take_while(|byte| *byte == b'\\').count();
        if backslashes.is_multiple_of(2) {
            break;
        }
        joined.to_mut().pop();
        first_bytes = first_bytes.or((!joined.is_empty()).then_some(joined.len()));
    }
    let first_bytes = first_bytes.unwrap_or(joined.len());
    (!joined.is_empty()).then_some(LogicalLine { text: joined, first_bytes, span })
}

/// The key and the value, as they are spelled.
fn split(line: &str) -> (&str, &str) {
    let (key, rest) = line.split_at_checked(key_bytes(line)).unwrap_or((line, ""));
    let rest = rest.trim_start_matches(is_blank);
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(is_blank))
}

fn entry(line: &str) -> Entry {
    let (key, value) = split(line);
    let key = unescape(key).map_err(|key| MalformedEscape { key })?;
    match unescape(value) {
        Ok(value) => Ok((key, value)),
        Err(_) => Err(MalformedEscape { key }),
    }
}

/// A key ends at the first blank or separator that is not escaped.
fn key_bytes(line: &str) -> usize {
    let mut rest = line.as_bytes();
    loop {
        rest = match rest {
            [] | [b' ' | b'\t' | b'\x0c' | b'=' | b':', ..] => break,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
        };
    }
    line.len().saturating_sub(rest.len())
}

fn backslash(text: &str) -> Option<usize> {
    memchr(b'\\', text.as_bytes())
}

/// The error is the text up to a malformed escape.
fn unescape(mut rest: &str) -> Result<String, String> {
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = backslash(rest).and_then(|at| rest.split_at_checked(at)) {
        text.push_str(plain);
        let mut chars = escape.chars();
        match chars.nth(1) {
            Some('t') => text.push('\t'),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('f') => text.push('\x0c'),
            Some('u') => {
                let Some(unit) = code_unit(&mut chars) else { return Err(text) };
                let mut after = chars.clone();
                let is_escape = after.by_ref().take(2).eq(['\\', 'u']);
                let next = is_escape.then(|| code_unit(&mut after)).flatten();
                let decoded = char::decode_utf16([unit].into_iter().chain(next)).flatten().next();
                if decoded.is_some_and(|c| c.len_utf16() == 2) {
                    chars = after;
                }
                // Rust's text cannot hold half of a surrogate pair.
                let is_half = |c: &char| c.len_utf16() == 1 && u32::from(*c) != u32::from(unit);
                text.push(decoded.filter(|c| !is_half(c)).unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            other => text.extend(other),
        }
        rest = chars.as_str();
    }
    text.push_str(rest);
    Ok(text)
}

fn code_unit(chars: &mut Chars) -> Option<u16> {
    (0..4).try_fold(0, |unit, _| Some(unit << 4 | chars.next()?.to_digit(16)? as u16))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const TEXT: &str = "([a-z.]|\\\\[ =:#tn\\\\]|\\\\u00[4-7][1-9]|\\\\\n *[a-z])";

    fn file() -> impl Strategy<Value = String> {
        let line = format!(
            "[ \t]*([#!][a-z =]*|[a-z]{TEXT}*( *[=:] *| +)([a-z]({TEXT}|[=:# ])*[a-z])?|)(\n|\r\n|\r)"
        );
        proptest::string::string_regex(&format!("({line}){{0,6}}")).unwrap()
    }

    proptest! {
        #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_the_java_properties_crate(file in file()) {
            let mut expected = Vec::new();
            java_properties::PropertiesIter::new(file.as_bytes())
                .read_into(|key, value| expected.push((key, value)))
                .unwrap();
            prop_assert_eq!(super::entries(&file).collect::<Result<Vec<_>, _>>(), Ok(expected));
        }
    }
}
