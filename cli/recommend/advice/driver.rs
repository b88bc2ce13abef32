//! The driver's heap.

use super::heap::SMALLEST;
use super::{Adviser, Setting, most, raises};
use crate::recommend::declared::Role;
use crate::recommend::log::run::Run;

pub(super) const MEASURE_WITH: &str =
    "spark.eventLog.logStageExecutorMetrics=true and spark.executor.heartbeatInterval=1s";
/// It is sampled less often than an executor.
const OVER_PEAK: f64 = 1.35;
/// Results and broadcasts are held as bytes and as objects at once, between two samples.
const OVER_RESULTS: f64 = 2.0;
const AT_REST: f64 = 256.0;

impl Adviser<'_> {
    pub(super) fn driver_heap(&self) -> Setting {
        let (key, present) = (Role::DRIVER.heap, self.job.present.driver.heap);
        let runs = match self.measuring(key, present, |run| run.driver.is_measured, MEASURE_WITH) {
            Ok(runs) => runs,
            Err(setting) => return setting,
        };
        let (peak, results) =
            (most(&runs, |run| run.driver.peaks.heap), most(&runs, |run| run.largest_result));
        // Where nothing is cached, what executors store is what the driver built and sent them.
        let broadcasts = most(&runs, |run| {
            let stored = if run.caches { 0 } else { run.executors.peaks.storage };
            stored.max(run.driver.peaks.storage).max(run.largest_broadcast)
        });
        let mut evidence = format!(
            "The heap peaked at {peak}Mi. One stage sent it at most {results}Mi of results, and its broadcasts took {broadcasts}Mi."
        );
        let between_samples = for_results(runs.iter().copied()) + broadcasts * OVER_RESULTS;
        let need = (peak * OVER_PEAK).max(between_samples).max(SMALLEST);
        let need = raises::DRIVER_HEAP.above_failures(self.job, need, &mut evidence);
        let need = self.within_jvm(Role::DRIVER, &runs, need, &mut evidence);
        Setting::towards(key, present, need, &evidence)
    }
}

/// The MiB of heap that takes the largest of these runs' results.
pub(super) fn for_results<'r>(runs: impl Iterator<Item = &'r Run>) -> f64 {
    AT_REST + most(&Vec::from_iter(runs), |run| run.largest_result) * OVER_RESULTS
}
