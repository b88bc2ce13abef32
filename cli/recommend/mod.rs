//! `spark-sizing recommend`: sizes from the event logs of past runs.

mod advice;
mod cost;
mod declared;
mod java_options;
mod job;
mod log;
mod naming;
mod proposal;
mod report;
mod target;

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::command::{self, Outcome};
use crate::input::Input;
use crate::input::packed::Packed;
use crate::offline::namespace::Namespaces;
use crate::offline::{Index, Offline};
use crate::policy::Policies;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::{in_place, parallel};
use job::{Job, Size, SizedRun};
use proposal::Proposal;
use report::Report;
use target::Pair;

#[derive(Args)]
pub struct Recommend {
    /// The job's manifest or conf. Its sizes are taken as the present ones
    #[arg(long = "for", value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Write the changes into that file, keeping its comments and its order
    #[arg(long, requires = "file")]
    in_place: bool,
    /// The complete, successful runs at the present size that it takes to lower anything
    #[arg(long, value_name = "N", default_value = "3")]
    min_runs: NonZero<usize>,
    /// A policy.yaml, or a file of bare settings, under which the proposal must pass
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
    #[command(flatten)]
    namespaces: Namespaces,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Output::Text)]
    output: Output,
    /// Write the changed settings to standard output, and the report to standard error
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// Event logs, or directories of them
    #[arg(required = true, value_name = "LOG|DIR", value_hint = clap::ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    Text,
    Json,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    Conf,
}

impl Recommend {
    pub fn run(&self) -> Result<Outcome, Problem> {
        let policies = self.policy.as_deref().map(Policies::load).transpose()?;
        let mut problems = Vec::new();
        let mut jobs = Job::gather(self.read_runs(&mut problems));
        let target = self.file.as_deref().filter(|_| !jobs.is_empty());
        let target = target.map(|path| target::read(path, &self.namespaces.assumed, &jobs));
        let (mut file, pairs) = target
            .and_then(|it| it.map_err(|problem| problems.push(problem)).ok())
            .unwrap_or_default();
        pairs.iter().for_each(|pair| jobs[pair.job].present = pair.size.clone());

        let policies = policies.unwrap_or_else(|| Policies::defaults(&file.entries));
        let index = Index::new(&file.entries, &self.namespaces);
        let offline = Offline::new(&index);
        let propose = |job, pair: Option<&Pair>| {
            let mut advice = advice::of(job, self.min_runs.get());
            advice.notes.extend(pair.into_iter().flat_map(|it| it.notes.clone()));
            let own = pair.map(|it| file.entries[it.entry].open());
            Proposal::new(job, advice, own, &self.namespaces.assumed, &policies, &offline)
        };
        let mut proposals: Vec<_> = match pairs.is_empty() {
            true => jobs.iter().map(|job| propose(job, None)).collect(),
            false => pairs.iter().map(|pair| propose(&jobs[pair.job], Some(pair))).collect(),
        };
        let mut rewritten = Vec::new();
        if self.in_place && !pairs.is_empty() {
            rewritten = write_in_place(&mut file, &pairs, &proposals, &mut problems);
        }

        proposals.sort_by(|one, other| other.waste.total_cmp(&one.waste));
        if self.emit.is_some() && proposals.len() > 1 {
            problems.push(Problem::new(
                "--emit conf",
                "the logs are of several jobs; choose one with --for, or give only its logs",
            ));
        }
        let report = Report {
            proposals: &proposals,
            problems: &problems,
            rewritten: &rewritten,
            settings: &policies.description,
        };
        let is_for_unread = self.file.is_some() && pairs.is_empty();
        command::written(self.write(&report, is_for_unread))?;
        let are_problems_told = self.emit.is_some() && !matches!(self.output, Output::Text);
        Ok(Outcome { problems, are_problems_told, fails: false })
    }

    fn read_runs(&self, problems: &mut Vec<Problem>) -> Vec<SizedRun> {
        let (logs, progress) = (log::files::find(&self.inputs, problems), Progress::new());
        progress.start(
            format!("reading {} logs", logs.len()),
            logs.iter().map(|log| log.bytes() as usize).sum(),
        );
        let read = parallel::map(
            logs.iter(),
            || (),
            |(), log| {
                let run = log::read(log, &|bytes| progress.advance(bytes))?;
                Ok(run.map(|run| SizedRun { size: Size::of(run.declared.clone()), run }))
            },
        );
        read.into_iter()
            .filter_map(|run| run.map_err(|problem| problems.push(problem)).ok()?)
            .collect()
    }

    fn write(&self, report: &Report, is_for_unread: bool) -> io::Result<()> {
        if let (Some(Emit::Conf), [proposal], false) = (self.emit, report.proposals, is_for_unread)
        {
            let mut changes = proposal.advice.changes().filter(|_| proposal.to_write().is_some());
            changes.try_for_each(|(key, value)| writeln!(io::stdout(), "{key}={value}"))?;
        }
        let out = &mut command::report_stream(self.emit.is_some());
        match self.output {
            Output::Text => report::text::write(out, report)?,
            Output::Json => report::json::write(out, report)?,
            Output::Html => report::html::write(out, report)?,
        }
        out.flush()
    }
}

/// Gives the files that it changed. A log that could not be read may be of the largest run.
fn write_in_place(
    file: &mut Input,
    pairs: &[Pair],
    proposals: &[Proposal],
    problems: &mut Vec<Problem>,
) -> Vec<String> {
    if !problems.is_empty() {
        problems
            .push(Problem::new("--in-place", "nothing is written while some log cannot be read"));
        return Vec::new();
    }
    for (pair, proposal) in pairs.iter().zip(proposals) {
        file.entries[pair.entry].patched = proposal.to_write().map(|item| Packed::of(&item.json));
    }
    let rewritten = in_place::rewrite(file);
    problems.append(&mut file.problems);
    rewritten
}
