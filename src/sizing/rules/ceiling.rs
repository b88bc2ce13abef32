use super::shared::is_no_worse;
use super::{Rule, repair};
use crate::sizing::kubernetes::resources::{Dimension, Resources};
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::{Finding, Severity};
use crate::sizing::model::pod::Pod;
use crate::sizing::settings::Bounds;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "ceiling",
    default: Action::Deny,
    check,
    has_fix: true,
    judges_resizes: true,
    denies_replicas: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A pod or an application requests more than a set ceiling.",
        details: "
A pod counts whole, with its sidecars, as it is after fixes. An application counts at its maximum, so one with no
maximum exceeds any ceiling.

The fix is a [repair](repairs.md): it lowers a dynamic application's maximum to the most executors that fit every
application ceiling. Under `fix` anything else is still denied: a pod, a static count, a start that does not fit, or
a conf that no repair can reach.
",
        settings: "ceilings: {application: {executors: 20}}",
        example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   dynamicAllocation: {enabled: true}
+   dynamicAllocation: {enabled: true, maxExecutors: 20}
",
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    if !settings.pod_ceiling.is_unset() {
        for pod in case.pods() {
            let role =
                if pod.is_planned() { format!("{} ", pod.role.name()) } else { String::new() };
            let total = pod.total();
            for (dimension, finding) in
                over(&format!("the {role}pod"), &total, "pod", settings.pod_ceiling)
            {
                let was_as_large = |before: &Pod| {
                    before.total().get(dimension.key()) >= total.get(dimension.key())
                };
                findings.push(firm(finding, settings).advisory_if(is_no_worse(case, was_as_large)));
            }
        }
    }
    if !settings.application_ceiling.is_unset() || settings.executor_ceiling.is_some() {
        let over = whole_application(case, settings).unwrap_or_default();
        match over.first().and_then(|first| capped(first, case, settings)) {
            Some(capped) => findings.push(capped),
            None => findings.extend(over.into_iter().map(|finding| firm(finding, settings))),
        }
    }
    Some(findings)
}

/// `fix` lifts no ceiling.
fn firm(finding: Finding, settings: &Settings) -> Finding {
    let is_fixing = RULE.action(settings) == Action::Fix;
    if is_fixing { finding.with_severity(Severity::Unworkable) } else { finding }
}

fn capped(finding: &Finding, case: &Case, settings: &Settings) -> Option<Finding> {
    let most = (RULE.action(settings) == Action::Fix).then(|| most_executors(case, settings))??;
    repair::lowering_maximum(finding.clone(), case, most, settings)
}

/// The lower maximum that would bring a dynamic application under every ceiling.
pub(super) fn most_executors(case: &Case, settings: &Settings) -> Option<u64> {
    let ceilings = settings.application_ceiling;
    let bound =
        |name: &str| ceilings.of(Dimension::BOTH.into_iter().find(|it| it.key() == name)?);
    let by_size =
        if ceilings.is_unset() { u64::MAX } else { case.executors_within(&|_| true, &bound)? };
    let most = by_size.min(settings.executor_ceiling.unwrap_or(u64::MAX));
    repair::is_possible_maximum(case, most).then_some(most)
}

/// An application counts at its maximum.
fn whole_application(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    if let Some(allocation) = case.allocation() {
        let Some(most) = allocation.most() else {
            let problem =
                "dynamic allocation has no maximum, so it exceeds ceilings.application".to_owned();
            return Some(vec![Finding::advising(
                problem,
                format!("Set {}.", case.job?.allocation_keys.maximum),
            )]);
        };
        if let Some(ceiling) = settings.executor_ceiling.filter(|ceiling| most.value > *ceiling) {
            let problem = format!("{most} is over ceilings.application.executors of {ceiling}");
            findings.push(Finding::advising(problem, "Lower it.").comparing(&most.value, &ceiling));
        }
    }
    let at_most = |allocation: &Allocation| allocation.most().map_or(0, |most| most.value);
    if let Some(total) = case.total(&|_| true, &at_most) {
        let over =
            over(&total.to_string(), &total.resources, "application", settings.application_ceiling);
        findings.extend(over.into_iter().map(|(_, finding)| finding));
    }
    Some(findings)
}

fn over(
    what: &str,
    total: &Resources,
    section: &str,
    ceilings: Bounds<Quantity>,
) -> Vec<(Dimension, Finding)> {
    let findings = Dimension::BOTH.into_iter().filter_map(|dimension| {
        let (key, requested) = (dimension.key(), total.get(dimension.key()));
        let ceiling = ceilings.of(dimension).filter(|ceiling| requested > *ceiling)?;
        let (requested, ceiling) = (dimension.spell(requested), dimension.spell(ceiling));
        let problem = format!(
            "{what} would request {key}={requested}, over ceilings.{section}.{key} of {ceiling}"
        );
        Some((
            dimension,
            Finding::advising(problem, "Make it smaller.").comparing(&requested, &ceiling),
        ))
    });
    findings.collect()
}
