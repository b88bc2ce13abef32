//! Applies the fixes in order, then has the result judged.

use super::draft::Draft;
use super::fitting::{self, Fitter};
use super::judge::{self, Disposition, Judged, on};
use crate::sizing::kinds::context::Unread;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Change;
use crate::sizing::model::finding::Severity;
use crate::sizing::model::site::Patching;
use crate::sizing::rules::{self, Judges, Rule};
use crate::sizing::settings::{Action, Settings};

/// A fix can reveal a size, as when the downward API reads a limit that was just filled.
const MOST_ROUNDS: usize = 3;

fn fixing_rules(settings: &Settings) -> impl Iterator<Item = &'static Rule> {
    rules::ALL.iter().copied().filter(|rule| rule.has_fix && rule.action(settings) == Action::Fix)
}

/// A case whose planned pods are as their own admission will leave them.
pub(crate) struct Foreseen {
    pub case: Case,
    /// The case without those fixes, where a template file may keep them from being made.
    in_doubt: Option<Case>,
    /// A warning of each fix that this policy will not make itself, and each repair that it will.
    warnings: Vec<Judged>,
}

pub(crate) fn foresee(mut case: Case, settings: &Settings) -> Foreseen {
    let (mut in_doubt, mut warnings) = (None, Vec::new());
    let has_plans = case.planned().next().is_some();
    for rule in fixing_rules(settings).take_while(|_| has_plans) {
        for mut finding in rule.findings(&case, settings) {
            let Some((role, changes)) = finding.foreseen.take().filter(|it| !it.1.is_empty())
            else {
                continue;
            };
            if case.planned().any(|pod| pod.role == role && pod.has_template_file()) {
                in_doubt.get_or_insert_with(|| case.clone());
            }
            changes.iter().for_each(|change| case.foresee(role, change));
            let is_repair = changes.iter().any(|change| change.field.dimension().is_none());
            if settings.mutate && (is_repair || (case.is_preview && settings.enforce)) {
                let finding = finding.with_changes(changes);
                warnings.push(on(&case, rule, Disposition::FixedLater, finding));
            } else if !settings.mutate || !settings.enforce {
                warnings.push(on(&case, rule, Disposition::Warned, finding));
            }
        }
    }
    Foreseen { case, in_doubt, warnings }
}

pub(crate) struct Fixed {
    /// The object as its pods will be.
    pub foreseen: Foreseen,
    /// What that would have been, where values from before an update had to stay instead.
    as_wanted: Option<Case>,
    pub made: Vec<Judged>,
    /// A warning of each fix that is withheld, or left to the pods.
    pub unmade: Vec<Judged>,
}

/// Writes to the draft each change that `is_wanted`, and that fits.
pub(crate) fn fix(
    draft: &mut Draft,
    case: Case,
    is_wanted: &dyn Fn(&Rule, &Change) -> bool,
    settings: &Settings,
) -> Result<Fixed, Unread> {
    let mut foreseen = foresee(case, settings);
    // Without `mutate` a replica is admitted as it stands, and so is judged as it stands.
    let patching = foreseen.case.site.as_ref().map(|site| site.patching);
    let stays = patching.is_none()
        || (foreseen.case.is_replica() && !settings.mutate)
        || (foreseen.case.conf_place().is_some() && !settings.repairs());
    let (mut made, mut fitter) = (Vec::new(), Fitter::new(settings));
    for _ in 0..if stays { 0 } else { MOST_ROUNDS } {
        let mut has_written = false;
        fitter.start_round();
        for rule in fixing_rules(settings) {
            let (case, mut has_rule_written) = (&foreseen.case, false);
            for finding in rule.findings(case, settings) {
                let wanted: Vec<Change> =
                    finding.changes().iter().filter(|it| is_wanted(rule, it)).cloned().collect();
                if wanted.is_empty() || !(settings.mutate || finding.severity != Severity::Advisory)
                {
                    continue;
                }
                let fix =
                    on(case, rule, of_fix(rule, case, settings), finding.with_changes(wanted));
                let (fix, is_deferred) = fitter.write(draft, case, fix)?;
                has_rule_written |= fix.is_some() || is_deferred;
                made.extend(fix);
            }
            if has_rule_written {
                foreseen = foresee(draft.read()?.unwrap_or_default(), settings);
                has_written = true;
            }
        }
        if !has_written {
            break;
        }
    }
    let mut as_wanted = None;
    if fitter.restore_earlier(draft, &foreseen.case)? {
        let restored = foresee(draft.read()?.unwrap_or_default(), settings);
        as_wanted = Some(std::mem::replace(&mut foreseen, restored).case);
    }
    let mut unmade = fitter.finish(draft);

    // A value that was derived again and came out the same is no fix, nor is a repair that a later
    // one has overtaken.
    let is_for_runs = foreseen.case.leaves_repairs_to_runs();
    let mut stands = |Change { field, value }: &Change| {
        (is_for_runs || draft.is_edited(field))
            && (field.knob().is_none() || draft.has(field, Some(value)))
    };
    made.retain(|fix| fix.finding.changes().iter().any(&mut stands));
    if patching == Some(Patching::Never) {
        made.clear();
        unmade.clear();
    }
    Ok(Fixed { foreseen, as_wanted, made, unmade })
}

pub(crate) fn fix_and_judge(
    draft: &mut Draft,
    case: Case,
    judged: &[Judges],
    settings: &Settings,
) -> Result<(Case, Vec<Judged>), Unread> {
    let Fixed { foreseen, as_wanted, made, unmade } = fix(draft, case, &|_, _| true, settings)?;
    let Foreseen { case, in_doubt, warnings } = foreseen;
    let mut findings = judge::judge(&case, judged, settings);
    let is_clear_in = |other: &Case, denial: &Judged| {
        let findings = judge::judge(other, judged, settings);
        !findings.iter().any(|it| it.rule == denial.rule && it.is_denial())
    };
    if let Some(unfixed) = &in_doubt {
        judge::spare(&mut findings, |denial| is_clear_in(unfixed, denial));
    }
    if let Some(wanted) = &as_wanted {
        judge::spare(&mut findings, |it| !it.rule.denies_replicas && is_clear_in(wanted, it));
    }
    findings.retain(|it| it.is_denial() || !unmade.iter().any(|fix| fix.has_problem_of(it)));
    for denial in findings.iter_mut().filter(|judged| judged.is_denial()) {
        fitting::advise(draft, &case, &mut denial.finding)?;
    }
    for firsts in [warnings, unmade, made] {
        judge::merge(&mut findings, firsts);
    }
    Ok((case, findings))
}

fn of_fix(rule: &Rule, case: &Case, settings: &Settings) -> Disposition {
    let is_later = case.site.as_ref().is_some_and(|site| site.patching == Patching::Later);
    match (is_later || case.leaves_repairs_to_runs(), settings.mutate) {
        (false, true) => Disposition::Fixed,
        (false, false) => judge::refusal(rule, case),
        (true, true) => Disposition::FixedLater,
        // The mutating policy beside this one may yet make the fix.
        (true, false) => Disposition::Warned,
    }
}
