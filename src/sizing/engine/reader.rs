//! Has a kind read one part of an object, as often as the flow needs it.

use super::request::Object;
use crate::sizing::kinds::context::{Context, Purpose, Surroundings, Unread};
use crate::sizing::kinds::{ObjectKind, Read, capacity};
use crate::sizing::kubernetes::authorship::Sender;
use crate::sizing::kubernetes::lookup::Cluster;
use crate::sizing::model::case::Case;
use crate::sizing::settings::Settings;

pub(crate) struct Reader<'r> {
    pub kind: &'static ObjectKind,
    pub api_group: &'r str,
    pub part: usize,
    pub sender: Sender<'r>,
    pub old_object: Option<&'r str>,
    pub surroundings: &'r dyn Surroundings,
}

/// An object read without a look-up. Two that are equal are sized alike, whatever the ConfigMaps
/// that they name hold.
pub(crate) struct Sizing {
    pub case: Case,
    config_map_uses: Vec<String>,
}

impl Sizing {
    pub(crate) fn has_sources_of(&self, other: &Self) -> bool {
        self.config_map_uses == other.config_map_uses
    }
}

impl PartialEq for Sizing {
    fn eq(&self, other: &Self) -> bool {
        self.case.is_sized_like(&other.case) && self.has_sources_of(other)
    }
}

impl Reader<'_> {
    pub(crate) fn settings(&self) -> Result<&Settings, Unread> {
        self.surroundings.settings()
    }

    pub(crate) fn to_judge(&self, object: &Object, stored: Option<&Case>) -> Read {
        let mut read = self.read(object, Purpose::Judging { stored })?;
        if let Some(case) = &mut read {
            case.scaled_from = stored.and_then(Case::replicas_total).map(|(_, total)| total);
            if capacity::is_wanted(case) {
                case.capacity = self.surroundings.capacity(case)?;
            }
        }
        Ok(read)
    }

    pub(crate) fn to_compare(
        &self,
        object: &Object,
        is_stored: bool,
    ) -> Result<Option<Sizing>, Unread> {
        let blank = Cluster::blank();
        let case = self.read(object, Purpose::Comparing { blank: &blank, is_stored })?;
        Ok(case.map(|case| Sizing { case, config_map_uses: blank.into_uses() }))
    }

    fn read(&self, object: &Object, purpose: Purpose) -> Read {
        let &Self { kind, api_group, part, sender, surroundings, .. } = self;
        let context = Context { api_group, part, sender, purpose, surroundings };
        match object {
            Object::Json(json) => (kind.read)(json, &context),
            Object::Parsed(view) => kind.read_parsed.map_or(Ok(None), |read| read(view, &context)),
        }
    }
}
