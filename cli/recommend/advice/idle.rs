//! How long a dynamic job keeps an executor that is idle.

use super::count::MOST_DELAY;
use super::{Adviser, Setting, Verdict};
use crate::recommend::declared::IDLE_TIMEOUT;
use crate::recommend::log::run::Run;

const SHORTEST_TIMEOUT: i64 = 10_000;
/// Of the executors' time, what a shorter timeout must save.
const LEAST_IDLE_SHARE: f64 = 0.1;
/// About what a new executor's pod takes to start.
const START_MILLISECONDS: i64 = 10_000;

impl Adviser<'_> {
    pub(super) fn idle_timeout(&self) -> Setting {
        let present = self.job.present.declared.milliseconds(IDLE_TIMEOUT, "s").unwrap_or(60_000);
        let (seconds, half) = (
            |time: i64| format!("{}s", time / 1000),
            (present / 2000 * 1000).max(SHORTEST_TIMEOUT),
        );
        let keep = |evidence| Setting::keep(IDLE_TIMEOUT, Some(seconds(present)), evidence);
        let runs = match self.enough(self.job.sound_runs()) {
            Ok(runs) => runs,
            Err(evidence) => return keep(evidence),
        };
        // One that stayed longer was kept for its shuffle files, its cache or the minimum.
        let freed = |run: &Run| {
            Vec::from_iter(
                run.idle
                    .iter()
                    .copied()
                    .filter(|(idle, _)| (half..present + present / 5).contains(idle)),
            )
        };
        let saved_share = |run: &Run| {
            freed(run).iter().map(|(idle, _)| idle - half).sum::<i64>() as f64
                / run.slots.executor_milliseconds.max(1) as f64
        };
        let restarts = |run: &Run| {
            freed(run)
                .iter()
                .filter(|(_, has_more_work)| *has_more_work)
                .count()
                .div_ceil(run.slots.most_executors.max(1) as usize)
        };
        let is_worth_it = |run: &&Run| {
            saved_share(run) >= LEAST_IDLE_SHARE
                && (restarts(run) as i64 * START_MILLISECONDS) as f64
                    <= run.period.length() as f64 * MOST_DELAY / 2.0
        };
        match half < present && runs.iter().all(is_worth_it) {
            true => {
                let evidence = format!(
                    "Half of it would free {:.0}% of the executors' time, in which they only wait to be released.",
                    100.0 * saved_share(self.job.typical())
                );
                keep(evidence).changed(Verdict::Lower, seconds(half))
            }
            false => keep(
                "A shorter one would free little, or make the job wait for new executors."
                    .to_owned(),
            ),
        }
    }
}
