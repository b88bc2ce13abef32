//! What a program asks of an object, beyond the verdict that the module gives.

use super::draft::Draft;
use super::outcome::Outcome;
use super::read::ObjectReader;
use super::request::{Object, Request};
use super::{admit, under_any_profile, word};
use crate::integrations::built_in::submission;
use crate::kubernetes::Document;
use crate::model::{Entry, Workload};
use crate::workload::{Judged, ObjectKind, ReadError, RequestContext};

/// The object as it is read, with no fix and no old object.
pub(crate) fn as_it_stands(request: &Request, context: &RequestContext) -> Vec<Workload> {
    match (request.kind(), request.object_json()) {
        (Some(kind), Some(json)) => read(kind, json, request, context),
        _ => Vec::new(),
    }
}

fn read(
    kind: &'static ObjectKind,
    json: &str,
    request: &Request,
    context: &RequestContext,
) -> Vec<Workload> {
    let read = |part| {
        let is_sparks = || {
            serde_json::from_str(json)
                .is_ok_and(|mut node| (kind.is_sparks)(&mut node, &context.peers))
        };
        ObjectReader::new(request, kind, part, context)
            .to_judge(&Object::Json(json), None)
            .unwrap_or_else(|_| is_sparks().then(Workload::default))
    };
    (0..kind.parts).filter_map(read).collect()
}

/// The values that the policy wrote earlier, and that the request's object still has.
pub(crate) fn filled(
    request: &Request,
    workloads: &[Workload],
    context: &RequestContext,
) -> Vec<Entry> {
    let (Some(kind), Some(json)) = (request.kind(), request.object_json()) else {
        return Vec::new();
    };
    let reader = ObjectReader::new(request, kind, 0, context);
    let of_workload = |workload: &Workload| {
        Draft::new(Document::of_object(json), workload.target.clone(), &reader).filled.0
    };
    workloads.iter().flat_map(of_workload).collect()
}

/// The outcome for a [`submission`], and its workload before any repair. The error says what is malformed.
pub(crate) fn review_submission<'a: 'c, 'c>(
    json: &'a str,
    context: &mut RequestContext<'c>,
) -> Result<(Outcome<'a>, Vec<Workload>), String> {
    let (request, kind) = (Request::default(), &submission::KIND);
    context.judged = Some(Judged { kind, text: json.into(), is_in_request: false });
    let mut outcome = under_any_profile(context, |context| {
        let reader = ObjectReader::new(&request, kind, 0, context);
        admit(Object::Json(json), Document::of_object(json), &reader)
            .map_err(|(ReadError::Malformed(cause) | ReadError::InvalidSettings(cause))| cause)
    })?;
    word::tell_of_profile(&mut outcome, context);
    Ok((outcome, read(kind, json, &request, context)))
}
