//! Writes the fixes into the files that the objects came from.

mod edit;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use crate::input::entry::Entry;
use crate::input::source::Source;
use crate::input::{Found, Input};

/// Gives the files that were rewritten. One that cannot be is left as it is, with a problem.
pub fn rewrite(input: &mut Input) -> Vec<String> {
    let mut rewritten = Vec::new();
    let files = input.entries.chunk_by(|one, next| Rc::ptr_eq(&one.source, &next.source));
    for entries in files.filter(|entries| entries.iter().any(|entry| entry.patched.is_some())) {
        let source = &entries[0].source;
        let written = patched_text(source, entries).and_then(|text| {
            replace(&source.path, &source.encode(&text)).map_err(|error| error.to_string())
        });
        match written {
            Ok(()) => rewritten.push(source.name.clone()),
            Err(cause) => input.problems.push(source.problem(format!(
                "left untouched: {cause}; make the fixes by hand, or take the output of --fix"
            ))),
        }
    }
    rewritten
}

fn patched_text(file: &Source, entries: &[Entry]) -> Result<String, String> {
    let original = file.exact()?;
    let (mut text, mut copied) = (String::new(), 0);
    for entry in entries.iter().filter(|entry| entry.patched.is_some()) {
        let at_line = |cause: &str| format!("line {}: {cause}", entry.line);
        let before =
            original.get(copied..entry.object.span.start).filter(|_| entry.request.is_none());
        text += before.ok_or_else(|| at_line("the object is inside a request or a nested list"))?;
        text += &patched_entry(entry).map_err(|cause| at_line(&cause))?;
        copied = entry.object.span.end;
    }
    text += &original[copied..];
    verify(&text, entries).map(|()| text)
}

fn patched_entry(entry: &Entry) -> Result<String, String> {
    let (old, new) = (entry.object.open(&entry.source.text), entry.open());
    let is_crlf = entry.source.text.split_once('\n').is_some_and(|it| it.0.ends_with('\r'));
    let with_endings = |text: &str| if is_crlf { text.replace('\n', "\r\n") } else { text.into() };
    if entry.is_conf {
        let added = new.conf().strip_prefix(entry.text()).ok_or("a repair only adds lines")?;
        return Ok(entry.text().to_owned() + &with_endings(added));
    }
    let (indent, text) = entry.standing_alone();
    // What follows the object's last line belongs to the next one.
    let (own, rest) = text.split_at(text.trim_end_matches([' ', '\r', '\n']).len());
    let own = if is_crlf { own.replace("\r\n", "\n") } else { own.to_owned() };
    let edited = edit::apply(own + "\n", &old, &new.object, entry.object.is_json)?;
    Ok(with_endings(edited[indent..].trim_end_matches('\n')) + rest)
}

/// The new text must hold exactly the objects that `--fix` would print.
fn verify(text: &str, entries: &[Entry]) -> Result<(), String> {
    let path = entries[0].source.path.clone();
    let source = Source { path, text: text.to_owned(), ..Source::default() };
    let mut reread = Input::default();
    let found = if entries[0].is_conf { Found::AmongOthers } else { Found::ByName };
    let is_read = reread.add(&source.into(), found, &|_| ()).is_ok();
    if !is_read || reread.entries.len() != entries.len() {
        return Err("its layout cannot be kept".to_owned());
    }
    match entries.iter().zip(&reread.entries).find(|(wanted, got)| !is_same(wanted, got)) {
        Some((entry, _)) => Err(format!(
            "line {}: the object would not read back as it should, as when a fix changes what an anchor shares, or follows a |+ block",
            entry.line
        )),
        None => Ok(()),
    }
}

fn is_same(wanted: &Entry, got: &Entry) -> bool {
    let (wanted, got) = (wanted.open(), got.open());
    match wanted.is_conf {
        true => wanted.conf().lines().eq(got.conf().lines()),
        false => wanted.object == got.object,
    }
}

/// A reader sees the old file or the new one. A link stays a link, and permissions stay.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() || metadata.permissions().readonly() {
        return Err(io::Error::other("it is not a writable file"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(metadata.permissions())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and anyone else keeps it.
        _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
