//! What `check` has found, ready for any format.

pub mod brief;
pub mod json;
pub mod junit;
mod lines;
pub mod sarif;
pub mod text;

use std::rc::Rc;

use spark_sizing_policy::{Filled, Finding, Reservation, Status, Term};

use crate::check::applications::{Extent, Ties};
use crate::check::restarts::Consequence;
use crate::check::totals::{Growth, Replicas};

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
    /// The files that were fixed in place.
    pub rewritten: Vec<String>,
}

pub struct Checked {
    /// Its place in the input.
    pub index: usize,
    pub file: String,
    pub line: usize,
    pub kind: String,
    /// `None` for a conf.
    pub namespace: Option<String>,
    pub name: String,
    /// `None` where the top-level settings applied.
    pub profile: Option<String>,
    pub status: Status,
    pub findings: Vec<Finding>,
    pub terms: Rc<[Term]>,
    pub reservation: Option<Box<Reservation>>,
    /// For one pod of each of the object's templates.
    pub added: Vec<Growth>,
    /// The same without the namespace's quotas, where a fix is withheld.
    pub with_room: Option<Vec<Growth>>,
    pub replicas: Replicas,
    pub filled: Vec<Filled>,
    pub extent: Option<Extent>,
    pub ties: Ties,
    /// Its place among the report's applications.
    pub application: usize,
    pub restart: Option<Box<Consequence>>,
}

impl Checked {
    /// Such as `Pod analytics/worker-0`.
    pub fn title(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{} {namespace}/{}", self.kind, self.name),
            None => self.kind.clone(),
        }
    }
}

/// One job or standalone cluster.
pub struct Application {
    pub namespace: Option<String>,
    pub name: String,
    /// The gravest of its objects'.
    pub status: Status,
    /// `None` where a size is unknown.
    pub extent: Option<Extent>,
    /// Places among the report's objects.
    pub members: Vec<usize>,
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
    pub name: Option<String>,
    pub verdicts: Verdicts,
    pub added: Growth,
    /// What would be added if its quotas had room.
    pub with_room: Growth,
    /// How many fixes are not made.
    pub withheld: usize,
}

#[derive(Default)]
pub struct Verdicts {
    pub passed: usize,
    pub fixed: usize,
    pub warned: usize,
    pub denied: usize,
}

impl Verdicts {
    pub fn count(&mut self, status: Status) {
        *match status {
            Status::Passed => &mut self.passed,
            Status::Fixed => &mut self.fixed,
            Status::Warned => &mut self.warned,
            _ => &mut self.denied,
        } += 1;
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
