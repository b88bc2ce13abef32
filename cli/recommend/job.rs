//! A job: its runs, and those among them that were at its present size.

use std::collections::BTreeMap;

use super::declared::{
    CORES, DYNAMIC, Declared, IDLE_TIMEOUT, INSTANCES, MAXIMUM, PYSPARK, Pod, Role,
};
use super::log::run::Run;

pub struct Job {
    pub name: String,
    pub namespace: Option<String>,
    /// The oldest first. Never empty.
    pub runs: Vec<SizedRun>,
    /// Its last run's, unless its own file says otherwise.
    pub present: Size,
}

pub struct SizedRun {
    pub run: Run,
    pub size: Size,
}

#[derive(Clone)]
pub struct Size {
    pub declared: Declared,
    pub executor: Pod,
    pub driver: Pod,
}

impl Size {
    pub fn of(declared: Declared) -> Self {
        let [executor, driver] = declared.pods();
        Self { declared, executor, driver }
    }

    /// With some settings changed.
    pub fn with<'s>(&self, settings: impl Iterator<Item = (&'s str, &'s str)>) -> Self {
        let mut declared = self.declared.clone();
        settings.for_each(|(key, value)| declared.set(key, value));
        Self::of(declared)
    }

    pub fn pod(&self, role: Role) -> Pod {
        if role == Role::DRIVER { self.driver } else { self.executor }
    }

    /// Whose heap its tasks use.
    pub fn worker(&self) -> Role {
        if self.declared.is_local { Role::DRIVER } else { Role::EXECUTOR }
    }

    /// More tasks at once need more of one heap.
    pub fn tasks_at_once(&self) -> f64 {
        f64::from(self.declared.count(CORES).unwrap_or(1)) / self.declared.task_cpus()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let traits = |size: &Self| {
            let (declared, memory) = (&size.declared, |pod: Pod| [pod.heap, pod.overhead]);
            let sizes = (
                memory(size.executor),
                memory(size.driver),
                declared.mebibytes(PYSPARK),
                declared.off_heap(),
            );
            let counts = [INSTANCES, MAXIMUM].map(|key| declared.count(key));
            (
                sizes,
                counts,
                size.tasks_at_once(),
                declared.is_on(DYNAMIC),
                declared.milliseconds(IDLE_TIMEOUT, "s"),
            )
        };
        traits(self) == traits(other)
    }
}

impl Job {
    /// A log that comes twice is one run.
    pub fn gather(runs: Vec<SizedRun>) -> Vec<Self> {
        let mut jobs = BTreeMap::<_, BTreeMap<_, SizedRun>>::new();
        for sized in runs {
            let run = &sized.run;
            let runs = jobs.entry((run.name.clone(), run.namespace.clone())).or_default();
            let key = (run.period.start, run.id.clone());
            if runs.get(&key).is_none_or(|known| known.run.gap.is_some()) {
                runs.insert(key, sized);
            }
        }
        let job = |((name, namespace), runs): (_, BTreeMap<_, SizedRun>)| {
            let runs: Vec<_> = runs.into_values().collect();
            Some(Self { name, namespace, present: runs.last()?.size.clone(), runs })
        };
        jobs.into_iter().filter_map(job).collect()
    }

    pub fn at_present(&self) -> impl Iterator<Item = &Run> + Clone {
        self.runs.iter().filter(|it| it.size.is_same(&self.present)).map(|it| &it.run)
    }

    /// Those at any size, but for those with more tasks at once, whose needs say nothing of these.
    pub fn comparable(&self) -> impl Iterator<Item = &SizedRun> + Clone {
        self.runs.iter().filter(|it| it.size.tasks_at_once() <= self.present.tasks_at_once())
    }

    /// The complete and successful ones at its present size.
    pub fn sound_runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.at_present().filter(|run| run.is_sound())
    }

    /// The one that its cost and its chart are from.
    pub fn typical(&self) -> &Run {
        let last = &self.runs[self.runs.len() - 1].run;
        self.sound_runs().last().or(self.at_present().last()).unwrap_or(last)
    }
}
