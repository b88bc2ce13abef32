//! Reads the files and directories that the user names.

mod compact;
mod cutter;
pub mod documents;
pub mod entry;
pub mod field_types;
pub mod identity;
pub mod item;
pub mod json;
mod long_list;
pub mod masked;
mod objects;
pub mod packed;
pub mod scalar;
pub mod source;
pub mod spanned;
mod stretch;
mod yaml;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spark_sizing_policy::conf_keys;
use walkdir::WalkDir;

use crate::problem::{Problem, shown};
use crate::progress::Progress;
use cutter::Cutter;
use entry::Entry;
use objects::Collector;
pub use objects::Found;
use packed::Packer;
use source::Source;
pub use yaml::Repeats;

#[derive(Default)]
pub struct Input {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    assumed_namespace: String,
    kept: Kept,
}

/// What is kept of each file, beside its objects.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kept {
    #[default]
    Nothing,
    Text,
    /// Text that will be written back, and so may have no replaced characters.
    ExactText,
}

#[derive(Clone, Copy)]
enum Format {
    Manifests,
    Conf,
}

fn format_by_name(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "yaml" | "yml" | "json" | "jsonl" | "ndjson" => Some(Format::Manifests),
        "conf" | "properties" => Some(Format::Conf),
        _ => None,
    }
}

impl Input {
    pub fn new(assumed_namespace: &str, kept: Kept) -> Self {
        Self { assumed_namespace: assumed_namespace.to_owned(), kept, ..Self::default() }
    }

    pub fn read(&mut self, paths: &[PathBuf], found: Found, progress: &Progress) {
        for path in paths {
            if path.is_dir() && path != "-" {
                self.read_directory(path, progress);
            } else {
                self.read_file(path, found, progress);
            }
        }
    }

    fn read_directory(&mut self, directory: &Path, progress: &Progress) {
        let walk = WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter();
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut is_empty = true;
        for entry in walk.filter_entry(is_visible) {
            match entry {
                Ok(entry)
                    if entry.file_type().is_file() && format_by_name(entry.path()).is_some() =>
                {
                    is_empty = false;
                    self.read_file(entry.path(), Found::AmongOthers, progress);
                }
                Ok(_) => {}
                Err(error) => self.problems.push(Problem::new(directory.display(), error)),
            }
        }
        if is_empty {
            self.problems
                .push(Problem::new(directory.display(), "holds no YAML, JSON or conf file"));
        }
    }

    fn read_file(&mut self, path: &Path, found: Found, progress: &Progress) {
        let bytes = path.metadata().map_or(0, |it| it.len());
        progress.start(format!("reading {}", shown(path.display())), bytes as usize);
        let advance = &|bytes| progress.advance(bytes);
        let added = match self.kept {
            Kept::Nothing => Source::stream(path)
                .and_then(|(source, text)| self.add(&source.into(), text, found, advance)),
            _ => Source::read(path)
                .map(Arc::new)
                .and_then(|source| self.add(&source, source.text.as_bytes(), found, advance)),
        };
        self.problems.extend(added.err());
    }

    /// `text` gives valid UTF-8.
    pub fn add(
        &mut self,
        source: &Arc<Source>,
        text: impl Read + Send,
        found: Found,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Result<(), Problem> {
        let (mut cutter, unreadable) =
            (Cutter::new(text), |error: io::Error| source.problem(error));
        let start = cutter.peek().map_err(unreadable)?;
        let format = match format_by_name(&source.path) {
            _ if found == Found::ByName && documents::starts_with_bracket(start) => {
                Format::Manifests
            }
            Some(format) => format,
            None if conf_keys(start).next().is_some_and(is_spark_setting) => Format::Conf,
            None => Format::Manifests,
        };
        let Self { entries, problems, assumed_namespace, kept } = self;
        let packer = Packer::default();
        let mut collector =
            Collector { entries, problems, source, assumed_namespace, found, packer };
        if let Format::Manifests = format {
            let exact = if *kept == Kept::ExactText { source.exact() } else { Ok("") };
            let documents = exact.and_then(|_| documents::read(cutter, advance));
            for (document, number) in
                documents.map_err(|it| source.problem(it))?.into_iter().zip(1..)
            {
                collector.add_document(number, document);
            }
            return Ok(());
        }
        let text = &cutter.into_text().map_err(unreadable)?;
        match found {
            _ if conf_keys(text).any(is_spark_setting) => collector.add_conf(text),
            Found::AmongOthers => {}
            Found::ByName if conf_keys(text).next().is_none() => collector.add_conf(text),
            Found::ByName => {
                return Err(source.problem("no line sets a spark.* key; write one setting a line, such as spark.executor.memory=4g"));
            }
        }
        Ok(())
    }
}

fn is_spark_setting(key: String) -> bool {
    key.starts_with("spark.")
}
