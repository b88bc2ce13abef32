//! Pods, and the templates of StatefulSets, Deployments and DaemonSets.

use super::draft::Draft;
use super::judge::{Disposition, fix_and_judge};
use super::patch::Patch;
use super::request::WorkloadKind;
use super::{Context, LazyContext, Verdict, response};
use crate::finding::Field;
use crate::spark::setting::Notes;
use crate::spark::subject::Subject;
use crate::workload::annotations;
use crate::workload::filled::Filled;
use crate::workload::lookup::Cluster;
use crate::workload::pod::Template;
use crate::workload::pod::recognise::recognise;
use crate::workload::view::Workload;

const TEMPLATE_PATH: &[&str] = &["spec", "template"];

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
    if old.as_ref().is_some_and(|old| sizing(&old.object) == sizing(&draft.object)) {
        return Ok(Verdict::default());
    }

    // A pod keeps what it inherited, and without `mutate` an object is judged as it stands.
    if draft.object.is_template && context.settings.mutate {
        let own = draft.unfill();
        if let Some(verdict) = old.as_mut().and_then(|old| reapplied(&mut draft, old, &context)) {
            return Ok(verdict);
        }
        if draft.object.counted_by().is_some() {
            draft
                .refill(own.0.into_iter().filter(|entry| matches!(entry.field, Field::Request(_))));
        }
    }
    let read = |draft: &Draft<Template>| draft.object.read(&draft.filled, &context.cluster);
    let (subject, findings) = fix_and_judge(&mut draft, &read, &context.settings);
    let mut verdict = Verdict { subjects: vec![subject], findings, patched: None };
    if context.settings.mutate && !verdict.is_denied() {
        let mut patch = patch(&draft);
        if !draft.object.is_template {
            let unfixed = response::summary(&verdict.findings, Disposition::Warned);
            patch.annotate(&draft.object.pod.metadata.annotations, annotations::WARNINGS, unfixed);
        }
        verdict.patched = patch.apply(context.payload);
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

/// Equal for two templates that are sized alike, whatever the ConfigMaps that they name hold.
pub fn sizing(template: &Template) -> (Subject, Vec<String>) {
    let cluster = Cluster::blank();
    (template.read(&Filled::default(), &cluster), cluster.into_uses())
}

/// Where the manifest was only applied again, puts the old filled values back, so nothing rolls.
fn reapplied<'a>(
    unfilled: &mut Draft<Template>,
    old: &mut Draft<Template>,
    context: &Context<'a, '_>,
) -> Option<Verdict<'a>> {
    let position = |field: &Field| match field {
        Field::Variable(dimension) => Some((
            *dimension,
            old.object.container()?.env_position(Field::variable_name(*dimension))?,
        )),
        _ => None,
    };
    let variable_positions =
        old.filled.0.iter().filter_map(|entry| position(&entry.field)).collect();
    let old_values = old.unfill();
    if old_values.0.is_empty() || sizing(&old.object) != sizing(&unfilled.object) {
        return None;
    }
    unfilled.refill(old_values.0);
    let mut patch = Patch { variable_positions, annotations: Vec::new(), ..patch(unfilled) };
    let old_annotation =
        old.object.pod.metadata.annotations.get(annotations::FILLED).map(str::to_owned);
    patch.annotate(&unfilled.object.pod.metadata.annotations, annotations::FILLED, old_annotation);
    Some(Verdict { patched: patch.apply(context.payload), ..Verdict::default() })
}

fn patch<'p>(draft: &'p Draft<Template>) -> Patch<'p> {
    let root = if draft.object.is_template { TEMPLATE_PATH } else { &[] };
    Patch { root, container: draft.object.recognised.container, ..Patch::of(draft) }
}
