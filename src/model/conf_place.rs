//! Where an object keeps the Spark settings that a repair may write.

use super::conf_key::ConfKey;
use super::field::Field;
use crate::kubernetes::{Address, Slot, Step};
use crate::spark::Role;

pub(crate) const PROPERTIES: &str = "spark.properties";

#[derive(Clone, Debug)]
pub(crate) enum ConfPlace {
    /// A driver's ConfigMap, or the file that it will be made from.
    Properties {
        /// The driver's own pod exists, and a scheduler may have counted the job.
        is_submitted: bool,
        /// False where the file is too near a ConfigMap's limit to take more lines.
        has_space: bool,
        /// Its executors join a group that was not read.
        has_unseen_group: bool,
    },
    /// An operator's spec, which has `sparkConf`.
    Spec {
        root: &'static [&'static str],
        /// The settings to write in their typed fields.
        typed: Vec<ConfKey>,
        /// From the root to the map with the task groups that win, and their key in it.
        task_groups: Option<(&'static [&'static str], &'static str)>,
    },
}

impl ConfPlace {
    /// The field that decides this setting, if it can still be written.
    pub(crate) fn field(&self, conf_key: ConfKey) -> Option<Field> {
        let is_drivers =
            matches!(conf_key, ConfKey::Overhead(Role::Driver) | ConfKey::CpuLimit(Role::Driver));
        match self {
            Self::Properties { is_submitted, has_space, .. }
                if (is_drivers && *is_submitted) || !has_space =>
            {
                None
            }
            Self::Spec { typed, .. } if typed.contains(&conf_key) => Some(Field::Typed(conf_key)),
            _ => Some(Field::Conf(conf_key)),
        }
    }

    /// `rule` is named in a comment, where the place can hold one.
    pub(crate) fn address(&self, field: &Field, rule: &'static str) -> Option<Address> {
        let at = |root: &[&'static str], key, slot| {
            Some(Address { path: root.iter().copied().chain([key]).map(Step::Key).collect(), slot })
        };
        match (self, field) {
            (Self::Properties { .. }, Field::Conf(conf_key)) => {
                at(&[], "data", Slot::Property { file: PROPERTIES, key: conf_key.key(), rule })
            }
            (Self::Spec { root, .. }, Field::Conf(conf_key)) => {
                at(root, "sparkConf", Slot::Text(conf_key.key().into()))
            }
            (Self::Spec { root, .. }, Field::Typed(conf_key)) => {
                let (section, name) = conf_key.typed_field()?;
                let is_count = matches!(conf_key, ConfKey::Maximum | ConfKey::Instances);
                at(
                    root,
                    section,
                    if is_count { Slot::Number(name) } else { Slot::Text(name.into()) },
                )
            }
            (Self::Spec { root, task_groups, .. }, Field::TaskGroup(place)) => {
                let (path, key) = (*task_groups)?;
                let path = root.iter().chain(path).copied().map(Step::Key).collect();
                Some(Address { path, slot: Slot::Embedded(key, place.clone()) })
            }
            _ => None,
        }
    }
}
