//! The one flow that every object takes: read it, compare it with the old one, fix, judge, write.

mod draft;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod explain;
pub(crate) mod judge;
mod malformed;
mod reader;
pub(crate) mod request;
pub(crate) mod response;
mod surroundings;
mod update;

pub(crate) use surroundings::Environment;

use draft::Draft;
use judge::{Disposition, Judged};
use reader::Reader;
use request::{Object, Request};
use update::{Comparison, Refilled};

use super::kinds::context::Unread;
use super::kubernetes::document::Document;
use super::kubernetes::json::Node;
use super::kubernetes::lookup::Lookup;
use super::model::annotations;
use super::model::case::{Case, Standing};
use super::model::site::Patching;
use super::rules::Judges;

/// The default is that of anything that is not Spark's: accepted, untouched, in silence.
#[derive(Debug, Default)]
pub(crate) struct Outcome<'a> {
    /// What was judged, after fixes. A SparkCluster has one for each of its templates.
    pub cases: Vec<Case>,
    pub findings: Vec<Judged>,
    pub patched: Option<Node<'a>>,
}

/// Judges the payload of Kubewarden's `validate`: `{"request": ..., "settings": ...}`.
///
/// The error is a fault in the settings, which a host rules out before it sends any request.
pub(crate) fn review_payload<'a>(
    payload: &'a str,
    lookup: &dyn Lookup,
) -> Result<Outcome<'a>, String> {
    let Some((request, settings)) = Request::in_payload(payload) else {
        return Ok(Outcome::default());
    };
    let namespace = request.namespace.clone();
    review(request, &Environment::unparsed(settings, lookup, &namespace))
}

pub(crate) fn review<'a>(
    mut request: Request<'a>,
    around: &Environment,
) -> Result<Outcome<'a>, String> {
    let Some(kind) = request.judged_kind() else { return Ok(Outcome::default()) };
    let mut whole = Outcome::default();
    for part in 0..kind.parts {
        let Some((object, document)) = request.take_object() else { break };
        let reader = Reader { kind, api_group: request.api_group(), part, surroundings: around };
        let admitted = admit(object, document, request.old_object, &reader);
        let mut outcome = match admitted {
            Ok(outcome) => outcome,
            Err(Unread::Malformed(cause)) => {
                return malformed::review(kind, &request, &cause, around);
            }
            Err(Unread::InvalidSettings(error)) => return Err(error),
        };
        whole.cases.append(&mut outcome.cases);
        whole.findings.append(&mut outcome.findings);
        whole.patched = outcome.patched;
    }
    Ok(whole)
}

/// The object as it is read, with no fix and no old object.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn as_it_stands(request: &Request, around: &Environment) -> Vec<Case> {
    let (Some(kind), Some(json)) = (request.kind(), request.object_json()) else {
        return Vec::new();
    };
    let read = |part| {
        let reader = Reader { kind, api_group: request.api_group(), part, surroundings: around };
        let is_sparks =
            || serde_json::from_str(json).is_ok_and(|mut node| (kind.is_sparks)(&mut node));
        reader
            .to_judge(&Object::Json(json), None)
            .unwrap_or_else(|_| is_sparks().then(Case::default))
    };
    (0..kind.parts).filter_map(read).collect()
}

fn admit<'a>(
    object: Object,
    document: Document<'a>,
    old: Option<&str>,
    reader: &Reader,
) -> Result<Outcome<'a>, Unread> {
    let (case, mut stored) = match old {
        None => (reader.to_judge(&object, None)?, None),
        Some(old) => match update::compare(&object, old, reader)? {
            Comparison::Unchanged => return Ok(Outcome::default()),
            Comparison::Rescaled(case) => {
                let findings = judge::judge(&case, &[Judges::Replicas], reader.settings()?);
                return Ok(Outcome { findings, ..Outcome::default() });
            }
            Comparison::Resized(case, stored) => (Some(case), stored.map(|stored| *stored)),
        },
    };
    // A large object's views take more memory than its text.
    drop(object);
    let Some(case) = case else { return Ok(Outcome::default()) };
    let settings = reader.settings()?;
    let is_rescaled = stored.as_ref().is_none_or(|stored| !stored.case.is_scaled_like(&case));
    let judged: &[_] =
        if is_rescaled { &[Judges::Sizes, Judges::Replicas] } else { &[Judges::Sizes] };

    let stored_case = stored.as_ref().map(|stored| stored.case.clone());
    let mut draft = Draft::new(document, &case, reader, stored_case.as_ref());
    let patching = case.site.as_ref().map(|site| site.patching);
    let mut case = old.is_none().then_some(case);
    let mut removed = Vec::new();
    if patching == Some(Patching::Always) && settings.mutate && (old.is_some() || draft.is_filled())
    {
        match update::refill(&mut draft, stored.as_mut(), reader)? {
            Refilled::AsBefore(patched) => return Ok(Outcome { patched, ..Outcome::default() }),
            Refilled::InPart { overriding } => (case, removed) = (None, overriding),
        }
    }
    let Some(case) = case.map_or_else(|| draft.read(), |case| Ok(Some(case)))? else {
        return Ok(Outcome::default());
    };

    let (case, mut findings) = judge::fix_and_judge(&mut draft, case, judged, settings)?;
    update::report_removal(&removed, &mut findings);
    let mut patched = None;
    match patching.filter(|_| !judge::is_denied(&findings)) {
        Some(Patching::Once) if settings.mutate => {
            draft
                .annotate(annotations::WARNINGS, response::summary(&findings, Disposition::Warned));
            patched = draft.patched();
        }
        Some(Patching::Always) if settings.mutate => patched = draft.patched(),
        Some(Patching::Always)
            if draft.is_filled() && case.standing == Standing::New && case.observed().is_some() =>
        {
            judge::merge(&mut findings, update::out_of_date(draft, stored, reader)?);
        }
        _ => {}
    }
    Ok(Outcome { cases: vec![case], findings, patched })
}
