//! What `check` has found, ready for any format.

pub mod amounts;
pub mod brief;
pub mod job_keys;
pub mod json;
pub mod junit;
mod lines;
pub mod sarif;
pub mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use spark_sizing_policy::{Filled, Finding, Reservation, Status, Term};
use ustr::Ustr;

use crate::input::entry::Entry;
use crate::problem::shown;
use amounts::{Growth, JobSize, Replicas};
use job_keys::JobKeys;

#[derive(Default)]
pub struct Report {
    pub settings: String,
    pub objects: Vec<Checked>,
    pub namespaces: Vec<Namespace>,
    pub applications: Vec<Application>,
    /// The gravest first.
    pub restarts: Vec<Restart>,
    /// The objects that are not Spark's.
    pub others: usize,
    /// Spark's objects that no policy selects.
    pub unselected: usize,
    pub unjudged: Vec<Unjudged>,
    /// The files that were fixed in place.
    pub rewritten: Vec<String>,
}

pub struct Checked {
    /// Its place in the input.
    pub index: usize,
    pub file: Ustr,
    pub line: usize,
    pub kind: Ustr,
    /// `None` for a conf.
    pub namespace: Option<Ustr>,
    pub name: Ustr,
    /// `None` where the top-level settings applied.
    pub profile: Option<Ustr>,
    pub status: Status,
    pub findings: Vec<Finding>,
    pub terms: Arc<[Term]>,
    pub reservation: Option<Box<Reservation>>,
    /// For one pod of each of the object's templates.
    pub added: Vec<Growth>,
    /// The same without the namespace's quotas, where a fix is withheld.
    pub with_room: Option<Vec<Growth>>,
    pub replicas: Replicas,
    pub filled: Vec<Filled>,
    pub size: Option<Arc<JobSize>>,
    pub keys: JobKeys,
    /// Its place among the report's applications.
    pub application: usize,
    pub restart: Option<Box<Consequence>>,
}

impl Checked {
    /// Such as `Pod analytics/worker-0`.
    pub fn title(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{} {namespace}/{}", self.kind, self.name),
            None => self.kind.to_string(),
        }
    }
}

/// One of Spark's objects, or a part of one, whose sizes cannot be read.
#[derive(Serialize)]
pub struct Unjudged {
    pub file: String,
    pub line: usize,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub cause: String,
}

impl Unjudged {
    pub fn new(entry: &Entry, name: String, cause: String) -> Self {
        let [kind, namespace] = [entry.identity.kind, entry.identity.namespace].map(shown);
        let (file, line) = (entry.source.name.clone(), entry.span.line);
        Self { file, line, kind, namespace, name: shown(name), cause: shown(cause) }
    }

    pub fn title(&self) -> String {
        format!("{} {}/{}", self.kind, self.namespace, self.name)
    }
}

/// One job or standalone cluster.
pub struct Application {
    pub namespace: Option<Ustr>,
    pub name: String,
    /// The gravest of its objects'.
    pub status: Status,
    /// `None` where a size is unknown.
    pub size: Option<JobSize>,
    /// Places among the report's objects.
    pub members: Vec<usize>,
}

/// A denial or a change, and the findings behind it.
pub struct Consequence {
    pub status: Status,
    pub findings: Vec<Finding>,
}

/// A running workload whose next pods would be denied or changed.
pub struct Restart {
    pub workload: String,
    pub status: Status,
    /// The place of the object that shows it.
    pub object: usize,
}

impl Report {
    pub fn findings_at(&self, restart: &Restart) -> &[Finding] {
        self.objects[restart.object].restart.as_ref().map_or(&[], |it| &it.findings)
    }
}

#[derive(Default)]
pub struct Namespace {
    /// `None` for the confs.
    pub name: Option<Ustr>,
    pub verdicts: BTreeMap<Status, usize>,
    pub added: Growth,
    /// What would be added if its quotas had room.
    pub with_room: Growth,
    /// How many fixes are not made.
    pub withheld: usize,
}

impl Namespace {
    /// How many objects are passed, fixed, warned and denied.
    pub fn counts(&self) -> [usize; 4] {
        [Status::Passed, Status::Fixed, Status::Warned, Status::Denied]
            .map(|status| self.verdicts.get(&status).copied().unwrap_or(0))
    }
}

pub fn is_withheld(finding: &Finding) -> bool {
    finding.withheld().next().is_some()
}

/// What the settings call it.
pub fn action(status: Status) -> &'static str {
    match status {
        Status::Denied => "deny",
        Status::Fixed => "fix",
        _ => "warn",
    }
}

/// Such as `1 job` or `3 jobs`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
