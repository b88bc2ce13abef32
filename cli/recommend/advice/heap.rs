//! The heap in which tasks run.

use super::jvm::RESERVED;
use super::overhead::PROCESS_TREE;
use super::{Adviser, MEBIBYTE, OVER_A_FAILURE, Setting, most, raises, spelled};
use crate::recommend::declared::{POLLING, Role};
use crate::recommend::log::run::Run;

pub(super) const SMALLEST: f64 = 512.0;
/// Room for a tenth more input, and for the collector to work in, even if none of the peak was garbage.
pub(super) const OVER_PEAK: f64 = 1.2;
/// The Serial and Parallel collectors keep what lasts in two thirds of the heap.
const OVER_PEAK_IN_GENERATIONS: f64 = 1.7;
const OVER_STORAGE: f64 = 1.25;
/// A sort's index doubles as it grows.
const OVER_EXECUTION: f64 = 1.4;
/// Blocks are cached whole, so a cache can lose some well before its pool is full.
const FULL_POOL: f64 = 0.6;
/// G1 lets this much of a heap fill with garbage, so a peak follows the heap's size.
pub(super) const YOUNG_SHARE: f64 = 0.6;
const MOST_GC_SHARE: f64 = 0.2;

impl Adviser<'_> {
    /// With fewer executors, each may hold `crowding` times as much.
    pub(super) fn heap(&self, role: Role, crowding: f64) -> Setting {
        let (job, present) = (self.job, self.job.present.pod(role).heap);
        if let Some(pressure) = job.at_present().find_map(pressure) {
            return Setting::keep(
                role.heap,
                spelled(present),
                format!("It is held, since {pressure}."),
            );
        }
        let measure_with = format!("{POLLING}=1s and {PROCESS_TREE}=true");
        let runs = match self.measuring(role.heap, present, Run::is_measured_whole, &measure_with) {
            Ok(runs) => runs,
            Err(setting) => return setting,
        };
        let peak = most(&runs, |run| run.executors.peaks.heap);
        // What the pool is asked for does not follow the heap's size.
        let at_any_size = Vec::from_iter(job.comparable().map(|it| &it.run));
        let storage = most(&at_any_size, |run| run.executors.peaks.storage);
        let execution =
            most(&at_any_size, |run| run.executors.execution.max(run.executors.peaks.execution));

        let (share, usable) = (job.present.declared.pool_share(), self.usable_share(role, &runs));
        let margin =
            if self.is_under_g1(role, &runs) { OVER_PEAK } else { OVER_PEAK_IN_GENERATIONS };
        let pool = (storage * OVER_STORAGE + execution * OVER_EXECUTION) * crowding;
        let for_pool = ((RESERVED + pool / share) / usable.clamp(0.85, 1.0)).max(SMALLEST);
        let mut need = (peak * crowding * margin).max(for_pool);

        let mut evidence = format!(
            "The heap peaked at {peak}Mi, garbage included. Spark's pool had {storage}Mi of storage and {execution}Mi of execution memory."
        );
        let pressed = job.comparable().filter(|it| pressure(&it.run).is_some());
        if let Some(pressed) = pressed.map(|it| it.size.pod(role).heap).max() {
            evidence += &format!(" It was short of room at {pressed}m.");
            need = need.max(pressed as f64 * OVER_A_FAILURE);
        }
        let memory = if role == Role::DRIVER { raises::DRIVER_HEAP } else { raises::HEAP };
        let need = memory.above_failures(job, need, &mut evidence);
        let need = self.within_jvm(role, &runs, need, &mut evidence);
        let mut setting = Setting::towards(role.heap, present, need, &evidence);
        if setting.change().is_none()
            && need > 2.0 * for_pool
            && peak > present as f64 * YOUNG_SHARE
        {
            setting.evidence += " A trial run with -Xmn128m among its Java options would show how much was garbage.";
        }
        setting
    }
}

/// How a run that did not fail shows that its heap has no room to spare.
pub(super) fn pressure(run: &Run) -> Option<String> {
    let (usage, tasks) = (&run.executors, &run.tasks);
    let is_full = usage.peaks.unified as f64 > usage.pool as f64 * FULL_POOL && usage.pool > 0;
    if tasks.memory_bytes_spilled > 0 {
        Some(format!(
            "its tasks spilled {:.0}Mi",
            (tasks.memory_bytes_spilled as f64 / MEBIBYTE).ceil()
        ))
    } else if run.caches && run.has_cached_on_disk {
        Some("some of its cache went to disk".to_owned())
    } else if run.caches && is_full {
        Some("its cache nearly fills Spark's pool, and may have lost blocks".to_owned())
    } else if tasks.jvm_gc_time as f64 > tasks.executor_run_time as f64 * MOST_GC_SHARE {
        Some(format!(
            "collecting garbage takes {}% of its tasks' time",
            100 * tasks.jvm_gc_time / tasks.executor_run_time.max(1)
        ))
    } else {
        None
    }
}
