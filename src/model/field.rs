//! The values that the policy writes. [`super::target::PatchTarget`] gives each its address.

use std::fmt;

use super::conf_key::ConfKey;
use crate::kubernetes::{Dimension, Place};
use crate::spark::worker::{CORES_VARIABLE, POOL_VARIABLE};
use crate::text;
use crate::units::Quantity;

/// The only fields that the policy ever writes, apart from its annotations.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Field {
    /// The worker's variable for this dimension.
    Variable(Dimension),
    Request(Dimension),
    Limit(Dimension),
    MinResource(String),
    MinMember,
    /// In `spark.properties` or `sparkConf`.
    Conf(ConfKey),
    /// In the field that Kubeflow's spec has for it.
    Typed(ConfKey),
    TaskGroup(Place),
}

impl Field {
    pub(crate) fn variable_name(dimension: Dimension) -> &'static str {
        match dimension {
            Dimension::Cpu => CORES_VARIABLE,
            Dimension::Memory => POOL_VARIABLE,
        }
    }

    /// `None` for a field that is not a container's.
    pub(crate) fn dimension(&self) -> Option<Dimension> {
        match self {
            Self::Variable(dimension) | Self::Request(dimension) | Self::Limit(dimension) => {
                Some(*dimension)
            }
            _ => None,
        }
    }

    /// Whether it is a container's request or limit.
    pub(crate) fn is_amount(&self) -> bool {
        matches!(self, Self::Request(_) | Self::Limit(_))
    }

    pub(crate) fn conf_key(&self) -> Option<ConfKey> {
        match self {
            Self::Conf(conf_key) | Self::Typed(conf_key) => Some(*conf_key),
            _ => None,
        }
    }

    /// A group's number of members, or with `resource` what each holds of that.
    pub(crate) fn of_task_group(name: &str, resource: Option<&str>) -> Self {
        let member = if resource.is_some() { RESOURCES } else { MEMBERS };
        Self::TaskGroup(Place { item: name.to_owned(), member, key: resource.map(str::to_owned) })
    }

    /// The inverse of `Display`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        if let Some(resource) = name.strip_prefix("minResources.") {
            return Some(Self::MinResource(resource.to_owned()));
        }
        if let Some(path) = name.strip_prefix("task-groups.") {
            let resource = path.rsplit_once(".minResource.").map(|(group, it)| (group, Some(it)));
            let (group, resource) = resource.or(path.strip_suffix(".minMember").zip(Some(None)))?;
            return Some(Self::of_task_group(group, resource));
        }
        Dimension::BOTH
            .into_iter()
            .flat_map(|dimension| {
                [Self::Variable(dimension), Self::Request(dimension), Self::Limit(dimension)]
            })
            .chain([Self::MinMember])
            .chain(
                ConfKey::ALL
                    .into_iter()
                    .flat_map(|conf_key| [Self::Conf(conf_key), Self::Typed(conf_key)]),
            )
            .find(|field| field.to_string() == name)
    }

    /// The API server and Volcano respell quantities, so those compare by value.
    pub(crate) fn is_same(&self, one: Option<&str>, other: Option<&str>) -> bool {
        let value = |text: Option<&str>| Quantity::parse(text?).ok();
        one == other
            || (!matches!(self, Self::Variable(_) | Self::Conf(_) | Self::Typed(_))
                && value(one).is_some()
                && value(one) == value(other))
    }
}

/// These names are stored in `spark-sizing/filled`, so they never change.
impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Variable(dimension) => formatter.write_str(Self::variable_name(*dimension)),
            Self::Request(dimension) => write!(formatter, "requests.{}", dimension.key()),
            Self::Limit(dimension) => write!(formatter, "limits.{}", dimension.key()),
            Self::MinResource(resource) => write!(formatter, "minResources.{resource}"),
            Self::MinMember => formatter.write_str("minMember"),
            Self::Conf(conf_key) => formatter.write_str(conf_key.key()),
            Self::Typed(conf_key) => {
                let (section, name) = conf_key.typed_field().unwrap_or_default();
                write!(formatter, "{section}.{name}")
            }
            Self::TaskGroup(Place { item, member, key }) => {
                write!(formatter, "task-groups.{item}.{member}")?;
                key.iter().try_for_each(|key| write!(formatter, ".{key}"))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub field: Field,
    pub value: String,
}

impl Change {
    pub(crate) fn list(changes: &[Self]) -> String {
        let spell = |change: &Self| format!("{}={}", change.field, change.value);
        text::listed(&changes.iter().map(spell).collect::<Vec<_>>())
    }
}

pub(crate) const MEMBERS: &str = "minMember";

pub(crate) const RESOURCES: &str = "minResource";
