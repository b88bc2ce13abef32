//! Adds a log's events up, one at a time.

use std::collections::{BTreeSet, HashMap};

use super::broadcasts::Broadcasts;
use super::events::{Event, Peaks, StageInfo, TaskEnd, TaskInfo, TaskMetrics};
use super::failure::{Failure, is_cancellation};
use super::run::{Gap, Run, Totals, Usage};
use super::slots::{self, Period, Slots};
use crate::recommend::declared::Declared;
use crate::recommend::naming;

const DRIVER: &str = "driver";
/// With samples a heartbeat apart, this many are needed.
const FEWEST_SPARSE_SAMPLES: i64 = 30;
const FEWEST_DRIVER_SAMPLES: i64 = 3;
const DENSE_MILLISECONDS: i64 = 2000;
/// In the names of the steps that run in Python.
const PYTHON_SIGNS: [&str; 3] = ["Python", "Pandas", "InArrow"];

#[derive(Default)]
pub struct Reading {
    pub events: u64,
    declared: Declared,
    start: Option<(String, String, i64)>,
    scheduled_name: Option<String>,
    namespace: Option<String>,
    end: Option<i64>,
    last_time: i64,
    has_settings: bool,
    has_failed: bool,
    /// The code may catch that error, and go on to other work.
    has_last_query_failed: bool,
    failures: BTreeSet<Failure>,
    totals: Totals,
    executors: HashMap<String, Executor>,
    open_stages: HashMap<[i64; 2], OpenStage>,
    stages: Vec<slots::Stage>,
    usage: Usage,
    driver: Usage,
    sampled_milliseconds: i64,
    driver_samples: i64,
    idle: Vec<(i64, bool)>,
    uses_python: bool,
    caches: bool,
    has_cached_on_disk: bool,
    largest_result: i64,
    broadcasts: Broadcasts,
    widest_barrier: usize,
}

struct Executor {
    added: i64,
    removed: Option<i64>,
    cores: u32,
    is_default: bool,
    busy_until: i64,
}

#[derive(Default)]
struct OpenStage {
    submitted: i64,
    is_barrier: bool,
    tasks: Vec<Period>,
    /// The largest of the tasks' execution memory, as many as one executor runs at once.
    execution: Vec<i64>,
    result: i64,
}

impl Reading {
    pub fn has_started(&self) -> bool {
        self.start.is_some() && self.has_settings
    }

    pub fn add(&mut self, event: Event) {
        self.events += 1;
        let time = event.time.unwrap_or_default();
        self.last_time = self.last_time.max(time);
        self.add_known(event, time);
    }

    /// `None` where it lacks a field that its kind has.
    fn add_known(&mut self, event: Event, time: i64) -> Option<()> {
        match event.kind.rsplit("SparkListener").next()? {
            "TaskEnd" => {
                let stage = [event.stage?, event.attempt?];
                let (metrics, peaks) =
                    (event.task_metrics.unwrap_or_default(), event.peaks.unwrap_or_default());
                let open = self.open_stages.get_mut(&stage);
                if let Some(open) = open.filter(|_| event.task_type != Some("ShuffleMapTask")) {
                    open.result = open.result.saturating_add(metrics.result);
                }
                self.add_task(stage, &event.task?, event.task_end?, &metrics, peaks);
            }
            "LogStart" => self.declared.version = event.version,
            "EnvironmentUpdate" => {
                let properties =
                    event.properties?.into_iter().map(|(key, it)| (key, it.into())).collect();
                self.has_settings = true;
                self.declared.take_from(&properties);
                self.declared.java_version = event.jvm.and_then(|jvm| jvm.major_version());
                (self.scheduled_name, self.namespace) = naming::in_properties(&properties);
            }
            "ResourceProfileAdded" if event.profile == Some(0) => {
                self.declared.fall_back_on_heap(event.requests?.get("memory")?.amount as u64);
            }
            "ApplicationStart" => {
                self.start = Some((event.name?.into(), event.id.unwrap_or_default(), time))
            }
            "ApplicationEnd" => {
                self.end = Some(time);
                self.has_failed |= event.exit_code.is_some_and(|code| code != 0);
            }
            "ExecutorAdded" => {
                let info = event.executor_info?;
                let (cores, is_default) = (info.cores, info.profile == 0);
                let executor =
                    Executor { added: time, removed: None, cores, is_default, busy_until: time };
                self.executors.insert(event.executor?, executor);
            }
            "ExecutorRemoved" if self.end.is_none() => {
                let id = event.executor?;
                self.add_failure(
                    &id,
                    Failure::of(&String::from(event.removal.unwrap_or_default())),
                );
                let executor = self.executors.get_mut(&id).filter(|it| it.removed.is_none())?;
                executor.removed = Some(time);
            }
            "BlockManagerAdded" => {
                let id = event.block_manager?.executor;
                if self.runs_tasks(&id) {
                    self.usage.pool = event.pool?;
                } else if id == DRIVER {
                    self.driver.pool = event.pool?;
                }
            }
            "BlockUpdated" => {
                self.has_cached_on_disk |=
                    event.block.is_some_and(|it| it.id.starts_with("rdd_") && it.disk_bytes > 0);
            }
            "StageSubmitted" => self.open_stage(&*event.stage_info?),
            "StageCompleted" => {
                let info = event.stage_info?;
                self.close_stage([info.id, info.attempt], info.completed.unwrap_or(self.last_time));
            }
            "StageExecutorMetrics" => self.add_peaks(&event.executor?, event.peaks?),
            "ExecutorMetricsUpdate" if event.executor.as_deref() == Some(DRIVER) => {
                event.heartbeat?.iter().for_each(|it| self.add_peaks(DRIVER, it.peaks));
            }
            "JobEnd" => {
                self.has_last_query_failed = false;
                let result = event.job_result.filter(|it| it.result != "JobSucceeded")?;
                let text =
                    String::from(result.exception.and_then(|it| it.message).unwrap_or_default());
                self.has_failed |= !is_cancellation(&text);
                self.failures.extend(Failure::of_job(&text));
            }
            "SQLExecutionStart" | "SQLAdaptiveExecutionUpdate" => {
                self.broadcasts.add_plan(event.plan?.get());
            }
            "DriverAccumUpdates" => self.broadcasts.add_updates(&event.driver_updates?),
            "SQLExecutionEnd" => {
                let text = String::from(event.query_error.unwrap_or_default());
                self.has_last_query_failed = !text.is_empty();
                self.failures.extend(Failure::of_job(&text));
            }
            _ => {}
        }
        Some(())
    }

    fn runs_tasks(&self, executor: &str) -> bool {
        (executor == DRIVER) == self.declared.is_local
            && self.executors.get(executor).is_none_or(|it| it.is_default)
    }

    fn slots_each(&self, cores: u32) -> u32 {
        ((f64::from(cores) / self.declared.task_cpus()) as u32).clamp(1, 4096)
    }

    fn add_failure(&mut self, executor: &str, failure: Option<Failure>) {
        let failure = failure.map(|failure| match failure {
            _ if self.runs_tasks(executor) || !failure.is_of_memory() => failure,
            _ => Failure::InProfile,
        });
        self.failures.extend(failure);
    }

    fn open_stage(&mut self, info: &StageInfo) {
        let is_pythons = |name: &String| PYTHON_SIGNS.iter().any(|sign| name.contains(sign));
        self.uses_python |=
            info.datasets.iter().any(|it| is_pythons(&it.name) || is_pythons(&it.scope));
        self.caches |= info.datasets.iter().any(|it| it.level.is_in_memory);
        let submitted = info.submitted.unwrap_or(self.last_time);
        let is_barrier = info.datasets.iter().any(|it| it.is_barrier);
        let stage = OpenStage { submitted, is_barrier, ..OpenStage::default() };
        self.open_stages.insert([info.id, info.attempt], stage);
    }

    fn add_task(
        &mut self,
        stage: [i64; 2],
        task: &TaskInfo,
        end: TaskEnd,
        metrics: &TaskMetrics,
        peaks: Peaks,
    ) {
        self.totals.add(&end.reason, metrics);
        let text = || {
            [end.description, end.details].map(|it| String::from(it.unwrap_or_default())).join("\n")
        };
        // A failed fetch has the text of another executor's error, so it is left out.
        let failure = match &*end.reason {
            // It was added as it first ended.
            "Resubmitted" => return,
            "ExceptionFailure" => Failure::of_exception(&end.class.unwrap_or_default(), &text()),
            "ExecutorLostFailure" => Failure::of(&text()),
            _ => None,
        };
        self.add_failure(&task.executor, failure);
        let period = Period { start: task.launched, end: task.finished };
        self.last_time = self.last_time.max(period.end);
        if self.runs_tasks(&task.executor) {
            self.add_usage(stage, &task.executor, period, metrics, peaks);
        }
    }

    fn add_usage(
        &mut self,
        stage: [i64; 2],
        id: &str,
        period: Period,
        metrics: &TaskMetrics,
        peaks: Peaks,
    ) {
        self.usage.peaks = self.usage.peaks.max(peaks);
        let mut cores = 1;
        if let Some(executor) = self.executors.get_mut(id) {
            let idle = period.start - executor.busy_until;
            self.idle.extend((idle > DENSE_MILLISECONDS).then_some((idle, true)));
            (executor.busy_until, cores) = (executor.busy_until.max(period.end), executor.cores);
        }
        let slots = self.slots_each(cores) as usize;
        let Some(stage) = self.open_stages.get_mut(&stage) else { return };
        stage.tasks.push(period);
        let place = stage.execution.partition_point(|larger| *larger >= metrics.execution);
        stage.execution.insert(place, metrics.execution);
        stage.execution.truncate(slots);
        if peaks.heap > 0 {
            self.sampled_milliseconds += period.length();
        }
    }

    fn add_peaks(&mut self, executor: &str, peaks: Peaks) {
        if executor == DRIVER {
            self.driver.peaks = self.driver.peaks.max(peaks);
            self.driver_samples += i64::from(peaks.heap > 0);
        }
        if self.runs_tasks(executor) {
            self.usage.peaks = self.usage.peaks.max(peaks);
        }
    }

    fn close_stage(&mut self, id: [i64; 2], end: i64) {
        let Some(OpenStage { submitted, is_barrier, mut tasks, execution, result }) =
            self.open_stages.remove(&id)
        else {
            return;
        };
        self.usage.execution =
            self.usage.execution.max(execution.into_iter().fold(0, i64::saturating_add));
        self.widest_barrier = self.widest_barrier.max(if is_barrier { tasks.len() } else { 0 });
        self.largest_result = self.largest_result.max(result);
        tasks.shrink_to_fit();
        self.stages.push(slots::Stage { period: Period { start: submitted, end }, tasks });
    }

    pub fn finish(mut self, file: String, gap: Option<Gap>) -> Run {
        let (name, id, start) = self.start.take().unwrap_or_default();
        let period = Period { start, end: self.end.unwrap_or(self.last_time) };
        for id in Vec::from_iter(self.open_stages.keys().copied()) {
            self.close_stage(id, period.end);
        }
        let own: Vec<_> = self.executors.values().filter(|it| it.is_default).collect();
        let lives: Vec<_> = own
            .iter()
            .map(|it| Period { start: it.added, end: it.removed.unwrap_or(period.end) })
            .collect();
        self.idle
            .extend(own.iter().zip(&lives).map(|(it, life)| (life.end - it.busy_until, false)));
        let each = self.slots_each(own.iter().map(|it| it.cores).max().unwrap_or(1));
        let slots = Slots::of(period, &lives, each, self.stages);

        // With no polling, each heartbeat is a sample.
        let is_long = period.length() >= FEWEST_SPARSE_SAMPLES * self.declared.heartbeat();
        let is_measured = (self.declared.polling().is_some() || is_long)
            && 2 * self.sampled_milliseconds >= slots.task_milliseconds.max(1);
        let is_driver_polled = self.declared.driver_polling() <= DENSE_MILLISECONDS
            && self.driver_samples >= FEWEST_DRIVER_SAMPLES;
        let is_driver_measured = is_driver_polled || self.driver_samples >= FEWEST_SPARSE_SAMPLES;
        // Every `OutOfMemoryError` ends an executor alike.
        if [Failure::Buffers, Failure::OtherMemory].iter().any(|it| self.failures.contains(it)) {
            self.failures.remove(&Failure::OutOfMemoryExit);
        }
        Run {
            file,
            id,
            name: naming::job(self.scheduled_name.as_deref().unwrap_or(&name)),
            namespace: self.namespace,
            period,
            gap: gap.or(self.end.is_none().then_some(Gap::CutShort)),
            has_failed: self.has_failed || self.has_last_query_failed,
            failures: self.failures,
            tasks: self.totals,
            executors: Usage { is_measured, ..self.usage },
            driver: Usage { is_measured: is_driver_measured, ..self.driver },
            slots,
            idle: self.idle,
            has_other_profiles: own.len() < self.executors.len(),
            uses_python: self.uses_python || self.usage.peaks.python_resident > 0,
            caches: self.caches,
            has_cached_on_disk: self.has_cached_on_disk,
            largest_result: self.largest_result,
            largest_broadcast: self.broadcasts.largest,
            widest_barrier: self.widest_barrier as u32,
            declared: self.declared,
        }
    }
}
