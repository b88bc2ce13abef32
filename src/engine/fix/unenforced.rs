//! `enforce: false` and `monitor: true`: what would be fixed or denied is only told.
//!
//! Two things are still written, so that turning enforcement off strands nothing. A filled value that
//! cannot be taken off goes on following its source, and a LimitRange's default is raised.

use crate::engine::draft::Draft;
use crate::engine::fix;
use crate::engine::judge::{self, Disposition, RuleResult};
use crate::model::{Change, Field, Patching, Remedy, Workload};
use crate::rules::support::{Rule, Trigger};
use crate::settings::Settings;
use crate::workload::ReadError;

/// `followed` are the fields whose filled values have come out, to be derived again.
pub(crate) fn keep_up_and_judge(
    draft: &mut Draft,
    mut workload: Workload,
    judged: &[Trigger],
    followed: &[Field],
    settings: &Settings,
) -> Result<(Workload, Vec<RuleResult>), ReadError> {
    let is_upkeep =
        |rule: &Rule, change: &Change| rule.fixes_unenforced || followed.contains(&change.field);
    let is_patched = |target: Patching| matches!(target, Patching::Once | Patching::Always);
    let mut upkeep = Vec::new();
    if settings.mutate && workload.target.as_ref().is_some_and(|target| is_patched(target.patching))
    {
        upkeep = fix::write_fixes(draft, workload.clone(), &is_upkeep, settings)?.made;
        if draft.is_filled() {
            workload = draft.read()?.unwrap_or_default();
        }
    }
    let (_, mut findings) =
        draft.on_trial(|draft| fix::fix_and_judge(draft, workload.clone(), judged, settings))?;
    soften(&mut findings);
    judge::merge(&mut findings, upkeep);
    Ok((workload, findings))
}

pub(crate) fn soften(findings: &mut [RuleResult]) {
    for judged in findings {
        if judged.disposition != Disposition::Warned {
            judged.if_enforced = Some(judged.disposition);
            judged.disposition = Disposition::Warned;
        } else if let Remedy::LeftToPods { .. } = judged.finding.remedy {
            judged.if_enforced = Some(Disposition::FixedLater);
        }
    }
}

/// Under `mode: monitor` Kubewarden logs a denial or a patch, and passes only the warnings on.
pub(crate) fn word_for_monitor(findings: &mut Vec<RuleResult>) {
    let denials: Vec<RuleResult> =
        findings.iter().filter(|judged| judged.is_denial()).cloned().collect();
    soften(findings);
    findings.extend(denials);
}
