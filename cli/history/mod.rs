//! `spark-sizing history`: what the policy has done, from a PolicyServer's log.

mod line;
mod report;
mod tally;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use clap::{Args, ValueEnum};
use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::WalkDir;

use crate::command::{self, Outcome};
use crate::offline::namespace;
use crate::problem::Problem;
use line::{Line, seconds};
use tally::Tally;

/// The server repeats a policy's settings in each line, and Kubernetes stores at most 1.5 MiB of those.
const LONGEST_LINE_BYTES: u64 = 8 << 20;

#[derive(Args)]
pub struct History {
    /// Leave out what is older: a date, an RFC 3339 time, or an age such as 7d or 12h
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<i64>,
    /// Leave out other namespaces
    #[arg(long, value_name = "NS", value_parser = namespace::name)]
    namespace: Option<String>,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Output::Text)]
    output: Output,
    /// Logs as kubectl prints them, directories of them, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-", value_hint = clap::ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    Text,
    Json,
}

impl History {
    pub fn run(&self) -> Result<Outcome, Problem> {
        let (mut tally, mut problems) = (Tally::default(), Vec::new());
        for input in &self.inputs {
            if input == "-" {
                let read = self.read(io::stdin(), &mut tally);
                problems.extend(read.err().map(|error| Problem::new("standard input", error)));
                continue;
            }
            for entry in WalkDir::new(input).follow_links(true).sort_by_file_name() {
                let read = match entry {
                    Ok(entry) if entry.file_type().is_dir() => Ok(()),
                    Ok(entry) => self.read_file(entry.path(), &mut tally),
                    Err(error) => Err(Problem::of_walk(&error, input)),
                };
                problems.extend(read.err());
            }
        }
        let out = &mut command::report_stream(false);
        let written = match self.output {
            Output::Text => report::text(out, &tally),
            Output::Json => report::json(out, &tally, &problems),
        };
        command::written(written.and_then(|()| out.flush()))?;
        Ok(Outcome { problems, ..Outcome::default() })
    }

    fn read_file(&self, path: &Path, tally: &mut Tally) -> Result<(), Problem> {
        let read = File::open(path).and_then(|file| self.read(file, tally));
        read.map_err(|error| Problem::new(path.display(), error))
    }

    fn read(&self, log: impl Read, tally: &mut Tally) -> io::Result<()> {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log);
        let (mut log, mut bytes) = (BufReader::with_capacity(1 << 16, decoded), Vec::new());
        let mut is_first = true;
        while log.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
            // Otherwise a compressed log would pass for one in which nothing happened.
            if std::mem::take(&mut is_first) && bytes.contains(&0) {
                return Err(io::Error::other(
                    "not text; if it is compressed, unpack it into a pipe",
                ));
            }
            if !bytes.ends_with(b"\n") {
                log.skip_until(b'\n')?;
            }
            match line::read(&bytes) {
                Line::Other => tally.lines.other += 1,
                Line::Cut => tally.lines.cut += 1,
                Line::Ours(time, record) => {
                    let is_wanted = self.since.is_none_or(|since| time >= since)
                        && self.namespace.as_ref().is_none_or(|it| *it == record.namespace);
                    if is_wanted { tally.add(time, *record) } else { tally.lines.left_out += 1 }
                }
            }
            bytes.clear();
        }
        Ok(())
    }
}

/// In seconds since 1970. A date starts at its midnight in UTC.
fn moment(text: &str) -> Result<i64, String> {
    let ago = || {
        let since =
            UNIX_EPOCH.elapsed().ok()?.saturating_sub(humantime::parse_duration(text).ok()?);
        Some(since.as_secs().cast_signed())
    };
    seconds(text).or_else(|| seconds(&format!("{text}T00:00:00Z"))).or_else(ago).ok_or_else(|| {
        "write a date such as 2027-01-15, a time such as 2027-01-15T18:00:00Z, or an age such as 7d"
            .to_owned()
    })
}
