//! Takes filled values out, to be derived again.

use super::kept::{self, Unfilled};
use super::stated;
use super::stored::Stored;
use crate::engine::draft::Draft;
use crate::engine::fix;
use crate::engine::judge::{Disposition, RuleResult};
use crate::engine::read::ObjectReader;
use crate::model::{Field, Finding, Remedy, Severity};
use crate::rules::size_hidden;
use crate::text;
use crate::workload::ReadError;

/// Leaves in the draft only the filled values that cannot be derived again.
pub(crate) fn unfill(
    draft: &mut Draft,
    stored: Option<&mut Stored>,
    reader: &ObjectReader,
) -> Result<Unfilled, ReadError> {
    stated::release(draft, &reader.sender);
    let own = draft.unfill();
    let keeping = kept::Keeping::in_update(stored.as_deref(), reader)?;
    let mut old = stored.and_then(|stored| stored.draft.as_mut());
    let mut earlier = old.as_mut().map(|old| {
        // What the new object still holds is a person's, and so no part of either's filling.
        old.filled.0.retain(|entry| !draft.has(&entry.field, Some(&entry.value)));
        old.unfill()
    });
    // Without `mutate`, nothing that the request lacks can be put back.
    if !reader.settings()?.mutate {
        earlier = None;
    }
    let earlier = earlier.as_ref().unwrap_or(&own);
    let mut followed = Vec::new();
    if keeping != kept::Keeping::OnlyCounted {
        let lost = old.as_ref().map(|old| old.lost.as_slice()).unwrap_or_default();
        let vacant =
            earlier.0.iter().chain(&own.0).chain(lost).filter(|entry| draft.is_vacant(entry));
        followed = vacant.map(|entry| entry.field.clone()).collect();
        draft.earlier.clone_from(&earlier.0);
    }
    Ok(Unfilled { followed, ..kept::put_back(draft, &own, earlier, old, keeping)? })
}

/// A finding for each filled value that would now be derived differently.
pub(crate) fn out_of_date(
    mut draft: Draft,
    stored: Option<&mut Stored>,
    disposition: Disposition,
    reader: &ObjectReader,
) -> Result<Vec<RuleResult>, ReadError> {
    let workload = unfill(&mut draft, stored, reader)?.workload.unwrap_or_default();
    let mut mutating = reader.settings()?.clone();
    mutating.mutate = true;
    let (_, findings) = fix::fix_and_judge(&mut draft, workload, &[], &mutating)?;
    let is_stale =
        |it: &Finding| it.severity != Severity::Advisory && it.unmade_changes().is_empty();
    let stale = findings.into_iter().filter(|judged| is_stale(&judged.finding));
    Ok(stale.map(|judged| RuleResult { disposition, ..judged }).collect())
}

pub(crate) fn report_removal(removed: &[Field], findings: &mut [RuleResult]) {
    let hidden = findings.iter_mut().find(|judged| *judged.rule == size_hidden::RULE);
    if let Some(judged) = hidden.filter(|_| !removed.is_empty()) {
        let names: Vec<String> = removed.iter().map(Field::to_string).collect();
        judged.finding.remedy = Remedy::Advice(format!(
            "The policy removed its {}, so as not to override that.",
            text::listed(&names)
        ));
    }
}
