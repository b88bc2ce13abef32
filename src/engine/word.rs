//! Words an outcome for Kubewarden.

use serde::Serialize;

use super::judge::{self, Disposition, RuleResult};
use super::outcome::Outcome;
use crate::kubernetes::{Entries, Kind, LookupError, Node};
use crate::model::{Change, Finding, Remedy};
use crate::settings::Origin;
use crate::workload::RequestContext;
use crate::{limits, rules, text};

const BAD_REQUEST: u16 = 400;

/// The SDK's `ValidationResponse`, but with the object left as the request's own bytes.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Response<'a> {
    pub accepted: bool,
    pub message: Option<String>,
    pub code: Option<u16>,
    pub mutated_object: Option<Node<'a>>,
    pub audit_annotations: Option<Entries<'a, String>>,
    pub warnings: Option<Vec<String>>,
}

impl RuleResult {
    /// One line of printable text, starting with the rule's id.
    pub(crate) fn message(&self, limit: usize) -> String {
        let finding = &self.finding;
        let place = finding
            .container
            .as_ref()
            .map(|name| format!("container {}: ", text::quoted(name)))
            .unwrap_or_default();
        let remedy = match (&finding.remedy, self.disposition) {
            (Remedy::Advice(advice), _) => advice.clone(),
            (Remedy::Hold(_), _) => {
                "The policy holds it, so it will not run. The job goes on without it.".to_owned()
            }
            (Remedy::Withheld { changes, objection }, _) => {
                format!("Withheld {}: {objection}", Change::list(changes))
            }
            (Remedy::LeftToPods { changes, unread }, _) => {
                let will = if self.if_enforced.is_some() { "would" } else { "will" };
                let changes = Change::list(changes);
                format!(
                    "The policy cannot read {unread}. Pods with no defaults {will} get {changes} as they are created."
                )
            }
            (Remedy::Changes(changes), Disposition::Fixed) => {
                format!("The policy set {}.", Change::list(changes))
            }
            (Remedy::Changes(changes), Disposition::FixedLater) => {
                format!("The policy will set {}.", Change::list(changes))
            }
            (Remedy::Changes(changes), _) if self.if_enforced.is_some_and(Disposition::is_fix) => {
                format!("If enforced, the policy would set {}.", Change::list(changes))
            }
            (Remedy::Changes(changes), _) => format!("Set {}.", Change::list(changes)),
        };
        let is_spared = self.if_enforced == Some(Disposition::Denied);
        let verdict = if is_spared { "would be denied if enforced: " } else { "" };
        let line = format!("[{}] {verdict}{place}{}.", self.rule.id, finding.problem);
        let line = text::printable(&line, limit);
        // Where something must be cut, the remedy is the part to keep.
        let remedy = text::printable(
            &remedy,
            limit.saturating_sub(line.len().min(limit >> 2)).saturating_sub(1),
        );
        format!(
            "{} {remedy}",
            text::printable(&line, limit.saturating_sub(remedy.len()).saturating_sub(1))
        )
    }
}

fn messages<'j>(mut findings: impl Iterator<Item = &'j RuleResult>, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> =
        findings.by_ref().take(limits::FINDINGS).map(|judged| judged.message(limit)).collect();
    lines.extend(
        findings.next().map(|next| format!("[{}] More findings are not shown.", next.rule.id)),
    );
    lines
}

/// The findings with this disposition as one line, if there are any.
pub(crate) fn summary(findings: &[RuleResult], disposition: Disposition) -> Option<String> {
    let lines = messages(
        findings.iter().filter(|judged| judged.disposition == disposition),
        limits::FINDING_BYTES,
    );
    (!lines.is_empty()).then(|| lines.join(" "))
}

impl<'a> Response<'a> {
    pub(crate) fn to(outcome: Result<Outcome<'a>, String>) -> Self {
        let outcome = match outcome {
            Ok(outcome) if outcome.findings.is_empty() => {
                return Self { accepted: true, mutated_object: outcome.patched, ..Self::default() };
            }
            Ok(outcome) => outcome,
            Err(error) => {
                return Self {
                    message: Some(format!("invalid settings: {error}")),
                    code: Some(BAD_REQUEST),
                    ..Self::default()
                };
            }
        };
        let message = summary(&outcome.findings, Disposition::Denied);
        let accepted = message.is_none();
        let warnings = messages(
            judge::reported(&outcome.findings)
                .filter(|judged| judged.disposition != Disposition::Denied),
            limits::WARNING_BYTES,
        );
        let mut audit = Entries::default();
        for rule in judge::reported(&outcome.findings).map(|judged| judged.rule) {
            if audit.position(rule.id).is_none() {
                let lines = messages(
                    judge::reported(&outcome.findings).filter(|judged| judged.rule == rule),
                    limits::FINDING_BYTES,
                );
                audit.set(rule.id, Some(lines.join(" ")));
            }
        }
        Self {
            accepted,
            message,
            code: (!accepted).then_some(BAD_REQUEST),
            audit_annotations: Some(audit),
            warnings: Some(warnings).filter(|warnings| !warnings.is_empty()),
            mutated_object: outcome.patched,
        }
    }
}

/// Names the profile in each denial, or says why no profile could be chosen.
pub(crate) fn tell_of_profile(outcome: &mut Outcome, context: &RequestContext) {
    match context.chosen().map(|choice| &choice.origin) {
        Some(Origin::Profile(name)) => {
            for RuleResult { finding, .. } in
                outcome.findings.iter_mut().filter(|it| it.is_denial())
            {
                finding.problem.insert_str(0, &format!("profile {}: ", text::quoted(name)));
            }
        }
        Some(Origin::Fallback(cause))
            if !outcome.workloads.is_empty() || !outcome.findings.is_empty() =>
        {
            outcome.findings.insert(0, fallback_warning(context.namespace, *cause));
        }
        _ => {}
    }
}

fn fallback_warning(namespace: &str, cause: LookupError) -> RuleResult {
    let problem = format!(
        "{} cannot be read, so the top-level settings apply with enforce: false",
        Kind::NAMESPACE.unread(namespace, cause)
    );
    let advice = match cause {
        LookupError::NotGranted => "Let the policy get Namespaces, as policy.yaml does.",
        _ => "If this lasts, check the PolicyServer's log.",
    };
    let finding = Finding::advising(problem, advice);
    let (rule, disposition) = (&rules::PROFILE_UNKNOWN, Disposition::Warned);
    RuleResult { rule, disposition, finding, if_enforced: None }
}
