//! What a kind is read with.

use json_slots::Target;

use crate::sizing::kubernetes::authorship::Sender;
use crate::sizing::kubernetes::json;
use crate::sizing::kubernetes::lookup::Cluster;
use crate::sizing::model::capacity::{Capacity, QueueBound};
use crate::sizing::model::case::Case;
use crate::sizing::settings::Settings;

pub(crate) enum Unread {
    /// A field has the wrong type. The text says which.
    Malformed(String),
    InvalidSettings(String),
}

pub(crate) fn parse<'a, T: Target<'a> + Default>(json: &'a str) -> Result<T, Unread> {
    json::parse(json).map_err(Unread::Malformed)
}

/// The settings and the cluster, which cost nothing until an object has turned out to be Spark's.
pub(crate) trait Surroundings {
    fn settings(&self) -> Result<&Settings, Unread>;
    fn cluster(&self) -> Result<&Cluster<'_>, Unread>;
    fn capacity(&self, case: &Case) -> Result<Capacity, Unread>;
    /// The namespace's LimitRanges and ResourceQuotas, for a fix that is about to be written.
    fn namespace_bounds(&self) -> Result<Capacity, Unread>;
    /// The same for the case's queue. `None` where it has no bound, or that cannot be read.
    fn queue_bound(&self, case: &Case) -> Result<Option<QueueBound>, Unread>;
    /// False where the Namespace could not be read, so that the settings may not be its own.
    fn are_settings_sure(&self) -> bool;
    /// Whether any rule that is on would look at the group that a driver has joined.
    fn needs_joined_group(&self) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'c> {
    /// `stored` is the old object of an update.
    Judging { stored: Option<&'c Case> },
    /// To tell whether an update changes any size, with no look-up.
    Comparing { blank: &'c Cluster<'c>, is_stored: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'c> {
    pub api_group: &'c str,
    pub part: usize,
    pub sender: Sender<'c>,
    pub purpose: Purpose<'c>,
    pub surroundings: &'c dyn Surroundings,
}

impl<'c> Context<'c> {
    pub(crate) fn settings(&self) -> Result<&'c Settings, Unread> {
        self.surroundings.settings()
    }

    pub(crate) fn cluster(&self) -> Result<&'c Cluster<'c>, Unread> {
        match self.purpose {
            Purpose::Judging { .. } => self.surroundings.cluster(),
            Purpose::Comparing { blank, .. } => Ok(blank),
        }
    }

    pub(crate) fn stored(&self) -> Option<&'c Case> {
        match self.purpose {
            Purpose::Judging { stored } => stored,
            Purpose::Comparing { .. } => None,
        }
    }
}
