//! What a job's pods take, before and after the advice.

use serde::Serialize;

use super::advice::Advice;
use super::declared::{DYNAMIC, Pod};
use super::job::{Job, Size, SizedRun};
use super::log::run::Run;

const HOUR: f64 = 3_600_000.0;

/// Of one run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    #[serde(skip)]
    pub executor: Pod,
    /// `None` where Spark makes it no pod.
    #[serde(skip)]
    pub driver: Option<Pod>,
    pub executors: u32,
    pub seconds: f64,
    pub core_hours: f64,
    pub gib_hours: f64,
}

impl Cost {
    /// `fewer` is a lower number of executors, with the milliseconds that the run then takes.
    fn of(run: &Run, size: &Size, fewer: Option<(u32, i64)>) -> Self {
        let (slots, length) = (&run.slots, run.period.length() as f64);
        let most = if size.declared.is_local { 0 } else { slots.most_executors };
        let (executors, time) =
            fewer.map_or((most, length), |(count, time)| (count.min(most), time as f64));
        let alive =
            slots.executor_milliseconds as f64 * f64::from(executors) / f64::from(most.max(1));
        // A dynamic job's work takes as many executor-hours, however few do it at once.
        let alive = match size.declared.is_on(DYNAMIC) {
            true => {
                alive * (1.0 - slots.busy_share())
                    + slots.executor_milliseconds as f64 * slots.busy_share()
            }
            false => alive * time / length.max(1.0),
        };
        let driver =
            (size.declared.has_driver_pod || size.declared.is_local).then_some(size.driver);
        let hours = |amount: fn(Pod) -> f64| {
            (amount(size.executor) * alive + driver.map_or(0.0, amount) * time) / HOUR
        };
        let (core_hours, gib_hours) =
            (hours(|pod| pod.cores), hours(|pod| pod.memory as f64 / 1024.0));
        Self {
            executor: size.executor,
            driver,
            executors,
            seconds: time / 1000.0,
            core_hours,
            gib_hours,
        }
    }

    pub fn before_and_after(job: &Job, advice: &Advice) -> [Self; 2] {
        let run = job.typical();
        [
            Self::of(run, &job.present, None),
            Self::of(run, &job.present.with(advice.changes()), advice.fewer),
        ]
    }
}

/// The GiB-hours that all its runs took for nothing: in idle slots, in heap that was never used, and
/// in runs that failed for want of memory.
pub fn waste(job: &Job) -> f64 {
    let of_run = |SizedRun { run, size }: &SizedRun| {
        let (pod, usage) = (size.pod(size.worker()), &run.executors);
        let unused = if usage.is_measured {
            (pod.heap as f64 - (usage.peaks.heap >> 20) as f64).max(0.0)
        } else {
            0.0
        };
        let used = run.slots.busy_share() * (1.0 - unused / pod.memory.max(1) as f64);
        Cost::of(run, size, None).gib_hours
            * if run.has_failed && run.ran_out_of_memory() { 1.0 } else { 1.0 - used }
    };
    job.runs.iter().map(of_run).sum()
}
