//! The lines that go to the PolicyServer's log, one for each finding. docs/history.md has their format.
//!
//! A finding's message may quote what a user wrote, so it is left out, as is any value but a size.

use serde::Serialize;

use super::judge::{self, Disposition, RuleResult};
use super::outcome::Outcome;
use crate::kubernetes::Node;
use crate::model::{ConfKey, Filled, Remedy, annotations};
use crate::units::{Quantity, spark_size};
use crate::workload::RequestContext;
use crate::{limits, text};

/// The message of every line, by which a reader finds them.
pub const LOG_MESSAGE: &str = "spark-sizing finding";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'l> {
    level: &'static str,
    message: &'static str,
    namespace: &'l str,
    job: Option<&'l str>,
    run: Option<&'l str>,
    kind: &'static str,
    profile: Option<&'l str>,
    rule: &'static str,
    action: &'static str,
    if_enforced: Option<&'static str>,
    actual: Option<&'l str>,
    required: Option<&'l str>,
    changes: Vec<Written<'l>>,
}

#[derive(Serialize)]
struct Written<'l> {
    field: String,
    old: Option<&'l str>,
    new: Option<&'l str>,
}

/// Each is the payload of one call to Kubewarden.
pub(super) fn lines(outcome: &mut Outcome, context: &RequestContext) -> Vec<String> {
    let filled = outcome.patched.as_mut().and_then(record_in).unwrap_or_default();
    let job = context.shown_job();
    let choice = context.chosen();
    let is_monitored = choice.is_some_and(|choice| choice.settings.monitor);
    let line = |judged: &RuleResult| {
        let finding = &judged.finding;
        let written = finding.changes().iter().map(|change| {
            let entry = filled.0.iter().find(|entry| entry.field == change.field);
            let old = entry.and_then(|entry| entry.replaced.as_deref());
            Written {
                field: text::name(&change.field.to_string()),
                old: size(old),
                new: size(Some(&change.value)),
            }
        });
        serde_json::to_string(&Line {
            level: "info",
            message: LOG_MESSAGE,
            namespace: context.namespace,
            job: job.name.as_deref(),
            run: job.run.as_deref(),
            kind: context.judged.as_ref().map_or("", |judged| judged.kind.admitted.kind),
            profile: choice.and_then(|choice| choice.origin.profile()),
            rule: judged.rule.id,
            action: action(judged, judged.disposition),
            if_enforced: judged.if_enforced.map(|disposition| action(judged, disposition)),
            actual: size(finding.actual.as_deref()),
            required: size(finding.required.as_deref()),
            changes: written.filter(|_| judged.disposition == Disposition::Fixed).collect(),
        })
        .ok()
    };
    // Under `monitor` each denial is there twice, and only its warning comes about.
    let happened =
        judge::reported(&outcome.findings).filter(|it| !(is_monitored && it.is_denial()));
    happened.take(limits::FINDINGS).filter_map(line).collect()
}

fn action(judged: &RuleResult, disposition: Disposition) -> &'static str {
    let mut keys = judged.finding.changes().iter().filter_map(|change| change.field.conf_key());
    match disposition {
        Disposition::Denied => "denied",
        Disposition::Fixed if keys.any(ConfKey::is_maximum) => "capped",
        Disposition::Fixed => "fixed",
        _ if matches!(judged.finding.remedy, Remedy::Hold(_)) => "held",
        // A fix that is only promised is logged by the stage that makes it.
        Disposition::FixedLater | Disposition::Warned => "warned",
    }
}

fn size(text: Option<&str>) -> Option<&str> {
    let is_size = |text: &&str| Quantity::parse(text).is_ok() || spark_size::parse(text).is_some();
    text.filter(|text| text.len() <= limits::NAME_BYTES).filter(is_size)
}

/// A patched object lists the values that its fixes replaced, itself or in its template.
fn record_in(object: &mut Node) -> Option<Filled> {
    let own = |holder: &mut Node| {
        let record =
            holder.member("metadata")?.member("annotations")?.member(annotations::FILLED)?;
        Some(Filled::parse(&record.text_at(&[])?))
    };
    own(object).or_else(|| own(object.member("spec")?.member("template")?))
}
