//! `spark-sizing check`: the policy's verdict before anything reaches a cluster.

mod check;
mod decode;
mod documents;
mod field_types;
mod input;
mod item;
mod json_report;
mod limit_range;
mod namespace;
mod namespace_totals;
mod offline;
mod policy;
mod report;
mod text_report;
mod yaml;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::AutoStream;
use clap::{Args, Parser, ValueEnum};
use spark_sizing_policy::Status;

use input::{Input, Problem};
use namespace::Namespaces;
use policy::Policies;
use report::Report;

const DENIED: u8 = 1;
const UNREADABLE: u8 = 2;

/// Makes Spark's sizes and Kubernetes' accounting agree.
#[derive(Parser)]
#[command(name = "spark-sizing", version)]
enum Command {
    /// Show the policy's verdict on manifests, cluster dumps and Spark confs
    #[command(
        after_help = "Exit status: 0 with no denial, 1 with any, 2 for unreadable input or settings, or labels that a profile needs."
    )]
    Check(Check),
}

#[derive(Args)]
struct Check {
    /// A policy.yaml, or a file of bare settings
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    namespaces: Namespaces,
    /// Write the patched manifests to standard output, and the report to standard error
    #[arg(long)]
    fix: bool,
    /// The report's format
    #[arg(long, value_enum, default_value_t = Output::Text)]
    output: Output,
    /// YAML, JSON or spark-defaults.conf files, directories of them, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Output {
    Text,
    Json,
}

fn main() -> ExitCode {
    let Command::Check(arguments) = Command::parse();
    let policies = match arguments.policy.as_deref().map(Policies::load).transpose() {
        Ok(policies) => policies,
        Err(problem) => return fail(&[problem]),
    };
    let mut input = Input::read(&arguments.inputs, &arguments.namespaces.assumed, arguments.fix);
    let report = check::check(&mut input, policies.as_ref(), &arguments.namespaces);

    match write(&arguments, &input, &report) {
        // A reader such as `head` has seen enough; the verdict stands.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            fail(&[Problem::new("output", error)])
        }
        _ if !input.problems.is_empty() => {
            fail(if arguments.fix && arguments.output == Output::Json {
                &[]
            } else {
                &input.problems
            })
        }
        _ if report.objects.iter().any(|object| object.status == Status::Denied) => DENIED.into(),
        _ => ExitCode::SUCCESS,
    }
}

fn write(arguments: &Check, input: &Input, report: &Report) -> io::Result<()> {
    let stream: Box<dyn Write> = if arguments.fix {
        write_manifests(input)?;
        Box::new(AutoStream::auto(io::stderr().lock()))
    } else {
        Box::new(AutoStream::auto(io::stdout().lock()))
    };
    let mut out = BufWriter::new(stream);
    match arguments.output {
        Output::Text => text_report::write(&mut out, report)?,
        Output::Json => json_report::write(&mut out, report, &input.problems)?,
    }
    out.flush()
}

fn write_manifests(input: &Input) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for item in input.items.iter().filter(|item| !item.is_conf) {
        write!(out, "---\n{}", yaml::to_string(&item.object).map_err(io::Error::other)?)?;
    }
    out.flush()
}

fn fail(problems: &[Problem]) -> ExitCode {
    problems.iter().for_each(|problem| eprintln!("error: {problem}"));
    UNREADABLE.into()
}
