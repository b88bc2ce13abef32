//! What a program asks of an object, beyond the verdict that the module gives.

use super::draft::Draft;
use super::request::{Object, Request};
use super::{Environment, Outcome, admit, reader};
use crate::sizing::kinds::context::Unread;
use crate::sizing::kinds::{ObjectKind, submission};
use crate::sizing::kubernetes::document::Document;
use crate::sizing::model::case::Case;
use crate::sizing::model::filled::Entry;

/// The object as it is read, with no fix and no old object.
pub(crate) fn as_it_stands(request: &Request, around: &Environment) -> Vec<Case> {
    match (request.kind(), request.object_json()) {
        (Some(kind), Some(json)) => read(kind, json, request, around),
        _ => Vec::new(),
    }
}

fn read(
    kind: &'static ObjectKind,
    json: &str,
    request: &Request,
    around: &Environment,
) -> Vec<Case> {
    let read = |part| {
        let is_sparks =
            || serde_json::from_str(json).is_ok_and(|mut node| (kind.is_sparks)(&mut node));
        reader(request, kind, part, around)
            .to_judge(&Object::Json(json), None)
            .unwrap_or_else(|_| is_sparks().then(Case::default))
    };
    (0..kind.parts).filter_map(read).collect()
}

/// The values that the policy wrote earlier, and that the request's object still has.
pub(crate) fn filled(request: &Request, cases: &[Case], around: &Environment) -> Vec<Entry> {
    let (Some(kind), Some(json)) = (request.kind(), request.object_json()) else {
        return Vec::new();
    };
    let reader = reader(request, kind, 0, around);
    let of_case =
        |case: &Case| Draft::new(Document::of_object(json), case.site.clone(), &reader).filled.0;
    cases.iter().flat_map(of_case).collect()
}

/// The outcome for a [`submission`], and its case before any repair. The error says what is malformed.
pub(crate) fn review_submission<'a>(
    json: &'a str,
    around: &Environment,
) -> Result<(Outcome<'a>, Vec<Case>), String> {
    let (request, kind) = (Request::default(), &submission::KIND);
    let reader = reader(&request, kind, 0, around);
    let mut outcome = admit(Object::Json(json), Document::of_object(json), &reader)
        .map_err(|(Unread::Malformed(cause) | Unread::InvalidSettings(cause))| cause)?;
    around.tell_of_profile(&mut outcome);
    Ok((outcome, read(kind, json, &request, around)))
}
