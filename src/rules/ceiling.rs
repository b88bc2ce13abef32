//! `ceiling`: a pod or an application requests more than the site allows.

use super::plan;
use crate::finding::Finding;
use crate::settings::Bounds;
use crate::settings::Settings;
use crate::spark::allocation::{Allocation, MAX_EXECUTORS};
use crate::spark::resources::{Dimension, Resources};
use crate::spark::subject::Subject;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    if !settings.pod_ceiling.is_unset() {
        if let Some(pod) = &subject.pod {
            findings.extend(over("the pod", &pod.total(), "pod", settings.pod_ceiling));
        }
        for pod in subject.application.iter().flat_map(|application| application.pods()) {
            let total = plan::pod_total(pod, subject, settings).unwrap_or_default();
            findings.extend(over(
                &format!("the {} pod", pod.role.name()),
                &total,
                "pod",
                settings.pod_ceiling,
            ));
        }
    }
    if !settings.application_ceiling.is_unset() || settings.executor_ceiling.is_some() {
        findings.extend(whole_application(subject, settings).unwrap_or_default());
    }
    Some(findings)
}

/// An application counts at its maximum.
fn whole_application(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    if let Some(allocation) = &subject.application.as_ref()?.allocation {
        let Some(most) = allocation.most() else {
            let problem =
                "dynamic allocation has no maximum, so it exceeds ceilings.application".to_owned();
            return Some(vec![Finding::advising(problem, format!("Set {MAX_EXECUTORS}."))]);
        };
        if let Some(ceiling) = settings.executor_ceiling.filter(|ceiling| most.value > *ceiling) {
            let problem = format!("{most} is over ceilings.application.executors of {ceiling}");
            findings.push(Finding::advising(problem, "Lower it.").comparing(&most.value, &ceiling));
        }
    }
    let at_most = |allocation: &Allocation| allocation.most().map_or(0, |most| most.value);
    if let Some(total) = plan::total(subject, settings, &|_| true, &at_most) {
        findings.extend(over(
            &total.to_string(),
            &total.resources,
            "application",
            settings.application_ceiling,
        ));
    }
    Some(findings)
}

fn over(what: &str, total: &Resources, section: &str, ceilings: Bounds<Quantity>) -> Vec<Finding> {
    let findings = Dimension::BOTH.into_iter().filter_map(|dimension| {
        let (key, requested) = (dimension.key(), total.get(dimension.key()));
        let ceiling = ceilings.of(dimension).filter(|ceiling| requested > *ceiling)?;
        let (requested, ceiling) = (dimension.spell(requested), dimension.spell(ceiling));
        let problem = format!(
            "{what} would request {key}={requested}, over ceilings.{section}.{key} of {ceiling}"
        );
        Some(Finding::advising(problem, "Make it smaller.").comparing(&requested, &ceiling))
    });
    findings.collect()
}
