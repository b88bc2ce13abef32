//! How busy a run's executors were, and how long it would take with fewer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The counts that are tried, from half of the run's to all of it.
const MOST_COUNTS: u32 = 16;
const TIMELINE_STEPS: usize = 120;

/// In milliseconds since 1970.
#[derive(Clone, Copy)]
pub struct Period {
    pub start: i64,
    pub end: i64,
}

impl Period {
    pub fn length(self) -> i64 {
        (self.end - self.start).max(0)
    }
}

pub struct Stage {
    pub period: Period,
    pub tasks: Vec<Period>,
}

#[derive(Default)]
pub struct Slots {
    pub most_executors: u32,
    pub each: u32,
    pub most_busy: u32,
    /// The most tasks of a stage that had about one for each slot, or fewer.
    pub widest_single_wave: u32,
    pub executor_milliseconds: i64,
    pub task_milliseconds: i64,
    /// The milliseconds that each smaller number of executors would add, the smallest first.
    pub delays: Vec<(u32, i64)>,
    /// The average number of slots, and of busy ones, in each of the run's equal steps.
    pub timeline: Vec<[f32; 2]>,
}

impl Slots {
    /// `each` is how many tasks an executor runs at once.
    pub fn of(run: Period, executors: &[Period], each: u32, mut stages: Vec<Stage>) -> Self {
        stages.retain(|stage| !stage.tasks.is_empty());
        stages.sort_by_key(|stage| stage.period.start);
        stages.iter_mut().for_each(|stage| stage.tasks.sort_by_key(|task| task.start));
        let tasks = || stages.iter().flat_map(|stage| &stage.tasks);
        let most_executors = most_at_once(executors.iter());
        let as_it_ran = delay(&stages, most_executors.max(1) * each);
        let counts = (most_executors.div_ceil(2).max(1)..most_executors)
            .step_by(most_executors.div_ceil(2 * MOST_COUNTS).max(1) as usize);
        let (slots, busy) = (averages(run, executors.iter()), averages(run, tasks()));
        let widths = stages.iter().map(|stage| stage.tasks.len() as u32);
        // Spark rounds the size of each share down, which leaves a few tasks over.
        let one_wave = most_executors * each + (most_executors * each).div_ceil(4);
        Self {
            widest_single_wave: widths.filter(|width| *width <= one_wave).max().unwrap_or(0),
            most_executors,
            each,
            most_busy: most_at_once(tasks()).min(most_executors * each),
            executor_milliseconds: executors.iter().map(|it| it.length()).sum(),
            task_milliseconds: tasks().map(|it| it.length()).sum(),
            delays: counts
                .map(|count| (count, (delay(&stages, count * each) - as_it_ran).max(0)))
                .collect(),
            timeline: slots
                .iter()
                .zip(busy)
                .map(|(executors, busy)| [executors * each as f32, busy])
                .collect(),
        }
    }

    pub fn busy_share(&self) -> f64 {
        (self.task_milliseconds as f64
            / (self.executor_milliseconds * i64::from(self.each)).max(1) as f64)
            .min(1.0)
    }

    /// `None` for fewer than were tried.
    pub fn delay_with(&self, executors: u32) -> Option<i64> {
        let tried = self.delays.iter().rfind(|(count, _)| *count <= executors);
        if executors >= self.most_executors { Some(0) } else { tried.map(|(_, delay)| *delay) }
    }
}

/// Replays the tasks on this many slots, and gives how much later the last stage ends. A stage waits for
/// all those that had ended when it was submitted, and then for as long as the driver took.
fn delay(stages: &[Stage], slots: u32) -> i64 {
    let mut free: BinaryHeap<_> = (0..slots).map(|_| Reverse(i64::MIN)).collect();
    // The real end of each stage with its replayed one, and the latest of those that are past.
    let (mut running, mut past) = (BinaryHeap::<Reverse<(i64, i64)>>::new(), (0, 0));
    let latest = |one: (i64, i64), other: (i64, i64)| (one.0.max(other.0), one.1.max(other.1));
    for Stage { period, tasks } in stages {
        while let Some(Reverse(ends)) =
            running.peek().copied().filter(|Reverse(ends)| ends.0 <= period.start)
        {
            past = latest(past, ends);
            running.pop();
        }
        let (ready, mut ends) = (tasks[0].start + past.1 - past.0, (0, 0));
        for task in tasks {
            let mut slot = free.peek_mut().expect("there is a slot");
            slot.0 = slot.0.max(ready) + task.length();
            ends = latest(ends, (task.end, slot.0));
        }
        running.push(Reverse(ends));
    }
    let ends = running.into_iter().fold(past, |past, Reverse(ends)| latest(past, ends));
    ends.1 - ends.0
}

fn most_at_once<'p>(periods: impl Iterator<Item = &'p Period>) -> u32 {
    let (mut starts, mut ends): (Vec<_>, Vec<_>) = periods.map(|it| (it.start, it.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let at_once = |(before, start): (usize, &i64)| {
        (before + 1).saturating_sub(ends.partition_point(|end| end <= start))
    };
    starts.iter().enumerate().map(at_once).max().unwrap_or(0) as u32
}

fn averages<'p>(run: Period, periods: impl Iterator<Item = &'p Period>) -> Vec<f32> {
    let place =
        |time: i64| (time - run.start) as f64 * TIMELINE_STEPS as f64 / run.length().max(1) as f64;
    let mut steps = vec![0.0; TIMELINE_STEPS];
    for period in periods {
        let (start, end) = (place(period.start), place(period.end));
        for (index, step) in
            steps.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
        {
            *step += (end.min(index as f64 + 1.0) - start.max(index as f64)).max(0.0) as f32;
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_run_in_whole_waves_and_a_later_stage_waits() {
        let period = |start, end| Period { start, end };
        let stage = |start, tasks| Stage {
            period: period(start, start + 10),
            tasks: vec![period(start, start + 10); tasks],
        };
        let slots =
            Slots::of(period(0, 40), &[period(0, 40); 4], 1, vec![stage(1, 4), stage(20, 3)]);
        assert_eq!((slots.most_busy, &slots.delays[..]), (4, &[(2, 20), (3, 10)][..]));
    }
}
