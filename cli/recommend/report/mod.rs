//! The proposals, for people and for programs.

mod charts;
pub mod html;
pub mod json;
pub mod text;

use super::advice::{Setting, Verdict};
use super::cost::Cost;
use super::declared::Pod;
use super::proposal::Proposal;
use crate::problem::Problem;
use crate::report::counted;

pub struct Report<'r> {
    /// The most wasteful first.
    pub proposals: &'r [Proposal<'r>],
    pub problems: &'r [Problem],
    pub rewritten: &'r [String],
    pub settings: &'r str,
}

impl Proposal<'_> {
    fn title(&self) -> String {
        self.job.namespace.as_ref().map_or_else(String::new, |it| format!("{it}/")) + &self.job.name
    }

    /// Such as `4 runs: 3 succeeded, 1 failed`.
    fn summary(&self) -> String {
        let outcomes =
            ["succeeded", "failed", "in progress", "compacted", "cut short"].map(|outcome| {
                let count = self.job.runs.iter().filter(|it| it.run.outcome() == outcome).count();
                (count > 0).then(|| format!("{count} {outcome}"))
            });
        let outcomes = Vec::from_iter(outcomes.into_iter().flatten()).join(", ");
        format!(
            "{}: {outcomes}. {} GiB-hours wasted",
            counted(self.job.runs.len(), "run"),
            figure(self.waste)
        )
    }

    fn verdict_of_policy(&self) -> &'static str {
        match (self.is_blocked, self.denials.is_empty()) {
            (true, _) => "The policy is in the way, so nothing is written:",
            (false, false) => "The policy denies it with or without the changes:",
            (false, true) => "",
        }
    }
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::Raise => "raise",
            Self::Lower => "lower",
            Self::Keep => "keep",
            Self::Unknown => "unknown",
        }
    }
}

impl Setting {
    /// Such as `4096m -> 2048m`.
    fn values(&self) -> String {
        let declared = self.declared.as_deref().unwrap_or("unbounded");
        match self.proposed.as_deref().filter(|proposed| *proposed != declared) {
            Some(proposed) => format!("{declared} -> {proposed}"),
            None => declared.to_owned(),
        }
    }
}

const COST_HEADINGS: [&str; 6] =
    ["A RUN", "EXECUTORS", "DRIVER", "TIME", "CORE-HOURS", "GIB-HOURS"];

fn cost_rows(costs: &[Cost; 2]) -> impl Iterator<Item = [String; 6]> {
    let pod = |pod: Pod| format!("{} CPU, {}Mi", pod.cores, pod.memory);
    ["before", "after"].into_iter().zip(costs).map(move |(when, cost)| {
        let executors = Some(cost.executors)
            .filter(|it| *it > 0)
            .map(|count| format!("{count} x {}", pod(cost.executor)));
        let [executors, driver] =
            [executors, cost.driver.map(pod)].map(|it| it.unwrap_or("no pod".to_owned()));
        [
            when.to_owned(),
            executors,
            driver,
            format!("{:.0} s", cost.seconds),
            figure(cost.core_hours),
            figure(cost.gib_hours),
        ]
    })
}

/// With two digits at the least.
fn figure(amount: f64) -> String {
    let decimals = if amount > 0.0 { (1.0 - amount.log10().floor()).clamp(0.0, 4.0) } else { 0.0 };
    format!("{amount:.*}", decimals as usize)
}
