//! Has a kind read one part of an object, as often as the flow needs it.

use super::request::{Object, Request};
use crate::kubernetes::{Lookups, Sender};
use crate::model::Workload;
use crate::settings::Settings;
use crate::workload::{
    ObjectKind, Purpose, Read, ReadContext, ReadError, RequestContext, capacity,
};

pub(crate) struct ObjectReader<'r> {
    pub kind: &'static ObjectKind,
    pub part: usize,
    pub sender: Sender<'r>,
    pub old_object: Option<&'r str>,
    pub context: &'r RequestContext<'r>,
}

/// An object read without a look-up. Two that are equal are sized alike, whatever the ConfigMaps
/// that they name hold.
pub(crate) struct SizeFingerprint {
    pub workload: Workload,
    config_map_uses: Vec<String>,
}

impl SizeFingerprint {
    pub(crate) fn has_sources_of(&self, other: &Self) -> bool {
        self.config_map_uses == other.config_map_uses
    }
}

impl PartialEq for SizeFingerprint {
    fn eq(&self, other: &Self) -> bool {
        self.workload.is_sized_like(&other.workload) && self.has_sources_of(other)
    }
}

impl<'r> ObjectReader<'r> {
    pub(crate) fn new(
        request: &'r Request,
        kind: &'static ObjectKind,
        part: usize,
        context: &'r RequestContext,
    ) -> Self {
        let &Request { sender, old_object, .. } = request;
        Self { kind, part, sender, old_object, context }
    }

    pub(crate) fn settings(&self) -> Result<&Settings, ReadError> {
        self.context.settings()
    }

    pub(crate) fn to_judge(&self, object: &Object, stored: Option<&Workload>) -> Read {
        let mut read = self.read(object, Purpose::Judging { stored })?;
        if let Some(workload) = &mut read {
            workload.update.scaled_from =
                stored.and_then(Workload::replicas_total).map(|(_, total)| total);
            if capacity::is_wanted(workload) {
                workload.capacity = self.context.capacity(workload)?;
            }
        }
        Ok(read)
    }

    pub(crate) fn to_compare(
        &self,
        object: &Object,
        is_stored: bool,
    ) -> Result<Option<SizeFingerprint>, ReadError> {
        let blank = Lookups::blank();
        let workload = self.read(object, Purpose::Comparing { blank: &blank, is_stored })?;
        Ok(workload
            .map(|workload| SizeFingerprint { workload, config_map_uses: blank.into_uses() }))
    }

    fn read(&self, object: &Object, purpose: Purpose) -> Read {
        let &Self { kind, part, sender, context: request, .. } = self;
        let context = ReadContext { part, sender, purpose, request };
        match object {
            Object::Json(json) => (kind.read)(json, &context),
            Object::Parsed(view) => kind.read_parsed.map_or(Ok(None), |read| read(view, &context)),
        }
    }
}
