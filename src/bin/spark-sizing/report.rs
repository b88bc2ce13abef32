//! What `check` has found, ready for either format.

use spark_sizing_policy::{Finding, Reservation, Resources, Status, Term};

pub struct Report {
    pub settings: String,
    pub objects: Vec<Checked>,
    pub namespaces: Vec<Namespace>,
    /// The objects that are not Spark's.
    pub others: usize,
}

pub struct Checked {
    /// Its place in the input.
    pub index: usize,
    pub file: String,
    pub kind: String,
    /// `None` for a conf.
    pub namespace: Option<String>,
    pub name: String,
    /// `None` where the top-level settings applied.
    pub profile: Option<String>,
    pub status: Status,
    pub findings: Vec<Finding>,
    pub terms: Vec<Term>,
    pub reservation: Option<Reservation>,
    /// What the fixes add to each pod's requests, for each of the object's templates.
    pub added: Vec<Resources>,
}

#[derive(Default)]
pub struct Namespace {
    /// `None` for the confs.
    pub name: Option<String>,
    pub passed: usize,
    pub fixed: usize,
    pub warned: usize,
    pub denied: usize,
    pub added: Resources,
}
