//! Writes the part of a fix that is known to fit, and keeps account of the rest.

pub(crate) mod advice;
mod affected;
mod blind;
mod job;

use crate::engine::draft::Draft;
use crate::engine::judge::{Disposition, RuleResult};
use crate::kubernetes::Dimension;
use crate::model::{Capacity, Change, Patching, Pod, Remedy, Workload};
use crate::rules::support::{Affected, Fitted, Objection, fit};
use crate::settings::Settings;
use crate::workload::ReadError;

const MAKE_ROOM: &str = "Make Spark smaller, or raise that.";

pub(crate) struct Fitter<'s> {
    settings: &'s Settings,
    /// Read as the first amount is about to be written.
    namespace: Option<(Capacity, Affected)>,
    /// Fixes that the pods will get. They are in the draft for now, so that it reads as the pods will.
    deferred: Vec<RuleResult>,
    withheld: Vec<RuleResult>,
}

impl<'s> Fitter<'s> {
    pub(crate) fn new(settings: &'s Settings) -> Self {
        Self { settings, namespace: None, deferred: Vec::new(), withheld: Vec::new() }
    }

    /// What is still wanted will be found again, beside the fixes that have been made since.
    pub(crate) fn start_round(&mut self) {
        self.withheld.clear();
    }

    /// Gives the fix as far as it was made, and whether any of it was deferred.
    pub(crate) fn write(
        &mut self,
        draft: &mut Draft,
        workload: &Workload,
        fix: RuleResult,
    ) -> Result<(Option<RuleResult>, bool), ReadError> {
        let (amounts, others): (Vec<_>, Vec<_>) =
            fix.finding.changes().iter().cloned().partition(|change| change.field.is_amount());
        let deferred = self.deferred.len();
        let is_unwritten =
            workload.target.as_ref().is_some_and(|target| target.patching == Patching::Never);
        let mut made = others;
        if let Some(objection) = job::objection(draft, workload, &made, self.settings)? {
            self.withhold(&fix, std::mem::take(&mut made), &objection);
        }
        match workload.observed().filter(|_| !amounts.is_empty()) {
            // Without that rule's fix the pod is refused in any case.
            Some(pod) if !fix.rule.fixes_unenforced && !is_unwritten => {
                made.extend(self.fit(draft, workload, pod, &fix, amounts)?);
            }
            _ => made.extend(amounts),
        }
        made.iter().for_each(|change| draft.write(change, fix.rule.id));
        let made = (!made.is_empty())
            .then(|| RuleResult { finding: fix.finding.with_changes(made), ..fix });
        Ok((made, self.deferred.len() > deferred))
    }

    /// Gives the changes to make.
    fn fit(
        &mut self,
        draft: &mut Draft,
        workload: &Workload,
        pod: &Pod,
        fix: &RuleResult,
        changes: Vec<Change>,
    ) -> Result<Vec<Change>, ReadError> {
        if let Some(renaming) = pod.renaming() {
            let objection = format!(
                "its amounts are under {renaming}*, where the policy does not write. Set that there."
            );
            self.withheld.push(unmade(fix, Remedy::Withheld { changes, objection }));
            return Ok(Vec::new());
        }
        let (bounds, pods) = match &self.namespace {
            Some(known) => known,
            None => self.namespace.insert(read_namespace(draft, workload, pod)?),
        };
        let unread = blind::unread(bounds, pod, &changes);
        let blind::Sorted { made, deferred, withheld } = match unread {
            Some(_) => blind::sort(changes, workload, pod, pods),
            None => blind::Sorted { made: changes, ..blind::Sorted::default() },
        };
        // The bounds that could be read still hold.
        let Fitted { made, withheld: unfit } = fit::within(bounds, &made, pod.claims(), pods);
        for (changes, objection) in unfit {
            self.withhold(fix, changes, &objection);
        }
        let Some(unread) = unread else { return Ok(made) };
        if !withheld.is_empty() {
            self.withheld.push(unmade(fix, blind::withholding(withheld, &unread)));
        }
        if !deferred.is_empty() {
            deferred.iter().for_each(|change| draft.write(change, fix.rule.id));
            self.deferred.push(unmade(fix, Remedy::LeftToPods { changes: deferred, unread }));
        }
        Ok(made)
    }

    fn withhold(&mut self, fix: &RuleResult, changes: Vec<Change>, objection: &Objection) {
        let Objection { reason, wanted, allowed } = objection;
        let objection = format!("{reason}. {MAKE_ROOM}");
        let judged = unmade(fix, Remedy::Withheld { changes, objection });
        self.withheld
            .push(RuleResult { finding: judged.finding.comparing(allowed, wanted), ..judged });
    }

    /// Where a fix was not made, puts back what was filled before the update, unless that is known
    /// not to fit either. Says whether it put back any.
    pub(crate) fn restore_earlier(
        &mut self,
        draft: &mut Draft,
        workload: &Workload,
    ) -> Result<bool, ReadError> {
        let mut has_restored = false;
        for dimension in Dimension::BOTH {
            let is_in_it = |change: &Change| change.field.dimension() == Some(dimension);
            let unmade = self.deferred.iter().chain(&self.withheld);
            let is_unmade = unmade.flat_map(|fix| fix.finding.unmade_changes()).any(is_in_it);
            if !is_unmade || draft.earlier.is_empty() || workload.observed().is_none() {
                continue;
            }
            let restored = draft.on_trial(|draft| {
                self.take_back(draft, &is_in_it);
                self.earlier_that_fit(draft, dimension)
            })?;
            if !restored.is_empty() {
                self.take_back(draft, &is_in_it);
                restored.iter().for_each(|change| draft.write(change, ""));
                self.defer_no_more(draft, &is_in_it);
                has_restored = true;
            }
        }
        Ok(has_restored)
    }

    fn earlier_that_fit(
        &self,
        draft: &mut Draft,
        dimension: Dimension,
    ) -> Result<Vec<Change>, ReadError> {
        let mut earlier = draft.earlier.clone();
        earlier.retain(|it| {
            it.field.is_amount() && it.field.dimension() == Some(dimension) && draft.is_vacant(it)
        });
        let changes: Vec<_> =
            earlier.into_iter().map(|it| Change { field: it.field, value: it.value }).collect();
        let workload = draft.read()?.unwrap_or_default();
        let Some((pod, (bounds, pods))) = workload.observed().zip(self.namespace.as_ref()) else {
            return Ok(Vec::new());
        };
        Ok(if changes.iter().fold(pod.claims().of(dimension), fit::changed).is_refused() {
            Vec::new()
        } else if blind::unread(bounds, pod, &changes).is_some() {
            changes
        } else {
            fit::within(bounds, &changes, pod.claims(), pods).made
        })
    }

    fn take_back(&self, draft: &mut Draft, is_it: &dyn Fn(&Change) -> bool) {
        let deferred = self.deferred.iter().flat_map(|fix| fix.finding.unmade_changes());
        deferred.filter(|change| is_it(change)).for_each(|change| draft.take_back(&change.field));
    }

    /// Pods that inherit an amount are not given another.
    fn defer_no_more(&mut self, draft: &mut Draft, is_it: &dyn Fn(&Change) -> bool) {
        for fix in &mut self.deferred {
            let Remedy::LeftToPods { changes, unread } = &mut fix.finding.remedy else { continue };
            let mut lacked: Vec<Change> = changes.extract_if(.., |change| is_it(change)).collect();
            lacked.retain(|Change { field, value }| !draft.has(field, Some(value)));
            if !lacked.is_empty() {
                let remedy = blind::withholding(lacked, unread);
                self.withheld.push(unmade(fix, remedy));
            }
        }
    }

    /// Takes the deferred values out of the draft, and gives a warning of each fix that was not made.
    pub(crate) fn finish(self, draft: &mut Draft) -> Vec<RuleResult> {
        self.take_back(draft, &|_| true);
        let mut unmade = self.deferred;
        for RuleResult { finding, .. } in unmade.iter_mut().filter(|_| !self.settings.mutate) {
            if let Remedy::LeftToPods { changes, unread } = &finding.remedy {
                finding.remedy = blind::withholding(changes.clone(), unread);
            }
        }
        unmade.extend(self.withheld);
        let mut is_lacked = |Change { field, value }: &Change| !draft.has(field, Some(value));
        unmade.retain(|fix| fix.finding.unmade_changes().iter().any(&mut is_lacked));
        unmade
    }
}

fn unmade(fix: &RuleResult, remedy: Remedy) -> RuleResult {
    RuleResult {
        disposition: Disposition::Warned,
        finding: fix.finding.with_remedy(remedy),
        ..*fix
    }
}

fn read_namespace(
    draft: &mut Draft,
    workload: &Workload,
    pod: &Pod,
) -> Result<(Capacity, Affected), ReadError> {
    let bounds = draft.reader.context.namespace_bounds()?;
    let is_moot = bounds.is_unbounded() && bounds.unread.is_empty();
    let pods = if is_moot { Affected::default() } else { affected::by_fix(draft, workload, pod) };
    Ok((bounds, pods))
}
