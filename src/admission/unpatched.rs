//! The objects that are judged but never patched: a driver's ConfigMap and the operators' resources.

use super::draft::Draft;
use super::judge::{Disposition, fix_and_judge, judge};
use super::refill::sizing;
use super::request::ApplicationReader;
use super::{Context, LazyContext, Verdict};
use crate::spark::subject::Subject;
use crate::workload::application::{apache, driver_config_map};
use crate::workload::pod::Template;
use crate::workload::view::ConfigMap;

pub fn config_map<'a>(
    object: &ConfigMap,
    context: LazyContext<'_, 'a, '_>,
) -> Result<Verdict<'a>, String> {
    if !driver_config_map::is_drivers(&object.metadata.name) {
        return Ok(Verdict::default());
    }
    let context = context()?;
    let subject = driver_config_map::read(object, &context.settings, &context.cluster);
    Ok(subject.map(|subject| Verdict::on(subject, &context.settings)).unwrap_or_default())
}

/// The error says how the object is malformed.
pub fn application<'a>(
    read: ApplicationReader,
    new: &str,
    old: Option<&str>,
    context: &Context,
) -> Result<Verdict<'a>, String> {
    let new = read(new, &context.settings)?;
    let is_left_alone = |old| {
        new.is_being_deleted
            || read(old, &context.settings).is_ok_and(|old| old.subject == new.subject)
    };
    Ok(if old.is_some_and(is_left_alone) {
        Verdict::default()
    } else {
        Verdict::on(new.subject, &context.settings)
    })
}

/// The error says how the object is malformed.
pub fn cluster<'a>(new: &str, old: Option<&str>, context: &Context) -> Result<Verdict<'a>, String> {
    let new = apache::read_cluster(new)?;
    if old.is_some() && new.is_being_deleted {
        return Ok(Verdict::default());
    }
    let old = old.and_then(|old| apache::read_cluster(old).ok());
    let mut verdict = Verdict::default();
    for (position, template) in new.templates.into_iter().enumerate() {
        if old
            .as_ref()
            .and_then(|old| old.templates.get(position))
            .is_some_and(|old| sizing(old) == sizing(&template))
        {
            continue;
        }
        let read = |draft: &Draft<Template>| draft.object.read(&draft.filled, &context.cluster);
        let (subject, findings) =
            fix_and_judge(&mut Draft::new(template), &read, &context.settings);
        verdict.subjects.push(subject);
        verdict.findings.extend(findings);
    }
    for judged in
        verdict.findings.iter_mut().filter(|judged| judged.disposition == Disposition::Fixed)
    {
        judged.disposition = Disposition::FixedLater;
    }
    if old.is_none_or(|old| old.queued_workers != new.queued_workers) {
        verdict.findings.extend(judge(
            &Subject { queued_workers: new.queued_workers, ..Subject::default() },
            &context.settings,
        ));
    }
    Ok(verdict)
}
