//! What a kind is read with.

use super::peers::{Peers, Sources};
use super::read_error::ReadError;
use super::request_context::RequestContext;
use crate::kubernetes::{Lookups, Sender};
use crate::model::Workload;
use crate::settings::Settings;

/// `None` for an object that is not Spark's.
pub(crate) type Read = Result<Option<Workload>, ReadError>;

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'c> {
    /// `stored` is the old object of an update.
    Judging { stored: Option<&'c Workload> },
    /// To tell whether an update changes any size, with no look-up.
    Comparing { blank: &'c Lookups<'c>, is_stored: bool },
}

#[derive(Clone, Copy)]
pub(crate) struct ReadContext<'c> {
    pub part: usize,
    pub sender: Sender<'c>,
    pub purpose: Purpose<'c>,
    pub request: &'c RequestContext<'c>,
}

impl<'c> ReadContext<'c> {
    pub(crate) fn settings(&self) -> Result<&'c Settings, ReadError> {
        self.request.settings()
    }

    pub(crate) fn cluster(&self) -> Result<&'c Lookups<'c>, ReadError> {
        match self.purpose {
            Purpose::Judging { .. } => self.request.cluster(),
            Purpose::Comparing { blank, .. } => Ok(blank),
        }
    }

    pub(crate) fn peers(&self) -> &'c Peers {
        &self.request.peers
    }

    pub(crate) fn sources(&self) -> Result<Sources<'c>, ReadError> {
        Ok(Sources { settings: self.settings()?, cluster: self.cluster()?, peers: self.peers() })
    }

    pub(crate) fn stored(&self) -> Option<&'c Workload> {
        match self.purpose {
            Purpose::Judging { stored } => stored,
            Purpose::Comparing { .. } => None,
        }
    }
}
