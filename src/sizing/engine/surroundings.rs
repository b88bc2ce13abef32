//! One request's settings and its view of the cluster.

use std::cell::OnceCell;

use crate::sizing::kinds::context::{Surroundings, Unread};
use crate::sizing::kubernetes::lookup::{Cluster, Lookup};
use crate::sizing::rules;
use crate::sizing::settings::Settings;

pub(crate) struct Environment<'e> {
    json: &'e str,
    /// Parsed only once an object has turned out to be Spark's.
    settings: OnceCell<Result<Settings, String>>,
    live: Cluster<'e>,
    off: Cluster<'e>,
}

impl<'e> Environment<'e> {
    pub(crate) fn unparsed(json: &'e str, lookup: &'e dyn Lookup, namespace: &'e str) -> Self {
        let (live, off) = (Cluster::live(lookup, namespace), Cluster::off());
        Self { json, settings: OnceCell::new(), live, off }
    }

    pub(crate) fn new(settings: Settings, lookup: &'e dyn Lookup, namespace: &'e str) -> Self {
        Self { settings: OnceCell::from(Ok(settings)), ..Self::unparsed("", lookup, namespace) }
    }

    pub(crate) fn parsed(&self) -> Result<&Settings, String> {
        self.settings
            .get_or_init(|| rules::parse_settings(self.json))
            .as_ref()
            .map_err(Clone::clone)
    }
}

impl Surroundings for Environment<'_> {
    fn settings(&self) -> Result<&Settings, Unread> {
        self.parsed().map_err(Unread::InvalidSettings)
    }

    fn cluster(&self) -> Result<&Cluster<'_>, Unread> {
        Ok(if self.settings()?.lookups { &self.live } else { &self.off })
    }

    fn needs_joined_group(&self) -> bool {
        self.parsed().is_ok_and(rules::need_joined_group)
    }
}
