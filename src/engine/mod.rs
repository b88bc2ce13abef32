//! The one flow that every object takes, in named steps.
//!
//! | Step | Does |
//! |---|---|
//! | [`read`] | Has the object's kind read it into a workload |
//! | [`compare`] | In an update, tells whether a size has changed, and takes out what was filled |
//! | [`fix`] | Writes each fix that fits into the [`draft`], and reads that again |
//! | [`judge`] | Has every rule judge the result |
//! | [`write`] | Turns the draft into a patch |
//! | [`word`] | Words the findings for Kubewarden |
//! | [`log`] | Records them for the PolicyServer's log |

mod compare;
mod draft;
mod fix;
mod hold;
pub(crate) mod inspect;
pub(crate) mod judge;
pub(crate) mod log;
mod malformed;
pub(crate) mod outcome;
mod read;
pub(crate) mod request;
mod scale;
pub(crate) mod word;
mod write;

use crate::kubernetes::{Cluster, Document};
use crate::model::{Patching, Workload};
use crate::rules::support::Trigger;
use crate::workload::{ObjectKind, ReadError, RequestContext};
use crate::{integrations, rules};
use compare::kept::Unfilled;
use compare::stored::Stored;
use compare::{Comparison, unfill, unrecognised};
use draft::Draft;
use fix::unenforced;
use judge::Disposition;
use outcome::Outcome;
use read::{ObjectReader, SizeFingerprint};
use request::{Object, Request};
use word::Response;

/// Answers the payload of Kubewarden's `validate`: `{"request": ..., "settings": ...}`.
pub(crate) fn respond<'a>(payload: &'a str, cluster: &dyn Cluster) -> Response<'a> {
    let Some((mut request, settings)) = Request::in_payload(payload) else {
        return Response::to(Ok(Outcome::default()));
    };
    let namespace = request.namespace.clone();
    let mut context = context(settings, cluster, &namespace);
    context.caller = Some(request.sender);
    let mut outcome = review(&mut request, &mut context);
    if let Some(outcome) = outcome.as_mut().ok().filter(|it| !it.findings.is_empty()) {
        if context.chosen().is_some_and(|choice| choice.settings.monitor) {
            unenforced::word_for_monitor(&mut outcome.findings);
        }
        if request.is_real() {
            log::lines(outcome, &context).iter().for_each(|line| cluster.log(line));
        }
    }
    Response::to(outcome)
}

/// `settings` is text that starts with them.
pub(crate) fn context<'c>(
    settings: &'c str,
    cluster: &'c dyn Cluster,
    namespace: &'c str,
) -> RequestContext<'c> {
    RequestContext::new(settings, cluster, namespace, integrations::peers(), &rules::NEEDS)
}

/// The error is a fault in the settings, which a host rules out before it sends any request.
pub(crate) fn review<'a: 'c, 'c>(
    request: &mut Request<'a>,
    context: &mut RequestContext<'c>,
) -> Result<Outcome<'a>, String> {
    let Some(kind) = request.judged_kind() else { return Ok(Outcome::default()) };
    let mut outcome = if request.is_scale() {
        scale::review(kind, request, context)?
    } else {
        context.judged = Some(request.judged(kind));
        under_any_profile(context, |context| review_parts(kind, request, context))?
    };
    word::tell_of_profile(&mut outcome, context);
    Ok(outcome)
}

/// An object that cannot show which profile is its job's is denied only if each that may be denies it.
fn under_any_profile<'a>(
    context: &mut RequestContext,
    mut review: impl FnMut(&RequestContext) -> Result<Outcome<'a>, String>,
) -> Result<Outcome<'a>, String> {
    let outcome = review(context)?;
    let choice = context.chosen().filter(|_| judge::is_denied(&outcome.findings));
    let possible = choice.map(|choice| choice.possible.clone()).unwrap_or_default();
    for profile in &possible {
        context.assume(Some(*profile));
        let excused = review(context)?;
        if !judge::is_denied(&excused.findings) {
            return Ok(excused);
        }
    }
    if !possible.is_empty() {
        context.assume(None);
        context.choice()?;
    }
    Ok(outcome)
}

fn review_parts<'a>(
    kind: &'static ObjectKind,
    request: &mut Request<'a>,
    context: &RequestContext,
) -> Result<Outcome<'a>, String> {
    let mut whole = Outcome::default();
    for part in 0..kind.parts {
        let Some((object, document)) = request.take_object() else { break };
        let reader = ObjectReader::new(request, kind, part, context);
        let admitted = admit(object, document, &reader);
        let mut outcome = match admitted {
            Ok(outcome) => outcome,
            Err(ReadError::Malformed(cause)) => {
                return malformed::review(kind, request, &cause, context);
            }
            Err(ReadError::InvalidSettings(error)) => return Err(error),
        };
        whole.workloads.append(&mut outcome.workloads);
        whole.findings.append(&mut outcome.findings);
        whole.patched = outcome.patched;
    }
    Ok(whole)
}

fn admit<'a>(
    object: Object,
    document: Document<'a>,
    reader: &ObjectReader,
) -> Result<Outcome<'a>, ReadError> {
    let Some(old) = reader.old_object else {
        let Some(workload) = reader.to_judge(&object, None)? else { return Ok(Outcome::default()) };
        // A large object's views take more memory than its text.
        drop(object);
        let draft = Draft::new(document, workload.target.clone(), reader);
        return size(draft, workload, Operation::Create, reader);
    };
    let new = reader.to_compare(&object, false)?;
    let is_unrecognised = new.as_ref().is_none_or(|new| new.workload.target.is_none());
    let patched = match document.json().filter(|_| is_unrecognised) {
        Some(json) => unrecognised::patch(json, old, reader)?,
        None => None,
    };
    let Some(json) = patched.as_ref().and_then(|object| serde_json::to_string(object).ok()) else {
        return admit_update(new, document, old, reader);
    };
    // It is compared as it will be stored, so that a value that is only copied back is no resize.
    let new = reader.to_compare(&Object::Json(&json), false)?;
    let Outcome { workloads, findings, .. } =
        admit_update(new, Document::of_object(&json), old, reader)?;
    Ok(Outcome { patched: patched.filter(|_| !judge::is_denied(&findings)), workloads, findings })
}

fn admit_update<'a>(
    new: Option<SizeFingerprint>,
    document: Document<'a>,
    old: &str,
    reader: &ObjectReader,
) -> Result<Outcome<'a>, ReadError> {
    let Some(new) = new.filter(|new| !new.workload.is_being_deleted) else {
        return Ok(Outcome::default());
    };
    let mut draft = Draft::new(document, new.workload.target.clone(), reader);
    match compare::compare(new, &mut draft, old, reader)? {
        Comparison::SizedAlike(mut outcome) => {
            if judge::is_denied(&outcome.findings) && !reader.settings()?.enforce {
                unenforced::soften(&mut outcome.findings);
            }
            Ok(outcome)
        }
        Comparison::Resized(workload, stored) => {
            size(draft, *workload, Operation::Update(stored), reader)
        }
    }
}

enum Operation<'o, 'r> {
    Create,
    /// With the old object, if that was Spark's. The workload was read only to compare the two.
    Update(Option<Box<Stored<'o, 'r>>>),
}

fn size<'a>(
    mut draft: Draft<'a, '_>,
    workload: Workload,
    operation: Operation,
    reader: &ObjectReader,
) -> Result<Outcome<'a>, ReadError> {
    let settings = reader.settings()?;
    let (is_update, mut stored) = match operation {
        Operation::Create => (false, None),
        Operation::Update(stored) => (true, stored),
    };
    let is_rescaled =
        stored.as_ref().is_none_or(|stored| !stored.workload.is_scaled_like(&workload));
    let judged: &[_] =
        if is_rescaled { &[Trigger::Sizes, Trigger::Replicas] } else { &[Trigger::Sizes] };

    let patching = workload.target.as_ref().map(|target| target.patching);
    let may_patch = settings.may_fill(workload.conf_place());
    let follows = patching == Some(Patching::Always) && may_patch;
    let Unfilled { workload, followed, overriding } = if follows && (is_update || draft.is_filled())
    {
        unfill::unfill(&mut draft, stored.as_deref_mut(), reader)?
    } else {
        Unfilled {
            workload: if is_update { draft.read()? } else { Some(workload) },
            ..Unfilled::default()
        }
    };
    let Some(workload) = workload else { return Ok(Outcome::default()) };

    let is_for_runs = workload.leaves_repairs_to_runs();
    let fix_and_judge = |draft: &mut Draft| match settings.enforce {
        true => fix::fix_and_judge(draft, workload, judged, settings),
        false => unenforced::keep_up_and_judge(draft, workload, judged, &followed, settings),
    };
    let (workload, mut findings) =
        if is_for_runs { draft.on_trial(fix_and_judge) } else { fix_and_judge(&mut draft) }?;
    if !settings.monitor {
        unfill::report_removal(&overriding, &mut findings);
    }
    if stored.is_some() {
        compare::spare_old_faults(&workload, &mut findings, reader)?;
    }
    let mut patched = None;
    if !judge::is_denied(&findings) {
        if may_patch {
            patched = write::patched(&mut draft, &workload, &findings);
        } else if write::holds_filled_template(&draft, &workload) {
            let mut stale =
                unfill::out_of_date(draft, stored.as_deref_mut(), Disposition::Denied, reader)?;
            if !settings.enforce {
                unenforced::soften(&mut stale);
            }
            judge::merge(&mut findings, stale);
        }
    }
    Ok(Outcome { workloads: vec![workload], findings, patched })
}
