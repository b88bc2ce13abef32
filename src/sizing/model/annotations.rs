//! The policy's annotations, and the label that gives Spark's version.

use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::reading::{Notes, Setting, Source};
use crate::sizing::spark::conf::Conf;
use crate::sizing::spark::reader::Version;
use crate::sizing::spark::role::Role;

pub const PREFIX: &str = "spark-sizing/";
pub const CONF: &str = "spark-sizing/conf";
pub const ROLE: &str = "spark-sizing/role";
pub const CONTAINER: &str = "spark-sizing/container";
pub const FILLED: &str = "spark-sizing/filled";
pub const WARNINGS: &str = "spark-sizing/warnings";

impl Metadata<'_> {
    /// `None` where the annotation is missing, or cannot be read and `notes` says why.
    pub fn declared_conf(&self, notes: &mut Notes) -> Option<Conf> {
        Conf::parse(self.annotations.get(CONF)?, CONF, &Source::Annotation, notes)
    }

    /// `None` where the annotation is missing, or names no role and `notes` says so.
    pub fn declared_role(&self, notes: &mut Notes) -> Option<Role> {
        let name = self.annotations.get(ROLE)?;
        let role = Role::named(name);
        if role.is_none() {
            let problem = format!("{} is not a role", Setting::new(ROLE, name, Source::Annotation));
            notes.fault(problem, "Write driver, executor, master, worker or history-server.");
        }
        role
    }

    pub fn spark_version(&self) -> Version {
        Version::parse(self.labels.get("spark-version"))
    }
}
