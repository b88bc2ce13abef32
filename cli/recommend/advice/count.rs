//! How many executors a job has, and how long a dynamic one keeps those that are idle.

use super::heap::pressure;
use super::{Adviser, Setting, Verdict};
use crate::recommend::declared::{
    DYNAMIC, IDLE_TIMEOUT, INITIAL, INSTANCES, MAXIMUM, MINIMUM, POLLING,
};
use crate::recommend::log::run::Run;
use crate::report::counted;

/// Of a run's time, what fewer executors may add.
const MOST_DELAY: f64 = 0.1;
/// A cache stays well under the share of its pool at which blocks may be lost.
const MOST_POOL_SHARE: f64 = 0.5;
const SHORTEST_TIMEOUT: i64 = 10_000;
/// Of the executors' time, what a shorter timeout must save.
const LEAST_IDLE_SHARE: f64 = 0.1;
/// About what a new executor's pod takes to start.
const START_MILLISECONDS: i64 = 10_000;

impl Adviser<'_> {
    /// Also gives a lower count, with the milliseconds that a run would then take.
    pub(super) fn counts(&self) -> (Vec<Setting>, Option<(u32, i64)>) {
        let declared = &self.job.present.declared;
        if declared.is_local {
            return (Vec::new(), None);
        } else if !declared.is_on(DYNAMIC) {
            let present =
                declared.count(INSTANCES).unwrap_or(self.job.typical().slots.most_executors);
            let (setting, fewer) = self.count(INSTANCES, Some(present), 1);
            return (vec![setting], fewer);
        }
        let at_the_start =
            [MINIMUM, INITIAL, INSTANCES].into_iter().filter_map(|key| declared.count(key));
        let (maximum, fewer) =
            self.count(MAXIMUM, declared.count(MAXIMUM), at_the_start.fold(1, u32::max));
        (vec![maximum, self.idle_timeout()], fewer)
    }

    fn count(
        &self,
        key: &'static str,
        present: Option<u32>,
        fewest: u32,
    ) -> (Setting, Option<(u32, i64)>) {
        let spelled = present.map(|count| count.to_string());
        let runs = match self.enough(self.job.sound_runs()) {
            Ok(runs) => runs,
            Err(evidence) => return (Setting::keep(key, spelled, evidence), None),
        };
        let typical = self.job.typical();
        let (most, slots) =
            (runs.iter().map(|run| run.slots.most_executors).max().unwrap_or(0), &typical.slots);
        let usage = format!(
            "At most {} of {} were busy at once, and {:.0}% on average.",
            slots.most_busy,
            counted(slots.most_executors * slots.each, "task slot"),
            100.0 * slots.busy_share()
        );
        if most == 0 || slots.task_milliseconds == 0 {
            return (Setting::unknown(key, spelled, "No executor ran a task."), None);
        }
        let is_soon_enough = |count: &u32| {
            runs.iter().all(|run| {
                run.slots
                    .delay_with(*count)
                    .is_some_and(|delay| delay as f64 <= run.period.length() as f64 * MOST_DELAY)
            })
        };
        let half = present.unwrap_or(most).div_ceil(2).max(fewest);
        let mut quick = (half..present.unwrap_or(most + 1).min(most.max(half) + 1))
            .filter(is_soon_enough)
            .peekable();
        let is_any_quick = quick.peek().is_some();
        let Some(count) = quick.find(|count| runs.iter().all(|run| fits(run, *count))) else {
            let setting = match is_any_quick {
                false => Setting::keep(
                    key,
                    spelled,
                    format!(
                        "{usage} Fewer would add over a tenth to its time, or be under its least."
                    ),
                ),
                true if typical.executors.is_measured || pressure(typical).is_some() => {
                    Setting::keep(
                        key,
                        spelled,
                        format!("{usage} Fewer might not have the memory that it needs."),
                    )
                }
                true => Setting::unknown(
                    key,
                    spelled,
                    format!(
                        "{usage} The log does not show whether fewer would have enough memory. Set {POLLING}=1s."
                    ),
                ),
            };
            return (setting, None);
        };
        let (before, after) = (
            typical.period.length(),
            typical.period.length() + slots.delay_with(count).unwrap_or(0),
        );
        let [seconds_before, seconds] = [before, after].map(|time| time as f64 / 1000.0);
        let evidence = format!(
            "{usage} With {count} it would take about {seconds:.0} s, in place of {seconds_before:.0} s."
        );
        (
            Setting::keep(key, spelled, evidence).changed(Verdict::Lower, count.to_string()),
            Some((count, after)),
        )
    }

    fn idle_timeout(&self) -> Setting {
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

/// Whether a run's memory would still do with this many executors.
fn fits(run: &Run, count: u32) -> bool {
    let (usage, slots) = (&run.executors, &run.slots);
    let crowding = f64::from(slots.most_executors) / f64::from(count);
    let is_sharing_more = slots.most_busy.div_ceil(count).min(slots.each)
        > slots.most_busy.div_ceil(slots.most_executors.max(1));
    match usage.is_measured {
        _ if crowding <= 1.0 => true,
        true if run.caches || is_sharing_more => {
            pressure(run).is_none()
                && usage.peaks.unified as f64 * crowding <= usage.pool as f64 * MOST_POOL_SHARE
        }
        true => true,
        // With no figures, only executors that were never needed can go.
        false => {
            !run.caches
                && slots.most_busy <= count * slots.each
                && (!is_sharing_more || usage.execution <= usage.pool / 2)
        }
    }
}
