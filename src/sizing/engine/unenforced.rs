//! `enforce: false` and `monitor: true`: what would be fixed or denied is only told.
//!
//! Two things are still written, so that turning enforcement off strands nothing. A filled value that
//! cannot be taken off goes on following its source, and a LimitRange's default is raised.

use super::draft::Draft;
use super::fixing;
use super::judge::{self, Disposition, Judged};
use crate::sizing::kinds::context::Unread;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::{Change, Field};
use crate::sizing::model::finding::Remedy;
use crate::sizing::model::site::Patching;
use crate::sizing::rules::{Judges, Rule};
use crate::sizing::settings::Settings;

/// `followed` are the fields whose filled values have come out, to be derived again.
pub(super) fn keep_up_and_judge(
    draft: &mut Draft,
    mut case: Case,
    judged: &[Judges],
    followed: &[Field],
    settings: &Settings,
) -> Result<(Case, Vec<Judged>), Unread> {
    let is_upkeep =
        |rule: &Rule, change: &Change| rule.fixes_unenforced || followed.contains(&change.field);
    let is_patched = |site: Patching| matches!(site, Patching::Once | Patching::Always);
    let mut upkeep = Vec::new();
    if settings.mutate && case.site.as_ref().is_some_and(|site| is_patched(site.patching)) {
        upkeep = fixing::fix(draft, case.clone(), &is_upkeep, settings)?.made;
        if draft.is_filled() {
            case = draft.read()?.unwrap_or_default();
        }
    }
    let (_, mut findings) =
        draft.on_trial(|draft| fixing::fix_and_judge(draft, case.clone(), judged, settings))?;
    soften(&mut findings);
    judge::merge(&mut findings, upkeep);
    Ok((case, findings))
}

pub(super) fn soften(findings: &mut [Judged]) {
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
pub(super) fn word_for_monitor(findings: &mut Vec<Judged>) {
    let denials: Vec<Judged> =
        findings.iter().filter(|judged| judged.is_denial()).cloned().collect();
    soften(findings);
    findings.extend(denials);
}
