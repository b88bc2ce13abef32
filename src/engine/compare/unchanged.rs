//! The findings on an update that changes no size.

use super::unfill;
use crate::engine::draft::Draft;
use crate::engine::fix;
use crate::engine::judge::{self, Disposition, RuleResult};
use crate::engine::read::ObjectReader;
use crate::kubernetes::Document;
use crate::model::{Finding, Workload, annotations};
use crate::rules::support::Trigger;
use crate::workload::ReadError;
use crate::{rules, text};

/// An edit that the policy did not see, as during an outage, can undo a fix and leave its record.
pub(crate) fn outdated_record(old: &Draft) -> Option<RuleResult> {
    let listed: Vec<String> =
        old.lost.iter().map(|it| format!("{}={}", it.field, text::name(&it.value))).collect();
    listed.first()?;
    let problem = format!(
        "{} lists {}, which the spec no longer has",
        annotations::FILLED,
        text::listed(&listed)
    );
    let finding = Finding::advising(problem, "The next edit of its spec puts that right.");
    let (rule, disposition) = (&rules::RECORD_OUTDATED, Disposition::Warned);
    Some(RuleResult { rule, disposition, finding, if_enforced: None })
}

pub(crate) fn findings_on_unchanged(
    draft: &mut Draft,
    workload: &Workload,
    before: &Workload,
    reader: &ObjectReader,
) -> Result<Vec<RuleResult>, ReadError> {
    let mut findings = Vec::new();
    if !workload.is_scaled_like(before) {
        findings = on_rescale(draft, workload, before, reader)?;
    }
    // Values that a queue held still may be out of date, but to correct them would roll the pods.
    let is_queued =
        |workload: &Workload| workload.observed().is_some_and(|it| it.context.queued_in.is_some());
    if is_queued(before)
        && !is_queued(workload)
        && draft.is_filled()
        && let Some(json) = draft.json()
    {
        let released = Draft::new(Document::of_object(&json), workload.target.clone(), reader);
        judge::merge(
            &mut findings,
            unfill::out_of_date(released, None, Disposition::Warned, reader)?,
        );
    }
    Ok(findings)
}

/// A template that the policy has not fixed counts as its pods will be once they are.
fn on_rescale(
    draft: &mut Draft,
    workload: &Workload,
    before: &Workload,
    reader: &ObjectReader,
) -> Result<Vec<RuleResult>, ReadError> {
    let replicas = |workload: &Workload| workload.replicas_total().map(|(most, _)| most);
    let has_grown = replicas(workload) > replicas(before);
    // A fixed number that does not grow is nothing to any rule.
    if !has_grown && !workload.has_varying_replicas() {
        return Ok(Vec::new());
    }
    let (settings, mut workload) = (reader.settings()?, workload.clone());
    if has_grown && !settings.cluster_ceilings().is_empty() {
        let fixed = draft.on_trial(|draft| {
            let read = draft.read()?.unwrap_or_default();
            fix::write_fixes(draft, read, &|_, _| true, settings)
        });
        workload = fixed?.as_planned.workload;
        (workload.update.scaled_from, workload.update.is_only_rescaled) = (None, true);
    }
    Ok(judge::judge(&workload, &[Trigger::Replicas], settings))
}
