//! Reads the files and directories that the user names.

pub mod documents;
pub mod entry;
pub mod field_types;
pub mod item;
mod json;
mod objects;
mod scalar;
pub mod source;
pub mod spanned;
mod yaml;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use spark_sizing_policy::conf_keys;
use walkdir::WalkDir;

use crate::problem::Problem;
use crate::progress::Progress;
use entry::Entry;
use objects::Collector;
pub use objects::Found;
use source::Source;
pub use yaml::Repeats;

#[derive(Default)]
pub struct Input {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    assumed_namespace: String,
    is_written_back: bool,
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
    pub fn new(assumed_namespace: &str, is_written_back: bool) -> Self {
        Self { assumed_namespace: assumed_namespace.to_owned(), is_written_back, ..Self::default() }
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
        let added = Source::read(path).map(Rc::new).and_then(|source| {
            progress.start(format!("reading {}", source.name), source.text.len());
            let added = self.add(&source, found, &|offset| progress.reach(offset));
            added.map_err(|cause| source.problem(cause))
        });
        self.problems.extend(added.err());
    }

    pub fn add(
        &mut self,
        source: &Rc<Source>,
        found: Found,
        reach: &dyn Fn(usize),
    ) -> Result<(), String> {
        let text = &source.text;
        let format = match format_by_name(&source.path) {
            _ if found == Found::ByName && documents::starts_with_bracket(text) => {
                Format::Manifests
            }
            Some(format) => format,
            None if conf_keys(text).next().is_some_and(is_spark_setting) => Format::Conf,
            None => Format::Manifests,
        };
        if self.is_written_back && matches!(format, Format::Manifests) {
            source.exact()?;
        }
        let Self { entries, problems, assumed_namespace, .. } = self;
        let mut collector = Collector { entries, problems, source, assumed_namespace, found };
        match format {
            Format::Manifests => {
                let documents = documents::read(text, Repeats::LastWins, reach)?;
                for (index, document) in documents.into_iter().enumerate() {
                    collector.add_document(&format!("document {}", index + 1), document);
                }
            }
            Format::Conf if conf_keys(text).any(is_spark_setting) => collector.add_conf(),
            Format::Conf if found == Found::AmongOthers => {}
            Format::Conf if conf_keys(text).next().is_none() => collector.add_conf(),
            Format::Conf => {
                return Err("no line sets a spark.* key; write one setting a line, such as spark.executor.memory=4g".to_owned());
            }
        }
        Ok(())
    }
}

fn is_spark_setting(key: String) -> bool {
    key.starts_with("spark.")
}
