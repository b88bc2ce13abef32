//! What the commands share: their common options, their streams and their exit status.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::AutoStream;
use clap::{Args, ValueEnum};
use spark_sizing_policy::Status;

use crate::offline::namespace::Namespaces;
use crate::policy::Policies;
use crate::problem::Problem;

pub const NAME: &str = "spark-sizing";
pub const EXIT_HELP: &str = "Exit status: 0 with no denial, 1 with any (see --fail-on), 2 for unreadable input or settings, or missing labels.";
const FAILED: u8 = 1;
const UNREADABLE: u8 = 2;

#[derive(Args)]
pub struct Judging {
    /// A policy.yaml, or a file of bare settings
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// The mildest verdict that gives exit status 1
    #[arg(long, value_enum, default_value_t = FailOn::Deny)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Deny,
    Fix,
    Warn,
}

impl Judging {
    pub fn policies(&self) -> Result<Option<Policies>, Problem> {
        self.policy.as_deref().map(Policies::load).transpose()
    }

    pub fn fails(&self, status: Status) -> bool {
        let mildest = match self.fail_on {
            FailOn::Deny => Status::Denied,
            FailOn::Fix => Status::Fixed,
            FailOn::Warn => Status::Warned,
        };
        status >= mildest
    }
}

#[derive(Default)]
pub struct Outcome {
    pub fails: bool,
    pub problems: Vec<Problem>,
    pub are_problems_told: bool,
}

impl From<Problem> for Outcome {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }
}

impl Outcome {
    pub fn exit(self) -> ExitCode {
        for problem in self.problems.iter().filter(|_| !self.are_problems_told) {
            eprintln!("error: {problem}");
        }
        match self {
            _ if !self.problems.is_empty() => UNREADABLE.into(),
            Self { fails: true, .. } => FAILED.into(),
            _ => ExitCode::SUCCESS,
        }
    }
}

/// Standard output, or standard error where that holds something else. It drops the colours unless
/// it is a terminal.
pub fn report_stream(is_aside: bool) -> impl Write {
    let (colours, stream): (_, Box<dyn Write>) = match is_aside {
        true => (AutoStream::choice(&io::stderr()), Box::new(BufWriter::new(io::stderr().lock()))),
        false => (AutoStream::choice(&io::stdout()), Box::new(BufWriter::new(io::stdout().lock()))),
    };
    // Dropping the colours cuts the text into small writes, so it has a buffer on each side.
    BufWriter::new(AutoStream::new(stream, colours))
}

pub fn written(result: io::Result<()>) -> Result<(), Problem> {
    match result {
        // A reader such as `head` has seen enough; the verdict stands.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::new("output", error))
        }
        _ => Ok(()),
    }
}

pub fn print(text: impl AsRef<[u8]>) -> Result<Outcome, Problem> {
    written(io::stdout().write_all(text.as_ref())).map(|()| Outcome::default())
}
