//! Puts a job through what a cluster would: first its PodGroup, then its conf.

use serde_json::Value;
use spark_sizing_policy::{Finding, Policy, Status, Submission, Verdict};

use super::conf::{Conf, NAME};
use super::job::{APPLICATION_ID, Job};
use crate::admission::{Admission, BY_PROFILE, BY_SELECTOR, admit, missing_labels};
use crate::input::entry::Entry;
use crate::input::item::Item;
use crate::offline::namespace::Namespaces;
use crate::offline::{Index, Offline};
use crate::policy::Policies;
use crate::problem::Problem;

pub struct Reviewer<'r> {
    policies: Policies,
    cluster: Vec<Entry>,
    namespaces: &'r Namespaces,
}

pub struct Reviewed {
    pub job: Job,
    /// Of the conf. It has the job's sizes.
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub settings: String,
}

impl Reviewed {
    pub fn status(&self) -> Status {
        self.findings.iter().map(Finding::status).max().unwrap_or(Status::Passed)
    }
}

impl<'r> Reviewer<'r> {
    pub fn new(
        policies: Option<Policies>,
        cluster: Vec<Entry>,
        namespaces: &'r Namespaces,
    ) -> Self {
        let policies = policies.unwrap_or_else(|| Policies::defaults(&cluster));
        Self { policies, cluster, namespaces }
    }

    pub fn review(&mut self, mut job: Job, group: Option<Value>) -> Result<Reviewed, Problem> {
        let mut findings = match group {
            Some(group) => self.store(group, &job)?,
            None => Vec::new(),
        };
        let verdict = self.verdict(&job, false)?;
        if self.selected(&job, &Offline::new(&self.index()))?.is_empty() {
            job.notes.push("No policy selects this job, so nothing is judged.".to_owned());
        } else {
            // A group that declares the conf has already been told of its faults.
            let new = verdict.findings().filter(|it| findings.iter().all(|old| !same(old, it)));
            findings.extend(new.collect::<Vec<_>>());
        }
        Ok(Reviewed { job, verdict, findings, settings: self.policies.description.clone() })
    }

    /// Admits a PodGroup, which then answers look-ups as the policy leaves it.
    fn store(&mut self, group: Value, job: &Job) -> Result<Vec<Finding>, Problem> {
        let mut item = Item::new(group, &job.namespace);
        let mut findings = Vec::new();
        match admit(&item, &self.policies, &Offline::new(&self.index())) {
            Admission::Judged(verdict, patched) => {
                findings.extend(verdict.findings());
                item = patched.map_or(item, |json| Item::of_json(json, false, &job.namespace));
            }
            Admission::NeedsLabels(what) => return Err(unlabelled(what, job)),
            Admission::NotSparks | Admission::Unselected => {}
        }
        self.cluster.push(Entry::made(&item));
        Ok(findings)
    }

    /// That of the first policy that selects the job, unless a later one denies what it leaves.
    pub fn verdict(&self, job: &Job, is_rewritten: bool) -> Result<Verdict, Problem> {
        let index = self.index();
        let offline = Offline::new(&index);
        let selected = self.selected(job, &offline)?;
        let first = selected.first().copied().unwrap_or(self.policies.first());
        let verdict = submit(job, first, is_rewritten, &offline)?;
        for policy in selected.iter().skip(1) {
            let later = submit(&repaired(job, &verdict), policy, false, &offline)?;
            if later.status() == Status::Denied && verdict.status() != Status::Denied {
                return Ok(later);
            }
        }
        Ok(verdict)
    }

    fn selected(&self, job: &Job, offline: &Offline) -> Result<Vec<&Policy>, Problem> {
        let config_map = Item::of_conf(&job.conf.to_string(), &job.namespace);
        self.policies.for_item(&config_map, offline).ok_or_else(|| unlabelled(BY_SELECTOR, job))
    }

    fn index(&self) -> Index<'_> {
        Index::new(&self.cluster, self.namespaces)
    }
}

/// The settings that the verdict's repairs write.
pub fn repairs(verdict: &Verdict) -> Conf {
    let added = verdict.patched().and_then(|json| {
        let item = Item::of_json(json.to_owned(), false, "");
        Conf::parse(item.conf().rsplit_once(&last_line())?.1).ok()
    });
    added.unwrap_or_default()
}

/// The job with the conf that the verdict leaves.
pub fn repaired(job: &Job, verdict: &Verdict) -> Job {
    let mut job = job.clone();
    job.conf.0.extend(repairs(verdict).0);
    job
}

/// Of a conf that is submitted. The repairs follow it.
fn last_line() -> String {
    format!("\nspark.app.id={APPLICATION_ID}\n")
}

fn submit(
    job: &Job,
    policy: &Policy,
    is_rewritten: bool,
    offline: &Offline,
) -> Result<Verdict, Problem> {
    let mut named = job.conf.clone();
    named.set(NAME, &job.name);
    let conf = named.to_string() + &last_line();
    let [driver, executor] =
        [&job.driver_template, &job.executor_template].map(|it| it.as_ref().map(Value::to_string));
    let mut submission = Submission::new(&conf, &job.namespace);
    submission.driver_template = driver.as_deref();
    submission.executor_template = executor.as_deref();
    submission.spark_version = job.spark_version.as_deref();
    submission.is_rewritten = is_rewritten;
    match policy.review_submission(&submission, offline) {
        Ok(verdict) if verdict.lacks_namespace() => Err(unlabelled(BY_PROFILE, job)),
        Ok(verdict) => Ok(verdict),
        Err(error) => Err(Problem::new("podTemplateFile", error)),
    }
}

fn same(one: &Finding, other: &Finding) -> bool {
    one.message() == other.message()
}

fn unlabelled(what: &str, job: &Job) -> Problem {
    Problem::new("--policy", missing_labels(what, &job.namespace))
}
