//! Writes patched objects into the files that they came from.

mod conf;
mod edit;
mod file;
mod layout;
mod spelling;

use std::sync::Arc;

use crate::input::entry::Entry;
use crate::input::source::Source;
use crate::input::spanned::open;
use crate::input::{Found, Input};
use edit::UNKEPT;

/// Gives the files that were rewritten. One that cannot be is left as it is, with a problem.
pub fn rewrite(input: &mut Input) -> Vec<String> {
    let mut rewritten = Vec::new();
    let files = input.entries.chunk_by(|one, next| Arc::ptr_eq(&one.source, &next.source));
    for entries in files.filter(|entries| entries.iter().any(|entry| entry.patched.is_some())) {
        let source = &entries[0].source;
        let text = patched_text(source, entries).map_err(|it| it + "; make the change by hand");
        let written = text.and_then(|text| {
            let [old, new] = [&source.text, &text].map(|text| source.encode(text));
            file::write(&source.path, &old, &new).map_err(|error| error.to_string())
        });
        match written {
            Ok(()) => rewritten.push(source.name.clone()),
            Err(cause) => input.problems.push(source.problem(format!("left untouched: {cause}"))),
        }
    }
    rewritten
}

fn patched_text(file: &Source, entries: &[Entry]) -> Result<String, String> {
    let original = file.exact()?;
    if let [entry @ Entry { is_conf: true, .. }] = entries {
        return conf::edited(original, entry.open().conf());
    }
    let (mut text, mut copied, mut anchors) = (String::new(), 0, Vec::new());
    for entry in entries.iter().filter(|entry| entry.patched.is_some()) {
        let line = entry.span.line;
        let before = original.get(copied..entry.span.bytes.start).filter(|_| !entry.is_nested);
        text += before
            .ok_or(format!("line {line}: the object is inside a request or a nested list"))?;
        let (indent, own) = entry.standing_alone();
        let (old, new) = (open(&entry.json.text()), open(&entry.stored_json()));
        let edited =
            edit::apply(&own, &old, &new, entry.span.is_json).map_err(|(offset, cause)| {
                format!("line {}: {cause}", line + own[..offset].matches('\n').count())
            })?;
        text += &edited.text[indent..];
        anchors.extend(edited.anchors.into_iter().map(|name| (line, name)));
        copied = entry.span.bytes.end;
    }
    text += &original[copied..];
    let Some(misread) = first_misread(&text, entries) else { return Ok(text) };
    Err(match anchors.iter().find(|(_, name)| original.contains(&format!("*{name}"))) {
        Some((line, name)) => {
            format!("line {line}: the change is to what the anchor &{name} shares")
        }
        None => format!("line {}: {UNKEPT}", misread.span.line),
    })
}

/// The new text must hold exactly the objects that `--fix` would print.
fn first_misread<'e>(text: &str, entries: &'e [Entry]) -> Option<&'e Entry> {
    let source = Source { path: entries[0].source.path.clone(), ..Source::default() };
    let mut reread = Input::default();
    _ = reread.add(&source.into(), text.as_bytes(), Found::ByName, &|_| ());
    if reread.entries.len() != entries.len() {
        return entries.iter().find(|entry| entry.patched.is_some());
    }
    let differs =
        |(wanted, got): &(&Entry, &Entry)| open(&wanted.stored_json()) != open(&got.stored_json());
    entries.iter().zip(&reread.entries).find(differs).map(|(wanted, _)| wanted)
}
