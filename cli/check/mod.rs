//! `spark-sizing check`: the policy's verdict on files.

mod applications;
mod argo;
mod embedded;
mod judge;
mod restarts;
mod review;
mod totals;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::command::{self, Judging, Outcome};
use crate::input::{Found, Input, Kept};
use crate::problem::Problem;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::{in_place, yaml};
use review::Review;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    judging: Judging,
    /// Report by namespace and job, with only what needs action
    #[arg(long)]
    brief: bool,
    /// Write the patched manifests to standard output, and the report to standard error
    #[arg(long)]
    fix: bool,
    /// With --fix, patch the files themselves, keeping their comments, order and anchors
    #[arg(long, requires = "fix")]
    in_place: bool,
    /// Skip what is neither a Kubernetes object nor a Spark conf, as in a directory
    #[arg(long)]
    skip_unrelated: bool,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Output::Text)]
    output: Output,
    /// YAML, JSON or spark-defaults.conf files, directories of them, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-", value_hint = clap::ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Output {
    Text,
    Json,
    Sarif,
    Junit,
}

impl Check {
    pub fn run(&self) -> Result<Outcome, Problem> {
        if self.in_place && self.inputs.iter().any(|path| path == "-") {
            return Err(Problem::new("standard input", "cannot be fixed in place; name the files"));
        }
        let (policies, namespaces) = (self.judging.policies()?, &self.judging.namespaces);
        let progress = Progress::new();
        let kept = match self.output {
            _ if self.fix => Kept::ExactText,
            Output::Sarif => Kept::Text,
            _ => Kept::Nothing,
        };
        let mut input = Input::new(&namespaces.assumed, kept);
        let found = if self.skip_unrelated { Found::AmongOthers } else { Found::ByName };
        input.read(&self.inputs, found, &progress);
        let policies = policies.as_ref();
        let review = Review { policies, namespaces, keeps_patches: self.fix, progress: &progress };
        let mut report = review.of(&mut input);
        drop(progress);
        if self.in_place {
            report.rewritten = in_place::rewrite(&mut input);
        }

        let has_manifests = self.fix && !self.in_place;
        let manifests = if has_manifests { write_manifests(&input) } else { Ok(()) };
        command::written(manifests.and_then(|()| self.write(&input, &report, has_manifests)))?;
        let gravest = report.objects.iter().map(|object| object.status).max();
        // The process is about to end, and a dump's objects would take a while to free.
        std::mem::forget((report, input.entries));
        Ok(Outcome {
            fails: gravest.is_some_and(|status| self.judging.fails(status)),
            // Standard error then holds a report that lists them, and that a program will parse.
            are_problems_told: has_manifests && self.output != Output::Text,
            problems: input.problems,
        })
    }

    fn write(&self, input: &Input, report: &Report, is_aside: bool) -> io::Result<()> {
        let out = &mut command::report_stream(is_aside);
        let fails = |status| self.judging.fails(status);
        match self.output {
            Output::Text if self.brief => report::brief::write(out, report)?,
            Output::Text => report::text::write(out, report)?,
            Output::Json => report::json::write(out, report, &input.problems, self.brief)?,
            Output::Sarif => report::sarif::write(out, report, input, &fails)?,
            Output::Junit => report::junit::write(out, report, &input.problems, &fails)?,
        }
        out.flush()
    }
}

fn write_manifests(input: &Input) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for entry in input.entries.iter().filter(|entry| !entry.is_conf) {
        write!(out, "---\n{}", yaml::to_string(entry.open().object()))?;
    }
    out.flush()
}
