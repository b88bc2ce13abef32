//! Text to documents, read as kubectl reads them: by their content, whatever the file's name.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::cutter::{Cutter, Piece};
use super::long_list::Items;
use super::packed::{Packed, Packer};
use super::source::Source;
use super::spanned::{Document, Spanned, SyntaxError};
use super::stretch::{Place, Stretch};
use super::yaml::Repeats;
use super::{json, yaml};
use crate::parallel;
use crate::problem::Problem;

/// The documents of a small file that are not empty.
pub fn values(path: &Path, repeats: Repeats) -> Result<Vec<Value>, Problem> {
    let source = Source::read(path)?;
    values_in(&source.text, repeats).map_err(|cause| source.problem(cause))
}

pub fn values_in(text: &str, repeats: Repeats) -> Result<Vec<Value>, String> {
    let documents = parse(&Stretch::new(text.into(), Place::default()), repeats, &0.into())?;
    Ok(documents.iter().map(Document::whole).filter(|it| !it.is_null()).collect())
}

enum Parsed {
    Documents(Vec<Document>),
    /// `None` for YAML that cannot be read apart from its document, whose text is kept for that case.
    Items(Option<Vec<Spanned>>, Option<Packed>),
    /// It waits for the items that were cut out of it.
    RestOfList(Stretch),
}

/// Parses on every core. `advance` is told of the bytes that have been read.
pub fn read(
    cutter: Cutter<impl Read + Send>,
    advance: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Document>, String> {
    let (copied_bytes, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let pieces = cutter.take_while(|_| !has_failed.load(Ordering::Relaxed));
    let parsed = parallel::map(
        pieces,
        || (),
        |(), piece| {
            let piece = piece.map_err(|error| error.to_string());
            let parsed = piece.and_then(|piece| parse_piece(piece, &copied_bytes, advance));
            parsed.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
        },
    );
    let (mut documents, mut cut_out) = (Vec::new(), Vec::new());
    for piece in parsed {
        match piece? {
            Parsed::Documents(some) => documents.extend(some),
            Parsed::Items(items, text) => cut_out.push((items, text)),
            Parsed::RestOfList(rest) => {
                documents.extend(rejoin(std::mem::take(&mut cut_out), rest, &copied_bytes)?);
            }
        }
    }
    Ok(documents)
}

fn parse_piece(
    piece: Piece,
    copied_bytes: &AtomicUsize,
    advance: &dyn Fn(usize),
) -> Result<Parsed, String> {
    Ok(match piece {
        Piece::Documents(stretch) if stretch.gap.is_some() => Parsed::RestOfList(stretch),
        Piece::Documents(stretch) => {
            advance(stretch.text.len());
            Parsed::Documents(parse(&stretch, Repeats::LastWins, copied_bytes)?)
        }
        Piece::Items(Items::Json(items)) => {
            advance(items.iter().map(|(span, _)| span.bytes.len()).sum());
            let packer = &mut Packer::default();
            let items = items.into_iter().map(|(span, json)| Spanned::new(span, &json.0, packer));
            Parsed::Items(Some(items.collect()), None)
        }
        Piece::Items(Items::Yaml(stretch)) => {
            advance(stretch.text.len());
            Parsed::Items(yaml::items_alone(&stretch), Some(Packed::of(&stretch.text)))
        }
    })
}

fn rejoin(
    cut_out: Vec<(Option<Vec<Spanned>>, Option<Packed>)>,
    mut rest: Stretch,
    copied_bytes: &AtomicUsize,
) -> Result<Vec<Document>, String> {
    let (at, after) = rest.gap.unwrap_or_default();
    let (items, texts): (Vec<_>, Vec<_>) = cut_out.into_iter().unzip();
    let Some(items) = items.into_iter().collect::<Option<Vec<_>>>() else {
        rest.text.insert_str(at, &texts.iter().flatten().map(Packed::text).collect::<String>());
        return parse(&Stretch::new(rest.text, rest.start), Repeats::LastWins, copied_bytes);
    };
    let mut documents = parse(&rest, Repeats::LastWins, copied_bytes)?;
    let follows_them = |list: &&mut Document| {
        let skipped =
            list.items.first().and_then(|it| it.span.bytes.start.checked_sub(after.offset));
        skipped.is_some_and(|bytes| !rest.text[at..at + bytes].contains("items"))
    };
    let list =
        documents.first_mut().filter(follows_them).ok_or("the list states its items twice")?;
    list.items = items.into_iter().flatten().chain(std::mem::take(&mut list.items)).collect();
    Ok(documents)
}

fn parse(
    stretch: &Stretch,
    repeats: Repeats,
    copied_bytes: &AtomicUsize,
) -> Result<Vec<Document>, String> {
    let (mut documents, packer) = (Vec::new(), &mut Packer::default());
    for part in between_separators(&stretch.text) {
        // Files that were joined keep their byte-order marks.
        let text = stretch.text[part.clone()].trim_start_matches('\u{feff}');
        let part = part.end - text.len()..part.end;
        let began_as_json = stretch.gap.is_some() && part.start == 0 && starts_with_bracket(text);
        let read = match repeats == Repeats::LastWins && (began_as_json || is_json(text)) {
            true => json::read(stretch, part.clone(), packer),
            false => yaml::read(stretch, part.clone(), repeats, copied_bytes, packer),
        };
        documents.extend(read.map_err(|SyntaxError(line, cause)| {
            format!("line {}: {cause}", stretch.line_after(part.start, line))
        })?);
    }
    Ok(documents)
}

/// In a text that goes on. `None` where its first document does.
pub fn end_of_whole_documents(Stretch { text, gap, .. }: &Stretch) -> Option<usize> {
    let lines = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    let after_separator = between_separators(lines).pop().map(|last| last.start);
    let of_json = || {
        let (mut values, mut end) = (Deserializer::from_str(text).into_iter::<IgnoredAny>(), None);
        loop {
            match values.next()? {
                Ok(_) if starts_with_bracket(&text[values.byte_offset()..]) => {
                    end = Some(values.byte_offset());
                }
                // Reading on would not mend it.
                Err(error) if !error.is_eof() && (gap.is_some() || end.is_some()) => {
                    return Some(text.len());
                }
                _ => return end,
            }
        }
    };
    after_separator
        .filter(|start| *start > 0)
        .or_else(|| starts_with_bracket(text).then(of_json)?)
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
