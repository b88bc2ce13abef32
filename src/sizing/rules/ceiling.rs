use super::Rule;
use super::shared::is_no_worse;
use crate::sizing::kubernetes::resources::{Dimension, Resources};
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::settings::Bounds;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::allocation::Allocation;
use crate::sizing::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "ceiling",
    default: Action::Deny,
    check,
    judges_resizes: true,
    denies_replicas: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A pod or an application requests more than a set ceiling.",
        details: "
A pod counts whole, with its sidecars, as it is after fixes. An application counts at its maximum, so one with no
maximum exceeds any ceiling.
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
                findings.push(finding.advisory_if(is_no_worse(case, was_as_large)));
            }
        }
    }
    if !settings.application_ceiling.is_unset() || settings.executor_ceiling.is_some() {
        findings.extend(whole_application(case, settings).unwrap_or_default());
    }
    Some(findings)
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
