//! Where in an object the policy may write.

use super::conf_place::ConfPlace;
use super::field::Field;
use super::{annotations, task_groups};
use crate::kubernetes::{Address, Metadata, Slot, Step};
use crate::spark::worker::DAEMON_VARIABLE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Patching {
    /// Only as it is created. It keeps what it inherited, and is told what is left unfixed.
    Once,
    /// Whenever it is admitted, so that a filled value follows its source.
    Always,
    /// Not here: the fixes are made in the object that an operator makes from it.
    Later,
    /// Never, and the operator makes nothing from it any more.
    Never,
}

/// Whether what an object is sized from can change while the object does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// It cannot, so the same manifest gets the same values back.
    Settled,
    /// Its owner may have been edited, so values that an update drops are derived again.
    Owner,
    /// Its owner has written it afresh, to run again.
    NewRun,
}

#[derive(Clone, Debug)]
pub(crate) struct PatchTarget {
    /// From the object to the pod, template or group.
    pub root: &'static [&'static str],
    /// The Spark container among the root's containers.
    pub container: Option<Step>,
    /// Where the root holds a job's Spark settings, which are then all that is written.
    pub conf: Option<ConfPlace>,
    pub patching: Patching,
    pub basis: Basis,
    /// Its repairs are made in each application that an operator makes from it, and not here.
    pub leaves_repairs_to_runs: bool,
    /// Whether the root has an annotation that the policy writes. Most objects have none, and
    /// need not be opened to look.
    pub is_annotated: bool,
}

impl PatchTarget {
    pub(crate) fn new(
        root: &'static [&'static str],
        patching: Patching,
        metadata: &Metadata,
    ) -> Self {
        let has = |key| metadata.annotations.get(key).is_some();
        let is_annotated = has(annotations::FILLED) || has(annotations::WARNINGS);
        Self {
            root,
            container: None,
            conf: None,
            patching,
            basis: Basis::Settled,
            leaves_repairs_to_runs: false,
            is_annotated,
        }
    }

    pub(crate) fn of_conf(place: ConfPlace, metadata: &Metadata) -> Self {
        let is_immutable = matches!(place, ConfPlace::Properties { .. });
        let patching = if is_immutable { Patching::Once } else { Patching::Always };
        Self { conf: Some(place), ..Self::new(&[], patching, metadata) }
    }

    /// `None` for a field that this kind of object does not have.
    pub(crate) fn address(&self, field: &Field) -> Option<Address> {
        self.address_for(field, "")
    }

    /// The address at which this rule writes the field.
    pub(crate) fn address_for(&self, field: &Field, rule: &'static str) -> Option<Address> {
        if let Some(place) = &self.conf {
            return place.address(field, rule);
        }
        let text = |key: &'static str| Slot::Text(key.into());
        match field {
            Field::Variable(dimension) => {
                self.in_container(&["env"], Slot::Variable(Field::variable_name(*dimension)))
            }
            Field::Request(dimension) => {
                self.in_container(&["resources", "requests"], text(dimension.key()))
            }
            Field::Limit(dimension) => {
                self.in_container(&["resources", "limits"], text(dimension.key()))
            }
            Field::MinResource(name) => {
                self.in_group(&["spec", "minResources"], Slot::Text(name.clone().into()))
            }
            Field::MinMember => self.in_group(&["spec"], Slot::Number("minMember")),
            Field::TaskGroup(place) => {
                let slot = Slot::Embedded(task_groups::DEFINED_BY, place.clone());
                (self.patching == Patching::Once)
                    .then(|| self.at(&["metadata", "annotations"], slot))
            }
            Field::Conf(_) | Field::Typed(_) => None,
        }
    }

    /// Where a filled variable's value is once a `valueFrom` has been merged in beside it.
    pub(crate) fn clash(&self, field: &Field) -> Option<Address> {
        let Field::Variable(dimension) = field else { return None };
        self.in_container(&["env"], Slot::Clashing(Field::variable_name(*dimension)))
    }

    /// The variable with a standalone daemon's own heap, which the policy never writes.
    pub(crate) fn daemon_heap(&self) -> Option<Address> {
        self.in_container(&["env"], Slot::Variable(DAEMON_VARIABLE))
    }

    pub(crate) fn annotation(&self, key: &'static str) -> Address {
        self.at(&["metadata", "annotations"], Slot::Text(key.into()))
    }

    fn at(&self, keys: &[&'static str], slot: Slot) -> Address {
        Address { path: self.root.iter().chain(keys).copied().map(Step::Key).collect(), slot }
    }

    fn in_container(&self, keys: &[&'static str], slot: Slot) -> Option<Address> {
        let mut address = self.at(&["spec", "containers"], slot);
        address.path.push(self.container?);
        address.path.extend(keys.iter().copied().map(Step::Key));
        Some(address)
    }

    fn in_group(&self, keys: &[&'static str], slot: Slot) -> Option<Address> {
        self.container.is_none().then(|| self.at(keys, slot))
    }
}

/// Where the filled values are in the two objects of an update that is not recognised.
pub(crate) struct OrphanedValues {
    pub new: PatchTarget,
    pub old: PatchTarget,
    /// A queue has counted the template's requests, and refuses any change to them.
    pub is_counted: bool,
}
