//! Pods, and the templates of StatefulSets, Deployments and DaemonSets.

use super::draft::Draft;
use super::judge::{self, Disposition, fix_and_judge};
use super::patch::Patch;
use super::request::WorkloadKind;
use super::{LazyContext, Verdict, refill, response};
use crate::spark::setting::Notes;
use crate::spark::subject::Subject;
use crate::workload::annotations;
use crate::workload::pod::Template;
use crate::workload::pod::recognise::recognise;
use crate::workload::view::Workload;

pub fn review<'a>(
    kind: WorkloadKind,
    new: Workload,
    old: Option<Workload>,
    context: LazyContext<'_, 'a, '_>,
) -> Result<Verdict<'a>, String> {
    if old.is_some() && new.metadata.deletion_timestamp.is_some() {
        return Ok(Verdict::default());
    }
    // Kueue refuses any change to the requests of a StatefulSet that it holds.
    let is_held = kind == WorkloadKind::StatefulSet
        && old.as_ref().is_some_and(|old| old.metadata.is_in_kueue());
    let is_counted =
        new.metadata.is_in_kueue() && (is_held || !new.metadata.owner_references.is_empty());
    let old = old.map(|old| template(kind, old));
    let mut new = match template(kind, new) {
        Ok(template) => template,
        Err(notes)
            if notes == Notes::default()
                || old.is_some_and(|old| old.err().as_ref() == Some(&notes)) =>
        {
            return Ok(Verdict::default());
        }
        Err(notes) => {
            return Ok(Verdict::on(Subject { notes, ..Subject::default() }, &context()?.settings));
        }
    };
    new.is_counted_by_kueue = is_counted;
    let context = context()?;
    let mut draft = Draft::new(new);
    let mut old = old.and_then(Result::ok).map(Draft::new);
    if old.as_ref().is_some_and(|old| refill::is_sized_alike(old, &draft.object)) {
        return Ok(Verdict::default());
    }

    // A pod keeps what it inherited, and without `mutate` an object is first judged as it stands.
    let read = |draft: &Draft<Template>| draft.object.read(&draft.filled, &context.cluster);
    let mut removed = Vec::new();
    if draft.object.is_template && context.settings.mutate {
        let own = draft.unfill();
        let earlier = old.as_ref().map_or(own, |old| old.filled.clone());
        if let Some(patch) = old.as_mut().and_then(|old| refill::reapplied(&mut draft, old)) {
            return Ok(Verdict { patched: patch.apply(context.payload), ..Verdict::default() });
        }
        removed = refill::keep_what_cannot_follow(&mut draft, earlier, old.as_ref(), &read);
    }
    let (subject, mut findings) = fix_and_judge(&mut draft, &read, &context.settings);
    refill::report_removal(&removed, &mut findings);
    let mut verdict = Verdict { subjects: vec![subject], findings, patched: None };
    if verdict.is_denied() {
        return Ok(verdict);
    }
    if context.settings.mutate {
        let mut patch = Patch::of_pod(&draft);
        if !draft.object.is_template {
            let unfixed = response::summary(&verdict.findings, Disposition::Warned);
            patch.annotate(&draft.object.pod.metadata.annotations, annotations::WARNINGS, unfixed);
        }
        verdict.patched = patch.apply(context.payload);
    } else if draft.object.is_template && !draft.filled.0.is_empty() {
        let stale = refill::out_of_date(draft, old, &read, &context.settings);
        judge::merge(&mut verdict.findings, stale);
    }
    Ok(verdict)
}

/// The error is empty for an object that is not Spark's.
fn template(kind: WorkloadKind, object: Workload) -> Result<Template, Notes> {
    let is_template = kind != WorkloadKind::Pod;
    let pod = if is_template { *object.spec.template.unwrap_or_default() } else { object };
    let mut notes = Notes::default();
    let recognised = recognise(&pod, &mut notes).ok_or(notes)?;
    Ok(Template::new(pod, recognised, is_template))
}
