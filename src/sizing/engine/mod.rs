//! The one flow that every object takes: read it, compare it with the old one, fix, judge, write.

mod draft;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod explain;
mod fitting;
mod fixing;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod inspect;
pub(crate) mod judge;
mod malformed;
mod reader;
pub(crate) mod request;
pub(crate) mod response;
mod surroundings;
mod unenforced;
mod update;

pub(crate) use surroundings::Environment;

use draft::Draft;
use judge::{Disposition, Judged};
use reader::{Reader, Sizing};
use request::{Object, Request};
use update::{Comparison, Stored, Unfilled};

use super::kinds::ObjectKind;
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
    let around = Environment::new(settings, lookup, &namespace).called_by(request.sender);
    let mut outcome = review(request, &around)?;
    if around.is_monitoring() {
        unenforced::word_for_monitor(&mut outcome.findings);
    }
    Ok(outcome)
}

pub(crate) fn review<'a>(
    request: Request<'a>,
    around: &Environment,
) -> Result<Outcome<'a>, String> {
    let mut outcome = review_parts(request, around)?;
    around.tell_of_profile(&mut outcome);
    Ok(outcome)
}

fn review_parts<'a>(mut request: Request<'a>, around: &Environment) -> Result<Outcome<'a>, String> {
    let Some(kind) = request.judged_kind() else { return Ok(Outcome::default()) };
    let mut whole = Outcome::default();
    for part in 0..kind.parts {
        let Some((object, document)) = request.take_object() else { break };
        let reader = reader(&request, kind, part, around);
        let admitted = admit(object, document, &reader);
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

fn reader<'r>(
    request: &'r Request,
    kind: &'static ObjectKind,
    part: usize,
    surroundings: &'r Environment,
) -> Reader<'r> {
    let &Request { sender, old_object, .. } = request;
    Reader { kind, api_group: request.api_group(), part, sender, old_object, surroundings }
}

fn admit<'a>(
    object: Object,
    document: Document<'a>,
    reader: &Reader,
) -> Result<Outcome<'a>, Unread> {
    let Some(old) = reader.old_object else {
        let Some(case) = reader.to_judge(&object, None)? else { return Ok(Outcome::default()) };
        // A large object's views take more memory than its text.
        drop(object);
        let draft = Draft::new(document, case.site.clone(), reader);
        return size(draft, case, Operation::Create, reader);
    };
    let new = reader.to_compare(&object, false)?;
    let is_unrecognised = new.as_ref().is_none_or(|new| new.case.site.is_none());
    let patched = match document.json().filter(|_| is_unrecognised) {
        Some(json) => update::unrecognised::patch(json, old, reader)?,
        None => None,
    };
    let Some(json) = patched.as_ref().and_then(|object| serde_json::to_string(object).ok()) else {
        return admit_update(new, document, old, reader);
    };
    // It is compared as it will be stored, so that a value that is only copied back is no resize.
    let new = reader.to_compare(&Object::Json(&json), false)?;
    let Outcome { cases, findings, .. } =
        admit_update(new, Document::of_object(&json), old, reader)?;
    Ok(Outcome { patched: patched.filter(|_| !judge::is_denied(&findings)), cases, findings })
}

fn admit_update<'a>(
    new: Option<Sizing>,
    document: Document<'a>,
    old: &str,
    reader: &Reader,
) -> Result<Outcome<'a>, Unread> {
    let Some(new) = new.filter(|new| !new.case.is_being_deleted) else {
        return Ok(Outcome::default());
    };
    let mut draft = Draft::new(document, new.case.site.clone(), reader);
    match update::compare(new, &mut draft, old, reader)? {
        Comparison::SizedAlike(mut outcome) => {
            if judge::is_denied(&outcome.findings) && !reader.settings()?.enforce {
                unenforced::soften(&mut outcome.findings);
            }
            Ok(outcome)
        }
        Comparison::Resized(case, stored) => size(draft, *case, Operation::Update(stored), reader),
    }
}

enum Operation<'o, 'r> {
    Create,
    /// With the old object, if that was Spark's. The case was read only to compare the two.
    Update(Option<Box<Stored<'o, 'r>>>),
}

fn size<'a>(
    mut draft: Draft<'a, '_>,
    case: Case,
    operation: Operation,
    reader: &Reader,
) -> Result<Outcome<'a>, Unread> {
    let settings = reader.settings()?;
    let (is_update, mut stored) = match operation {
        Operation::Create => (false, None),
        Operation::Update(stored) => (true, stored),
    };
    let is_rescaled = stored.as_ref().is_none_or(|stored| !stored.case.is_scaled_like(&case));
    let judged: &[_] =
        if is_rescaled { &[Judges::Sizes, Judges::Replicas] } else { &[Judges::Sizes] };

    let patching = case.site.as_ref().map(|site| site.patching);
    let is_conf = case.conf_place().is_some();
    let may_patch = if is_conf { settings.repairs() } else { settings.mutate };
    let follows = patching == Some(Patching::Always) && may_patch;
    let Unfilled { case, followed, overriding } = if follows && (is_update || draft.is_filled()) {
        update::unfill(&mut draft, stored.as_deref_mut(), reader)?
    } else {
        Unfilled { case: if is_update { draft.read()? } else { Some(case) }, ..Unfilled::default() }
    };
    let Some(case) = case else { return Ok(Outcome::default()) };

    let is_for_runs = case.leaves_repairs_to_runs();
    let fix_and_judge = |draft: &mut Draft| match settings.enforce {
        true => fixing::fix_and_judge(draft, case, judged, settings),
        false => unenforced::keep_up_and_judge(draft, case, judged, &followed, settings),
    };
    let (case, mut findings) =
        if is_for_runs { draft.on_trial(fix_and_judge) } else { fix_and_judge(&mut draft) }?;
    if !settings.monitor {
        update::report_removal(&overriding, &mut findings);
    }
    if stored.is_some() {
        update::spare_old_faults(&case, &mut findings, reader)?;
    }
    let mut patched = None;
    match patching.filter(|_| !judge::is_denied(&findings)) {
        Some(_) if is_conf => {
            patched =
                (may_patch && (draft.has_edits() || follows)).then(|| draft.patched()).flatten();
        }
        Some(Patching::Once) if may_patch => {
            draft
                .annotate(annotations::WARNINGS, response::summary(&findings, Disposition::Warned));
            patched = draft.patched();
        }
        Some(Patching::Always) if may_patch => patched = draft.patched(),
        Some(Patching::Always)
            if draft.is_filled() && case.standing == Standing::New && case.observed().is_some() =>
        {
            let mut stale =
                update::out_of_date(draft, stored.as_deref_mut(), Disposition::Denied, reader)?;
            if !settings.enforce {
                unenforced::soften(&mut stale);
            }
            judge::merge(&mut findings, stale);
        }
        _ => {}
    }
    Ok(Outcome { cases: vec![case], findings, patched })
}
