//! What a pod needs beside its heap: the rest of the JVM, and Python.

use super::{Adviser, Setting, Verdict, driver, most, raises, rounded, spelled};
use crate::recommend::declared::{CORES, POLLING, PYSPARK, Pod, Role};
use crate::recommend::log::run::{Peaks, Run};

pub(super) const PROCESS_TREE: &str = "spark.executor.processTreeMetrics.enabled";
/// Spark's own least.
const SMALLEST: f64 = 384.0;
pub(super) const OVER_RESIDENT: f64 = 1.25;
/// Threads' stacks and the collector's tables, which no figure of the JVM's counts.
const UNCOUNTED: f64 = 100.0;

impl Adviser<'_> {
    /// Its limit bounds each worker's address space, of which a log has only the sum.
    pub(super) fn python(&self) -> Option<Setting> {
        let declared = &self.job.present.declared;
        let present = declared.mebibytes(PYSPARK)?;
        let is_measured =
            |run: &Run| run.executors.is_measured && run.executors.peaks.python_virtual > 0;
        let runs = self.measuring(
            PYSPARK,
            present,
            is_measured,
            &format!("{POLLING}=1s and {PROCESS_TREE}=true"),
        );
        Some(runs.map_or_else(
            |setting| setting,
            |runs| {
                let mapped = most(&runs, |run| run.executors.peaks.python_virtual);
                let mut evidence = format!("Python's workers mapped at most {mapped}Mi together.");
                let need = mapped * f64::from(declared.count(CORES).unwrap_or(1)) * OVER_RESIDENT;
                let need = raises::PYTHON.above_failures(self.job, need, &mut evidence);
                Setting::towards(PYSPARK, present, need, &evidence)
            },
        ))
    }

    /// `others` are what is proposed for the rest of the pod.
    pub(super) fn overhead(&self, role: Role, others: &[Setting], crowding: f64) -> Setting {
        let (job, key, pod) = (self.job, role.overhead, self.job.present.pod(role));
        let resized = job.present.with(others.iter().filter_map(Setting::change)).pod(role);
        let is_measured =
            |run: &Run| run.usage(role).is_measured && run.usage(role).peaks.jvm_resident > 0;
        let measure_with = match role == job.present.worker() {
            true => format!("{POLLING}=1s and {PROCESS_TREE}=true"),
            false => format!("{PROCESS_TREE}=true, {}", driver::MEASURE_WITH),
        };
        let runs = match self.measuring(key, pod.overhead, is_measured, &measure_with) {
            Ok(runs) => runs,
            Err(setting) => return held_at(setting, pod, resized),
        };
        let mebibytes = |bytes: fn(Peaks) -> i64| most(&runs, |run| bytes(run.usage(role).peaks));
        let python = mebibytes(|it| it.python_resident + it.other_resident);
        let beyond = (python * crowding - resized.python as f64).max(0.0);
        // The part of the heap that was ever touched lies between its peak and its size.
        let apart = pod.memory.saturating_sub(pod.overhead + pod.python) as f64;
        let least = (mebibytes(|it| it.non_heap + it.direct) + UNCOUNTED)
            .max(mebibytes(|it| it.jvm_resident) - apart);
        let at_most = mebibytes(|it| it.jvm_resident - it.heap).max(least);
        let mut evidence = format!(
            "Beside its heap the JVM had {least}Mi to {at_most}Mi resident, and other processes {python}Mi."
        );
        if resized.heap < pod.heap && least + beyond > pod.overhead as f64 {
            evidence += " That fitted only while the heap was not full.";
            let proposed = format!("{}m", rounded((least + beyond) * OVER_RESIDENT));
            return Setting::keep(key, spelled(pod.overhead), evidence)
                .changed(Verdict::Raise, proposed);
        }
        let mut need = ((at_most + beyond) * OVER_RESIDENT).max(SMALLEST);
        if role == Role::EXECUTOR {
            need = raises::OVERHEAD.above_failures(job, need, &mut evidence);
        }
        let setting = Setting::towards(key, pod.overhead, need, &evidence);
        if setting.change().is_none()
            && (need..pod.overhead as f64).contains(&(resized.overhead as f64))
        {
            evidence += &format!(" It follows the heap to {}m, which is enough.", resized.overhead);
            return Setting::keep(key, spelled(pod.overhead), evidence);
        }
        held_at(setting, pod, resized)
    }
}

/// An overhead that is a share of the heap must be stated, if it is to stay as the heap comes down.
fn held_at(setting: Setting, pod: Pod, resized: Pod) -> Setting {
    if resized.overhead >= pod.overhead || setting.change().is_some() {
        return setting;
    }
    let evidence = format!("It would shrink with the heap, so it is stated. {}", setting.evidence);
    Setting { is_pinned: true, ..Setting::keep(setting.key, spelled(pod.overhead), evidence) }
}
