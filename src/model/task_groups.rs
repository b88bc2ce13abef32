//! YuniKorn's task groups: the placeholder pods that hold a job's room until its own pods come.

use super::field::{Change, Field};
use crate::kubernetes::{Place, Resources};
use crate::units::Quantity;

/// On the driver's pod, which is the first that YuniKorn sees of a job, and the only one it asks.
pub(crate) const DEFINED_BY: &str = "yunikorn.apache.org/task-groups";
pub(crate) const DEFINED_IN_CONF: &str =
    "spark.kubernetes.driver.annotation.yunikorn.apache.org/task-groups";
pub(crate) const JOINED_BY: &str = "yunikorn.apache.org/task-group-name";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TaskGroup {
    pub name: String,
    /// With zero here, or with no resources, YuniKorn ignores every group.
    pub members: u64,
    pub resources: Option<Resources>,
}

/// Where the groups stand, seen from the object that is being judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Whereabouts {
    /// In this object, as a person wrote them.
    Here,
    /// An operator will compute them for the driver's pod.
    ToBeComputed,
    /// On the driver's pod, which exists. If that was not read, they are as it was submitted.
    OnTheDriver { was_read: bool },
}

#[derive(Clone, Debug)]
pub(crate) struct TaskGroups {
    /// `None` for text that YuniKorn cannot parse.
    pub groups: Option<Vec<TaskGroup>>,
    pub whereabouts: Whereabouts,
    /// Whether an annotation asks to reserve the maximum. `None` where that cannot be seen.
    pub is_annotated: Option<bool>,
}

impl TaskGroups {
    pub(crate) fn is_sized_like(&self, other: &Self) -> bool {
        let Self { groups, whereabouts, is_annotated: _ } = self;
        (groups, whereabouts) == (&other.groups, &other.whereabouts)
    }

    pub(crate) fn apply(&mut self, Change { field, value }: &Change) {
        let (Field::TaskGroup(Place { item, key, .. }), Some(groups)) = (field, &mut self.groups)
        else {
            return;
        };
        if groups.iter().all(|group| group.name != *item) {
            groups.push(TaskGroup { name: item.clone(), ..TaskGroup::default() });
        }
        let Some(group) = groups.iter_mut().find(|group| group.name == *item) else { return };
        let amount = Quantity::parse(value).unwrap_or_default();
        match key {
            Some(resource) => group.resources.get_or_insert_default().set(resource, amount),
            None => group.members = amount.floor_units(),
        }
    }
}
