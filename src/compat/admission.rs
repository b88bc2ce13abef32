//! The released way in, and its verdict.

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::sizing::engine::judge::{self, Disposition};
use crate::sizing::engine::response::Response;
use crate::sizing::engine::{self, Outcome};
use crate::sizing::kubernetes::json::Node;
use crate::sizing::kubernetes::lookup::Lookup;

#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    pub rule: Rule,
    pub disposition: Disposition,
    pub finding: Finding,
}

impl Judged {
    pub fn message(&self, limit: usize) -> String {
        self.thawed().message(limit)
    }

    /// A newer rule's finding goes under the nearest released id, and names its own.
    fn frozen(judge::Judged { rule, disposition, mut finding, .. }: judge::Judged) -> Self {
        let released = Rule::ALL.iter().copied().find(|released| released.id() == rule.id);
        let rule = released.unwrap_or_else(|| {
            finding.problem = format!("{} ({})", finding.problem, rule.id);
            if disposition == Disposition::Denied { Rule::SizeSyntax } else { Rule::SizeHidden }
        });
        Self { rule, disposition, finding: Finding::frozen(finding) }
    }

    fn thawed(&self) -> judge::Judged {
        let (rule, finding) = (self.rule.thawed(), self.finding.thawed());
        judge::Judged { rule, disposition: self.disposition, finding, if_enforced: None }
    }
}

#[derive(Debug, Default)]
pub struct Verdict<'a> {
    pub subjects: Vec<Subject>,
    pub findings: Vec<Judged>,
    pub patched: Option<Node<'a>>,
}

impl Verdict<'_> {
    pub fn reported(&self) -> impl Iterator<Item = &Judged> {
        let is_denied = self.is_denied();
        self.findings.iter().filter(move |judged| !(is_denied && judged.disposition.is_fix()))
    }

    pub fn is_denied(&self) -> bool {
        self.findings.iter().any(|judged| judged.disposition == Disposition::Denied)
    }
}

pub fn review<'a>(payload: &'a str, lookup: &dyn Lookup) -> Result<Verdict<'a>, String> {
    let Outcome { cases, findings, patched } = engine::review_payload(payload, lookup)?;
    Ok(Verdict {
        subjects: cases.iter().map(Subject::frozen).collect(),
        findings: findings.into_iter().map(Judged::frozen).collect(),
        patched,
    })
}

impl<'a> From<Result<Verdict<'a>, String>> for Response<'a> {
    fn from(verdict: Result<Verdict<'a>, String>) -> Self {
        Self::to(verdict.map(|Verdict { findings, patched, .. }| Outcome {
            cases: Vec::new(),
            findings: findings.iter().map(Judged::thawed).collect(),
            patched,
        }))
    }
}
