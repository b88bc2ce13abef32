//! Applies the fixes in order, then lets every rule judge the result.

use super::draft::Draft;
use crate::sizing::kinds::context::Unread;
use crate::sizing::model::case::{Case, Standing};
use crate::sizing::model::field::Change;
use crate::sizing::model::finding::{Finding, Severity};
use crate::sizing::model::site::Patching;
use crate::sizing::rules::{self, Judges, Rule};
use crate::sizing::settings::{Action, Settings};

/// A fix can reveal a size, as when the downward API reads a limit that was just filled.
const MOST_ROUNDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disposition {
    Fixed,
    /// To be fixed in the object that an operator makes from this one.
    FixedLater,
    Warned,
    Denied,
}

impl Disposition {
    pub fn is_fix(self) -> bool {
        matches!(self, Self::Fixed | Self::FixedLater)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Judged {
    pub rule: &'static Rule,
    pub disposition: Disposition,
    pub finding: Finding,
    /// What it would have been, where `enforce: false` made it a warning.
    pub if_enforced: Option<Disposition>,
}

pub(crate) fn is_denied(findings: &[Judged]) -> bool {
    findings.iter().any(|judged| judged.disposition == Disposition::Denied)
}

/// The findings to tell of. A denied object is not patched, so its fixes never happen.
pub(crate) fn reported(findings: &[Judged]) -> impl Iterator<Item = &Judged> {
    let is_denied = is_denied(findings);
    findings.iter().filter(move |judged| !(is_denied && judged.disposition.is_fix()))
}

/// The findings on a case that is not going to change.
pub(crate) fn judge(case: &Case, judged: &[Judges], settings: &Settings) -> Vec<Judged> {
    let mut all = Vec::new();
    let applies = |rule: &Rule| {
        (judged.contains(&rule.judges) || (rule.judges_rescales && case.is_only_rescaled))
            && (rule.judges_resizes || case.resized_from.is_none())
    };
    for rule in rules::ALL.iter().filter(|rule| applies(rule)) {
        let action = rule.action(settings);
        if action == Action::Ignore {
            continue;
        }
        let findings = rule.findings(case, settings);
        if findings.is_empty() {
            continue;
        }
        for finding in findings {
            let disposition = match (action, finding.severity) {
                (Action::Deny, Severity::Risky)
                | (Action::Deny | Action::Fix, Severity::Unworkable) => refusal(rule, case),
                _ => Disposition::Warned,
            };
            all.push(on(case, rule, disposition, finding));
        }
    }
    all
}

/// Nothing that may be running is refused for a fault that it has lived with.
fn refusal(rule: &Rule, case: &Case) -> Disposition {
    match case.standing {
        Standing::Started => Disposition::Warned,
        Standing::Replica if !rule.denies_replicas => Disposition::Warned,
        _ => Disposition::Denied,
    }
}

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

/// Writes to the draft each fix that `is_wanted`, and gives the case that results.
pub(crate) fn fix(
    draft: &mut Draft,
    case: Case,
    is_wanted: &dyn Fn(&Rule, &Finding) -> bool,
    settings: &Settings,
) -> Result<(Foreseen, Vec<Judged>), Unread> {
    let mut foreseen = foresee(case, settings);
    let mut fixes = Vec::new();
    // Without `mutate` a replica is admitted as it stands, and so is judged as it stands.
    let patching = foreseen.case.site.as_ref().map(|site| site.patching);
    let stays = patching.is_none()
        || (foreseen.case.is_replica() && !settings.mutate)
        || (foreseen.case.conf_place().is_some() && !settings.repairs());
    let rounds = if stays { 0 } else { MOST_ROUNDS };
    for _ in 0..rounds {
        let earlier = fixes.len();
        for rule in fixing_rules(settings) {
            let (case, before) = (&foreseen.case, fixes.len());
            for finding in rule.findings(case, settings) {
                if !finding.changes().is_empty()
                    && (settings.mutate || finding.severity != Severity::Advisory)
                    && is_wanted(rule, &finding)
                {
                    finding.changes().iter().for_each(|change| draft.write(change, rule.id));
                    fixes.push(on(case, rule, of_fix(rule, case, settings), finding));
                }
            }
            if fixes.len() > before {
                foreseen = foresee(draft.read()?.unwrap_or_default(), settings);
            }
        }
        if fixes.len() == earlier {
            break;
        }
    }
    // A value that was derived again and came out the same is no fix, nor is a repair that a later
    // one has overtaken.
    let mut stands = |Change { field, value }: &Change| {
        draft.is_edited(field) && (field.knob().is_none() || draft.has(field, Some(value)))
    };
    fixes.retain(|fix| fix.finding.changes().iter().any(&mut stands));

    if patching == Some(Patching::Never) {
        fixes.clear();
    }
    Ok((foreseen, fixes))
}

pub(crate) fn fix_and_judge(
    draft: &mut Draft,
    case: Case,
    judged: &[Judges],
    settings: &Settings,
) -> Result<(Case, Vec<Judged>), Unread> {
    let (Foreseen { case, in_doubt, warnings }, fixes) = fix(draft, case, &|_, _| true, settings)?;
    let mut findings = judge(&case, judged, settings);
    if let Some(unfixed) = in_doubt {
        keep_certain_denials(&mut findings, &judge(&unfixed, judged, settings));
    }
    merge(&mut findings, warnings);
    merge(&mut findings, fixes);
    Ok((case, findings))
}

fn of_fix(rule: &Rule, case: &Case, settings: &Settings) -> Disposition {
    let is_later = case.site.as_ref().is_some_and(|site| site.patching == Patching::Later);
    match (is_later, settings.mutate) {
        (false, true) => Disposition::Fixed,
        (false, false) => refusal(rule, case),
        (true, true) => Disposition::FixedLater,
        // The mutating policy beside this one may yet make the fix.
        (true, false) => Disposition::Warned,
    }
}

fn keep_certain_denials(findings: &mut [Judged], otherwise: &[Judged]) {
    let is_denied = |judged: &Judged| judged.disposition == Disposition::Denied;
    for judged in findings.iter_mut().filter(|judged| is_denied(judged)) {
        if !otherwise.iter().any(|other| other.rule == judged.rule && is_denied(other)) {
            judged.disposition = Disposition::Warned;
        }
    }
}

/// Puts each of `firsts` before the other findings of its rule.
pub(crate) fn merge(findings: &mut Vec<Judged>, firsts: Vec<Judged>) {
    for first in firsts.into_iter().rev() {
        let rank = first.rule.rank();
        findings.insert(findings.partition_point(|other| other.rule.rank() < rank), first);
    }
}

fn on(case: &Case, rule: &'static Rule, disposition: Disposition, finding: Finding) -> Judged {
    let container =
        case.observed().filter(|_| rule.judges == Judges::Sizes).map(|pod| pod.container.clone());
    Judged { rule, disposition, finding: Finding { container, ..finding }, if_enforced: None }
}
