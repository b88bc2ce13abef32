//! Applies the fixes in order, then has the result judged.

pub(crate) mod fitting;
mod notice;
pub(crate) mod unenforced;

use super::draft::Draft;
use super::judge::{self, Disposition, RuleResult, on};
use crate::model::{Change, Patching, Severity, Workload};
use crate::rules;
use crate::rules::support::{Rule, Trigger};
use crate::settings::{Action, Settings};
use crate::workload::ReadError;
use fitting::Fitter;

/// A fix can reveal a size, as when the downward API reads a limit that was just filled.
const MOST_ROUNDS: usize = 3;

fn fixing_rules(settings: &Settings) -> impl Iterator<Item = &'static Rule> {
    rules::ALL.iter().copied().filter(|rule| rule.has_fix && rule.action(settings) == Action::Fix)
}

/// A workload whose planned pods are as their own admission will leave them.
pub(crate) struct AsPlanned {
    pub workload: Workload,
    /// The workload without those fixes, where a template file may keep them from being made.
    in_doubt: Option<Workload>,
    /// A warning of each fix that this policy will not make itself, and each repair that it will.
    warnings: Vec<RuleResult>,
}

pub(crate) fn apply_planned_fixes(mut workload: Workload, settings: &Settings) -> AsPlanned {
    let (mut in_doubt, mut warnings) = (None, Vec::new());
    let has_plans = workload.planned().next().is_some();
    for rule in fixing_rules(settings).take_while(|_| has_plans) {
        for mut finding in rule.findings(&workload, settings) {
            let Some((role, changes)) = finding.planned_fix.take().filter(|it| !it.1.is_empty())
            else {
                continue;
            };
            if workload.planned().any(|pod| pod.role == role && pod.has_template_file()) {
                in_doubt.get_or_insert_with(|| workload.clone());
            }
            changes.iter().for_each(|change| workload.apply_planned_fix(role, change));
            let is_repair = changes.iter().any(|change| change.field.dimension().is_none());
            if settings.mutate && (is_repair || (workload.is_preview && settings.enforce)) {
                let finding = finding.with_changes(changes);
                warnings.push(on(&workload, rule, Disposition::FixedLater, finding));
            } else if !settings.mutate || !settings.enforce {
                warnings.push(on(&workload, rule, Disposition::Warned, finding));
            }
        }
    }
    AsPlanned { workload, in_doubt, warnings }
}

pub(crate) struct Fixed {
    /// The object as its pods will be.
    pub as_planned: AsPlanned,
    /// What that would have been, where values from before an update had to stay instead.
    as_wanted: Option<Workload>,
    pub made: Vec<RuleResult>,
    /// A warning of each fix that is withheld, or left to the pods.
    pub unmade: Vec<RuleResult>,
}

/// Writes to the draft each change that `is_wanted`, and that fits.
pub(crate) fn write_fixes(
    draft: &mut Draft,
    workload: Workload,
    is_wanted: &dyn Fn(&Rule, &Change) -> bool,
    settings: &Settings,
) -> Result<Fixed, ReadError> {
    let mut as_planned = apply_planned_fixes(workload, settings);
    // Without `mutate` a replica is admitted as it stands, and so is judged as it stands.
    let patching = as_planned.workload.target.as_ref().map(|target| target.patching);
    let stays = patching.is_none()
        || (as_planned.workload.is_replica() && !settings.mutate)
        || (as_planned.workload.conf_place().is_some() && !settings.repairs());
    let (mut made, mut fitter) = (Vec::new(), Fitter::new(settings));
    for _ in 0..if stays { 0 } else { MOST_ROUNDS } {
        let mut has_written = false;
        fitter.start_round();
        for rule in fixing_rules(settings) {
            let (workload, mut has_rule_written) = (&as_planned.workload, false);
            for finding in rule.findings(workload, settings) {
                let wanted: Vec<Change> =
                    finding.changes().iter().filter(|it| is_wanted(rule, it)).cloned().collect();
                if wanted.is_empty() || !(settings.mutate || finding.severity != Severity::Advisory)
                {
                    continue;
                }
                let fix = on(
                    workload,
                    rule,
                    of_fix(rule, workload, settings),
                    finding.with_changes(wanted),
                );
                let (fix, is_deferred) = fitter.write(draft, workload, fix)?;
                has_rule_written |= fix.is_some() || is_deferred;
                made.extend(fix);
            }
            if has_rule_written {
                as_planned = apply_planned_fixes(draft.read()?.unwrap_or_default(), settings);
                has_written = true;
            }
        }
        if !has_written {
            break;
        }
    }
    let mut as_wanted = None;
    if fitter.restore_earlier(draft, &as_planned.workload)? {
        let restored = apply_planned_fixes(draft.read()?.unwrap_or_default(), settings);
        as_wanted = Some(std::mem::replace(&mut as_planned, restored).workload);
    }
    let mut unmade = fitter.finish(draft);
    notice::write(draft, &as_planned.workload, &made);

    // A value that was derived again and came out the same is no fix, nor is a repair that a later
    // one has overtaken.
    let is_for_runs = as_planned.workload.leaves_repairs_to_runs();
    let mut stands = |Change { field, value }: &Change| {
        (is_for_runs || draft.is_edited(field))
            && (field.conf_key().is_none() || draft.has(field, Some(value)))
    };
    made.retain(|fix| fix.finding.changes().iter().any(&mut stands));
    if patching == Some(Patching::Never) {
        made.clear();
        unmade.clear();
    }
    Ok(Fixed { as_planned, as_wanted, made, unmade })
}

pub(crate) fn fix_and_judge(
    draft: &mut Draft,
    workload: Workload,
    judged: &[Trigger],
    settings: &Settings,
) -> Result<(Workload, Vec<RuleResult>), ReadError> {
    let Fixed { as_planned, as_wanted, made, unmade } =
        write_fixes(draft, workload, &|_, _| true, settings)?;
    let AsPlanned { workload, in_doubt, warnings } = as_planned;
    let mut findings = judge::judge(&workload, judged, settings);
    let is_clear_in = |other: &Workload, denial: &RuleResult| {
        let findings = judge::judge(other, judged, settings);
        !findings.iter().any(|it| it.rule == denial.rule && it.is_denial())
    };
    if let Some(unfixed) = &in_doubt {
        judge::spare(&mut findings, |denial| is_clear_in(unfixed, denial));
    }
    if let Some(wanted) = &as_wanted {
        judge::spare(&mut findings, |it| !it.rule.denies_replicas && is_clear_in(wanted, it));
    }
    if judge::is_denied(&findings)
        && let Some(as_sent) = as_sent(draft, &workload)
    {
        for denial in findings.iter_mut().filter(|it| it.is_denial() && is_clear_in(&as_sent, it)) {
            denial.disposition = Disposition::Warned;
            denial.finding.problem.insert_str(0, "with what a webhook may have added, ");
        }
    }
    findings.retain(|it| it.is_denial() || !unmade.iter().any(|fix| fix.has_problem_of(it)));
    for denial in findings.iter_mut().filter(|judged| judged.is_denial()) {
        fitting::advice::advise(draft, &workload, &mut denial.finding)?;
    }
    for firsts in [warnings, unmade, made] {
        judge::merge(&mut findings, firsts);
    }
    Ok((workload, findings))
}

/// The workload without the containers that webhooks have added. Its job or template was admitted
/// without them, and its author cannot take them out.
fn as_sent(draft: &mut Draft, workload: &Workload) -> Option<Workload> {
    let rest_as_sent = draft.reader.kind.rest_as_sent?;
    let mut as_sent = workload.clone();
    let pod = &mut as_sent.sets.first_mut()?.pod;
    pod.rest = rest_as_sent(&draft.json()?, pod)?;
    Some(as_sent)
}

fn of_fix(rule: &Rule, workload: &Workload, settings: &Settings) -> Disposition {
    let is_later =
        workload.target.as_ref().is_some_and(|target| target.patching == Patching::Later);
    let is_left = workload.leaves_repairs_to_runs()
        || (settings.mutate && !settings.may_patch(workload.conf_place()));
    match (is_later || is_left, settings.mutate) {
        (false, true) => Disposition::Fixed,
        (false, false) => judge::refusal(rule, workload),
        (true, true) => Disposition::FixedLater,
        // The mutating policy beside this one may yet make the fix.
        (true, false) => Disposition::Warned,
    }
}
