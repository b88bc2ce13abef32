//! The policy's annotations, and the label that gives Spark's version.

use crate::kubernetes::Metadata;
use crate::reading::{ConfValue, Notes, Source};
use crate::spark::{Conf, Role, Version};

pub(crate) const PREFIX: &str = "spark-sizing/";
pub(crate) const CONF: &str = "spark-sizing/conf";
pub(crate) const ROLE: &str = "spark-sizing/role";
pub(crate) const CONTAINER: &str = "spark-sizing/container";
pub(crate) const RESERVE: &str = "spark-sizing/reserve-max-executors";
pub(crate) const FILLED: &str = "spark-sizing/filled";
pub(crate) const WARNINGS: &str = "spark-sizing/warnings";

impl Metadata<'_> {
    /// `None` where the annotation is missing, or cannot be read and `notes` says why.
    pub(crate) fn declared_conf(&self, notes: &mut Notes) -> Option<Conf> {
        Conf::parse(self.annotations.get(CONF)?, CONF, &Source::Annotation, notes)
    }

    /// `None` where the annotation is missing, or names no role and `notes` says so.
    pub(crate) fn declared_role(&self, notes: &mut Notes) -> Option<Role> {
        let name = self.annotations.get(ROLE)?;
        let role = Role::named(name);
        if role.is_none() {
            let problem =
                format!("{} is not a role", ConfValue::new(ROLE, name, Source::Annotation));
            notes.fault(problem, "Write driver, executor, master, worker or history-server.");
        }
        role
    }

    pub(crate) fn spark_version(&self) -> Version {
        Version::parse(self.labels.get("spark-version"))
    }
}
