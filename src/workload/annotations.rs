//! The policy's annotations, and the labels and annotations of others that it reads.

use super::view::Metadata;
use crate::settings::Settings;
use crate::spark::conf::Conf;
use crate::spark::reader::Version;
use crate::spark::role::Role;
use crate::spark::setting::{Notes, Setting, Source};

pub const PREFIX: &str = "spark-sizing/";
pub const CONF: &str = "spark-sizing/conf";
pub const ROLE: &str = "spark-sizing/role";
pub const CONTAINER: &str = "spark-sizing/container";
pub const FILLED: &str = "spark-sizing/filled";
pub const WARNINGS: &str = "spark-sizing/warnings";

pub const KUEUE_QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";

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

    pub fn asks_to_reserve(&self, settings: &Settings) -> bool {
        let is_true = |value: &str| value.trim_ascii().eq_ignore_ascii_case("true");
        settings
            .reserve_annotations
            .iter()
            .any(|key| self.annotations.get(key).is_some_and(is_true))
    }

    pub fn spark_version(&self) -> Version {
        Version::parse(self.labels.get("spark-version"))
    }

    pub fn is_in_kueue(&self) -> bool {
        self.labels.get(KUEUE_QUEUE_LABEL).is_some_and(|queue| !queue.is_empty())
    }
}
