//! `spark-sizing`: the policy's verdict before anything reaches a cluster.

mod admission;
mod check;
mod command;
mod explain;
mod history;
mod in_place;
mod input;
mod offline;
mod parallel;
mod plan;
mod policy;
mod problem;
mod progress;
mod recommend;
mod report;
mod yaml;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use command::{EXIT_HELP, NAME, Outcome};

/// A dump makes millions of small allocations, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes Spark's sizes and Kubernetes' accounting agree.
#[derive(Parser)]
#[command(name = NAME, version)]
enum Command {
    /// Show what a spark-submit line will cost, and what the policy will say of it
    #[command(after_help = EXIT_HELP)]
    Plan(plan::Plan),
    /// Show the policy's verdict on manifests, cluster dumps and Spark confs
    #[command(after_help = EXIT_HELP)]
    Check(check::Check),
    /// Propose sizes for jobs from the event logs of their past runs
    #[command(
        after_help = "Exit status: 0, or 2 for input that cannot be read. Other logs are still reported."
    )]
    Recommend(recommend::Recommend),
    /// Report what the policy has denied, capped, held, fixed and warned about, from its server's log
    #[command(after_help = "Exit status: 0, or 2 for unreadable input.")]
    History(history::History),
    /// Say what a rule finds, and how to satisfy it
    Explain(explain::Explain),
    /// Print the completions for a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Plan(plan) => plan.run(),
        Command::Check(check) => check.run(),
        Command::Recommend(recommend) => recommend.run(),
        Command::History(history) => history.run(),
        Command::Explain(explain) => command::print(explain.text()),
        Command::Completions { shell } => command::print(completions(shell)),
    };
    outcome.unwrap_or_else(Outcome::from).exit()
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), NAME, &mut script);
    let script = String::from_utf8_lossy(&script);
    match shell {
        // The generator spells the name's hyphen in two ways, so no subcommand would ever match.
        Shell::Bash => script.replace("spark__subcmd__sizing", "spark__sizing"),
        _ => script.into_owned(),
    }
}
