//! `spark-sizing recommend`: sizes from the event logs of past runs.

mod advice;
mod cost;
mod declared;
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
        let (mut file, declared) = match &self.file {
            Some(path) if !jobs.is_empty() => target::read(path, &self.namespaces.assumed, &jobs)
                .unwrap_or_else(|problem| {
                    problems.push(problem);
                    Default::default()
                }),
            _ => <(Input, Vec<_>)>::default(),
        };
        for (place, index) in &declared {
            let stated = target::stated(&file.entries[*index].open());
            jobs[*place].present =
                jobs[*place].present.with(stated.iter().map(|(key, it)| (&**key, &**it)));
        }

        let policies = policies.unwrap_or_else(|| Policies::defaults(&file.entries));
        let index = Index::new(&file.entries, &self.namespaces);
        let offline = Offline::new(&index);
        let propose = |(place, entry): (usize, Option<usize>)| {
            let item = entry.map(|index| file.entries[index].open());
            let advice = advice::of(&jobs[place], self.min_runs.get());
            (
                entry,
                Proposal::new(
                    &jobs[place],
                    advice,
                    item,
                    &self.namespaces.assumed,
                    &policies,
                    &offline,
                ),
            )
        };
        let (entries, mut proposals): (Vec<_>, Vec<_>) = match declared.is_empty() {
            true => (0..jobs.len()).map(|place| propose((place, None))).unzip(),
            false => declared.iter().map(|(place, index)| propose((*place, Some(*index)))).unzip(),
        };
        for (entry, proposal) in entries.into_iter().zip(&proposals) {
            if let Some((index, item)) = entry.zip(proposal.to_write()) {
                file.entries[index].patched = Some(Packed::of(&item.json));
            }
        }
        let rewritten = if self.in_place { in_place::rewrite(&mut file) } else { Vec::new() };
        problems.append(&mut file.problems);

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
        command::written(self.write(&report))?;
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

    fn write(&self, report: &Report) -> io::Result<()> {
        if let (Some(Emit::Conf), [proposal]) = (self.emit, report.proposals) {
            let changes = proposal.advice.changes().filter(|_| proposal.to_write().is_some());
            changes
                .into_iter()
                .try_for_each(|(key, value)| writeln!(io::stdout(), "{key}={value}"))?;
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
