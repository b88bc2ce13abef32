//! Finds the logs among files and directories, and the files of each rolling one.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::run::Gap;
use crate::problem::{Problem, shown};

pub struct Log {
    /// Safe to print.
    pub name: String,
    /// In the order that they were written.
    pub files: Vec<PathBuf>,
    /// As far as the files' names show.
    pub gap: Option<Gap>,
}

impl Log {
    pub fn bytes(&self) -> u64 {
        self.files.iter().flat_map(|path| path.metadata()).map(|it| it.len()).sum()
    }
}

pub fn find(inputs: &[PathBuf], problems: &mut Vec<Problem>) -> Vec<Log> {
    let mut logs = Vec::new();
    for input in inputs {
        let found_before = logs.len() + problems.len();
        let mut walk = WalkDir::new(input)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible);
        while let Some(entry) = walk.next() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() => logs.push(single(entry.into_path())),
                Ok(entry) => {
                    let log = rolling(entry.path());
                    log.iter().for_each(|_| walk.skip_current_dir());
                    logs.extend(log);
                }
                Err(error) => problems.push(Problem::of_walk(&error, input)),
            }
        }
        if logs.len() + problems.len() == found_before {
            problems.push(Problem::new(input.display(), "holds no event log"));
        }
    }
    logs
}

/// Hadoop writes a hidden checksum beside each file.
fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn single(path: PathBuf) -> Log {
    let gap = match name_of(&path) {
        name if name.ends_with(".inprogress") => Some(Gap::InProgress),
        name => name.ends_with(".compact").then_some(Gap::Compacted),
    };
    Log { name: shown(path.display()), files: vec![path], gap }
}

/// Its files are `events_<index>_<id>`, beside `appstatus_<id>`. A compacted one stands for all before it.
fn rolling(directory: &Path) -> Option<Log> {
    let paths: Vec<_> = directory.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
    let mut statuses =
        paths.iter().map(|path| name_of(path)).filter(|name| name.starts_with("appstatus_"));
    let status = statuses.next();
    // With several, the files of several logs were copied together.
    statuses.next().is_none().then_some(())?;
    (status.is_some() || name_of(directory).starts_with("eventlog_v2_")).then_some(())?;
    let numbered = |path: PathBuf| {
        let name = name_of(&path);
        let index: u64 = name.strip_prefix("events_")?.split('_').next()?.parse().ok()?;
        Some((index, name.ends_with(".compact"), path))
    };
    let mut files: Vec<_> = paths.into_iter().filter_map(numbered).collect();
    files.sort();
    let compacted = files.iter().rposition(|(_, is_compacted, _)| *is_compacted);
    files.drain(..compacted.unwrap_or(0));
    let gap = match status {
        Some(name) if name.ends_with(".inprogress") => Some(Gap::InProgress),
        _ if compacted.is_some() => Some(Gap::Compacted),
        _ => files.iter().zip(1..).any(|((index, ..), due)| *index != due).then_some(Gap::CutShort),
    };
    Some(Log {
        name: shown(directory.display()),
        files: files.into_iter().map(|(.., path)| path).collect(),
        gap,
    })
}
