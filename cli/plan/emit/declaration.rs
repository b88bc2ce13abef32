//! The part of a conf that a PodGroup declares. The rest may hold secrets, and stays out.

use std::collections::HashSet;

use spark_sizing_policy::Verdict;

use crate::plan::conf::{Conf, NAME};
use crate::plan::job::Job;
use crate::plan::review::Reviewer;
use crate::problem::Problem;

/// The settings without which a size would differ, or a rule would find something new.
pub fn of(job: &Job, reviewer: &Reviewer) -> Result<Conf, Problem> {
    let mut job = Job { driver_template: None, executor_template: None, ..job.clone() };
    // The policy cannot read the file, and would say so of every group.
    job.conf.0.retain(|key, _| !key.ends_with(".podTemplateFile"));
    let whole = reviewer.verdict(&job, false)?;
    let (figures_of_whole, found) = (figures(&whole), rules(&whole));

    let keys: Vec<String> = job.conf.0.keys().cloned().collect();
    let mut candidates = vec![&keys[..]];
    while let Some(some) = candidates.pop() {
        let mut trial = job.clone();
        some.iter().for_each(|key| _ = trial.conf.0.remove(key));
        let verdict = reviewer.verdict(&trial, false)?;
        if figures(&verdict) == figures_of_whole && rules(&verdict).is_subset(&found) {
            job = trial;
        } else if some.len() > 1 {
            candidates.extend(some.chunks(some.len().div_ceil(2)));
        }
    }
    // Without the name, the group would be sized as if the job had no profile of its own.
    let nameless = Job { name: String::new(), ..job.clone() };
    if reviewer.verdict(&nameless, false)?.profile() != whole.profile() {
        job.conf.set(NAME, &job.name);
    }
    Ok(job.conf)
}

/// Each term of the sum, and the most executors.
fn figures(verdict: &Verdict) -> (Vec<(String, String)>, Option<u64>) {
    let terms = verdict.sum().into_iter().map(|term| (term.term, term.value));
    (terms.collect(), verdict.size().peak.map(|peak| peak.executors()))
}

fn rules(verdict: &Verdict) -> HashSet<&'static str> {
    verdict.findings().map(|finding| finding.rule()).collect()
}
