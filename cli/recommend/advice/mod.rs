//! What to do with each setting, and why. docs/recommend.md has the method.

mod count;
mod driver;
mod heap;
mod idle;
mod jvm;
mod notes;
mod overhead;
mod raises;

use serde::Serialize;

use super::declared::Role;
use super::job::Job;
use super::log::run::Run;
use crate::report::counted;

/// A smaller step is not worth a change, and would let noise move a size back and forth.
const LEAST_SAVING: f64 = 0.1;
/// A size is this much over the largest that failed.
const OVER_A_FAILURE: f64 = 1.25;
const MEBIBYTE: f64 = (1 << 20) as f64;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Raise,
    Lower,
    Keep,
    Unknown,
}

#[derive(Serialize)]
pub struct Setting {
    pub key: &'static str,
    pub verdict: Verdict,
    /// What is in effect, though it may be a default. `None` is no bound.
    pub declared: Option<String>,
    /// `None` where the verdict is unknown.
    pub proposed: Option<String>,
    pub evidence: String,
    /// It is kept, and must be written for that, since it would otherwise follow another.
    #[serde(skip)]
    pub is_pinned: bool,
}

impl Setting {
    fn keep(key: &'static str, declared: Option<String>, evidence: impl Into<String>) -> Self {
        let (proposed, evidence) = (declared.clone(), evidence.into());
        Self { key, verdict: Verdict::Keep, declared, proposed, evidence, is_pinned: false }
    }

    fn unknown(key: &'static str, declared: Option<String>, evidence: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unknown, proposed: None, ..Self::keep(key, declared, evidence) }
    }

    fn changed(self, verdict: Verdict, proposed: String) -> Self {
        Self { verdict, proposed: Some(proposed), ..self }
    }

    /// A size of `present` MiB, of which `need` would do. It comes down by at most half.
    fn towards(key: &'static str, present: u64, need: f64, evidence: &str) -> Self {
        let size = rounded(need).max(present.div_ceil(2));
        let keep = |more: &str| Self::keep(key, spelled(present), format!("{evidence}{more}"));
        if size as f64 > present as f64 * (1.0 - LEAST_SAVING) {
            return keep(" Less would save little, or leave too little room.");
        }
        keep(if size > rounded(need) { " It comes down by at most half in a step." } else { "" })
            .changed(Verdict::Lower, format!("{size}m"))
    }

    /// Its key and value, if it is to be written.
    pub fn change(&self) -> Option<(&str, &str)> {
        let is_written = self.is_pinned || matches!(self.verdict, Verdict::Raise | Verdict::Lower);
        self.proposed.as_deref().filter(|_| is_written).map(|value| (self.key, value))
    }
}

pub struct Advice {
    pub settings: Vec<Setting>,
    pub notes: Vec<String>,
    /// For fewer executors: how many, and the milliseconds that a run would then take.
    pub fewer: Option<(u32, i64)>,
}

impl Advice {
    pub fn changes(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.settings.iter().filter_map(Setting::change)
    }
}

struct Adviser<'a> {
    job: &'a Job,
    fewest_runs: usize,
    raises: Vec<Setting>,
}

pub fn of(job: &Job, fewest_runs: usize) -> Advice {
    let mut adviser = Adviser { job, fewest_runs, raises: raises::of(job, fewest_runs) };
    let (counts, fewer) = adviser.counts();
    // What executors hold between tasks is shared among them.
    let crowding = fewer
        .map_or(1.0, |(count, _)| f64::from(job.typical().slots.most_executors) / f64::from(count))
        .max(1.0);
    let worker = job.present.worker();
    let mut settings = vec![adviser.heap(worker, crowding)];
    settings.extend(adviser.python());
    if worker != Role::DRIVER || job.present.declared.has_driver_pod {
        settings.push(adviser.overhead(worker, &settings, crowding));
    }
    settings.extend(counts);
    if worker != Role::DRIVER {
        settings.push(adviser.driver_heap());
        settings.extend(
            job.present
                .declared
                .has_driver_pod
                .then(|| adviser.overhead(Role::DRIVER, &settings, 1.0)),
        );
    }
    let notes = notes::of(job, !adviser.raises.is_empty());
    for raise in std::mem::take(&mut adviser.raises) {
        match settings.iter_mut().find(|setting| setting.key == raise.key) {
            Some(setting) => *setting = raise,
            None => settings.push(raise),
        }
    }
    Advice { settings, notes, fewer }
}

impl<'a> Adviser<'a> {
    /// The runs from which a setting may be lowered. The error is why it stays as it is.
    fn enough(&self, runs: impl Iterator<Item = &'a Run>) -> Result<Vec<&'a Run>, String> {
        let runs: Vec<_> = runs.collect();
        if !self.raises.is_empty() || self.job.at_present().any(Run::ran_out_of_memory) {
            Err("Nothing is lowered while memory runs out at this size.".to_owned())
        } else if self.job.at_present().any(Run::lost_a_process) {
            Err("Nothing is lowered while its processes are killed, since memory may be why."
                .to_owned())
        } else if runs.len() < self.fewest_runs {
            let needed = counted(self.fewest_runs, "complete, successful run");
            Err(format!(
                "Lowering it takes {needed} at this size, and the logs have {}.",
                runs.len()
            ))
        } else {
            Ok(runs)
        }
    }

    /// As `enough`, for the runs that measure a size. Where too few do, `measure_with` would mend that.
    /// It gives every run at this size, since even one that failed shows what the job may need.
    fn measuring(
        &self,
        key: &'static str,
        present: u64,
        is_measured: impl Fn(&Run) -> bool,
        measure_with: &str,
    ) -> Result<Vec<&'a Run>, Setting> {
        if !is_measured(self.job.typical()) {
            let evidence = format!("The log does not measure it. Set {measure_with}.");
            return Err(Setting::unknown(key, spelled(present), evidence));
        }
        let runs = self.enough(self.job.sound_runs().filter(|run| is_measured(run)));
        runs.map_err(|evidence| Setting::keep(key, spelled(present), evidence))?;
        Ok(self.job.at_present().collect())
    }
}

fn spelled(mebibytes: u64) -> Option<String> {
    Some(format!("{mebibytes}m"))
}

fn rounded(mebibytes: f64) -> u64 {
    (mebibytes.ceil() as u64).next_multiple_of(32)
}

/// The largest of a figure over some runs, in MiB.
fn most(runs: &[&Run], bytes: impl Fn(&Run) -> i64) -> f64 {
    (runs.iter().map(|run| bytes(run)).max().unwrap_or(0) as f64 / MEBIBYTE).ceil()
}
