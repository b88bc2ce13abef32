//! `spark-sizing plan`: what a `spark-submit` line will cost, and what the policy will say of it.

mod conf;
mod emit;
mod job;
mod launcher;
mod line;
mod merge;
mod report;
mod review;
mod unexpanded;
mod unknown;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spark_sizing_policy::Status;

use crate::command::{self, Judging, Outcome};
use crate::input::{Found, Input, Kept};
use crate::problem::Problem;
use crate::progress::Progress;
use emit::{Emit, Wishes};
use job::Job;
use line::{LINE, Line};
use review::{Reviewed, Reviewer};

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    judging: Judging,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Output::Text)]
    output: Output,
    /// Write this to standard output, and the report to standard error
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    #[command(flatten)]
    wishes: Wishes,
    /// The job's Spark, such as 3.5. Without it, the newest release's arithmetic applies
    #[arg(long, value_name = "VERSION", value_parser = version)]
    spark_version: Option<String>,
    /// Manifests or a dump that answer look-ups: namespaces, queues, quotas and PodGroups
    #[arg(long, value_name = "FILE|DIR", value_hint = clap::ValueHint::AnyPath)]
    cluster: Vec<PathBuf>,
    /// The line, with or without the word spark-submit
    #[arg(last = true, required = true, value_name = "ARGS")]
    words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Output {
    Text,
    Json,
}

impl Plan {
    pub fn run(&self) -> Result<Outcome, Problem> {
        let (policies, namespaces) = (self.judging.policies()?, &self.judging.namespaces);
        let line = Line::parse(&self.words).map_err(|cause| Problem::new(LINE, cause))?;
        let job = Job::of(&line, &namespaces.assumed, self.spark_version.clone())?;
        let mut cluster = Input::new(&job.namespace, Kept::Nothing);
        cluster.read(&self.cluster, Found::ByName, &Progress::new());
        if !cluster.problems.is_empty() {
            return Ok(Outcome { problems: cluster.problems, ..Outcome::default() });
        }
        let mut reviewer = Reviewer::new(policies, cluster.entries, namespaces);

        let (reviewed, emitted) = match self.emit {
            Some(emit) => emit.make(job, &line, &self.wishes, &mut reviewer)?,
            None => {
                let group = job.volcano_group()?;
                (reviewer.review(job, group)?, None)
            }
        };
        let emitted = emitted.filter(|_| reviewed.status() != Status::Denied);
        command::written(self.write(&reviewed, emitted.as_deref()))?;
        Ok(Outcome { fails: self.judging.fails(reviewed.status()), ..Outcome::default() })
    }

    fn write(&self, reviewed: &Reviewed, emitted: Option<&str>) -> io::Result<()> {
        io::stdout().write_all(emitted.unwrap_or_default().as_bytes())?;
        let out = &mut command::report_stream(self.emit.is_some());
        match self.output {
            Output::Text => report::write_text(out, reviewed)?,
            Output::Json => report::write_json(out, reviewed)?,
        }
        out.flush()
    }
}

fn version(text: &str) -> Result<String, &'static str> {
    let is_number = |part: &&str| part.parse::<u16>().is_ok();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
    let is_version = is_plain && text.split('.').take(2).filter(is_number).count() == 2;
    is_version.then(|| text.to_owned()).ok_or("write at least two numbers, such as 3.5 or 4.1.2")
}
