//! How many executors a job has.

use super::heap::{OVER_PEAK, pressure};
use super::overhead::{OVER_RESIDENT, PROCESS_TREE};
use super::{Adviser, MEBIBYTE, Setting, Verdict};
use crate::recommend::declared::{
    DYNAMIC, INITIAL, INSTANCES, MAXIMUM, MINIMUM, POLLING, REQUIRED,
};
use crate::recommend::job::Size;
use crate::recommend::log::run::Run;
use crate::report::counted;

/// Of a run's time, what fewer executors may add.
pub(super) const MOST_DELAY: f64 = 0.1;
/// A cache stays well under the share of its pool at which blocks may be lost.
const MOST_POOL_SHARE: f64 = 0.5;

/// A lower count, with the milliseconds that a run would then take.
type Fewer = Option<(u32, i64)>;

impl Adviser<'_> {
    pub(super) fn counts(&self) -> (Vec<Setting>, Fewer) {
        let declared = &self.job.present.declared;
        if declared.is_local {
            (Vec::new(), None)
        } else if declared.is_on(DYNAMIC) {
            let floors = [&REQUIRED[..], &[MINIMUM, INITIAL, INSTANCES]].concat();
            let (maximum, fewer) = self.count(MAXIMUM, declared.count(MAXIMUM), &floors);
            (vec![maximum, self.idle_timeout()], fewer)
        } else {
            let present =
                declared.count(INSTANCES).unwrap_or(self.job.typical().slots.most_executors);
            let (setting, fewer) = self.count(INSTANCES, Some(present), &REQUIRED);
            (vec![setting], fewer)
        }
    }

    /// It goes under none of the settings in `floors`.
    fn count(&self, key: &'static str, present: Option<u32>, floors: &[&str]) -> (Setting, Fewer) {
        let (size, typical) = (&self.job.present, self.job.typical());
        let (spelled, slots) = (present.map(|count| count.to_string()), &typical.slots);
        let runs = match self.enough(self.job.sound_runs()) {
            Ok(runs) => runs,
            Err(evidence) => return (Setting::keep(key, spelled, evidence), None),
        };
        let usage = format!(
            "At its busiest it used {} of {}, and {:.0}% on average.",
            slots.most_busy,
            counted(slots.most_executors * slots.each, "task slot"),
            100.0 * slots.busy_share()
        );
        let keep =
            |why: &str| Setting::keep(key, spelled.clone(), format!("{usage} {why}").trim_end());

        let most = runs.iter().map(|run| run.slots.most_executors).max().unwrap_or(0);
        let (now, floors) = (present.unwrap_or(most), floors.iter());
        let barriers =
            runs.iter().map(|run| (run.widest_barrier.div_ceil(run.slots.each), "a barrier stage"));
        let floors = floors.filter_map(|key| Some((size.declared.count(key)?, *key)));
        let (floor, holder) = floors.chain(barriers).max().unwrap_or_default();
        let fewest = now.div_ceil(2).max(floor).max(1);
        let is_soon_enough = |count: &u32| {
            runs.iter().all(|run| {
                let allowed = run.period.length() as f64 * MOST_DELAY;
                run.slots.delay_with(*count).is_some_and(|delay| delay as f64 <= allowed)
            })
        };
        let quick = Vec::from_iter((fewest..now.min(most.max(fewest) + 1)).filter(is_soon_enough));
        let fitting =
            quick.iter().find(|count| self.job.at_present().all(|run| fits(run, size, **count)));
        let Some(&count) = fitting else {
            let setting = match () {
                () if now <= 1 => keep(""),
                () if floor >= now => keep(&format!("It needs {floor} for {holder}.")),
                () if quick.is_empty() => keep("Fewer would add over a tenth to its time."),
                () if typical.is_measured_whole() || pressure(typical).is_some() => {
                    keep("Fewer might not have the memory that it needs.")
                }
                () => {
                    let evidence = format!(
                        "{usage} The log does not show whether fewer would have enough memory. Set {POLLING}=1s and {PROCESS_TREE}=true."
                    );
                    Setting::unknown(key, spelled, evidence)
                }
            };
            return (setting, None);
        };
        let before = typical.period.length();
        let after = before + slots.delay_with(count).unwrap_or(0);
        let [seconds_before, seconds] = [before, after].map(|time| time as f64 / 1000.0);
        let setting = keep(&format!(
            "With {count} it would take about {seconds:.0} s, in place of {seconds_before:.0} s."
        ));
        (setting.changed(Verdict::Lower, count.to_string()), Some((count, after)))
    }
}

/// Whether a run's memory would still do with this many executors, each with more cache and more tasks.
fn fits(run: &Run, size: &Size, count: u32) -> bool {
    let (usage, slots, pod) = (&run.executors, &run.slots, size.executor);
    let crowding = f64::from(slots.most_executors) / f64::from(count);
    let tasks_each =
        |count: u32| f64::from(slots.most_busy.div_ceil(count.max(1)).clamp(1, slots.each));
    // Spark may have divided a stage among the slots, and would then give fewer slots larger tasks.
    let growth = if slots.widest_single_wave > count * slots.each { crowding } else { 1.0 };
    let sharing = growth.max(tasks_each(count) / tasks_each(slots.most_executors));
    if crowding <= 1.0 || (!run.caches && sharing <= 1.0 && usage.is_measured) {
        return true;
    } else if !run.is_measured_whole() {
        // With no figures, only executors that were never needed can go.
        return !run.caches && sharing <= 1.0 && slots.most_busy <= count * slots.each;
    }
    let (peaks, off_heap) = (usage.peaks, size.declared.off_heap().unwrap_or(0) as f64 * MEBIBYTE);
    let is_within = |bytes: i64, margin: f64, mebibytes: u64| {
        sharing <= 1.0 || bytes as f64 * sharing * margin <= mebibytes as f64 * MEBIBYTE
    };
    let beside_the_heap = peaks.non_heap + peaks.python_resident + peaks.other_resident;
    pressure(run).is_none()
        && peaks.unified as f64 * crowding <= usage.pool as f64 * MOST_POOL_SHARE
        && peaks.off_heap as f64 * crowding <= off_heap * MOST_POOL_SHARE
        && is_within(peaks.heap, OVER_PEAK, pod.heap)
        && is_within(beside_the_heap, OVER_RESIDENT, pod.overhead + pod.python)
}
