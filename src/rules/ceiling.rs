pub(super) mod executors;
pub(super) mod growth;

use super::support::findings::is_no_worse;
use super::support::{Manual, Rule, repair};
use crate::kubernetes::{Excess, Maxima, Resources};
use crate::model::{Finding, Pod, Severity, Workload};
use crate::settings::{Action, Settings};
use crate::spark::{Allocation, Role};
use crate::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "ceiling",
    default: Action::Deny,
    check,
    has_fix: true,
    judges_rescales: true,
    judges_resizes: true,
    denies_replicas: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A pod, an application or a standalone cluster requests more than a set ceiling.",
    details: "
A pod counts whole, with its sidecars, as it is after fixes. An application counts at its maximum, so one with no
maximum exceeds any ceiling on what its executors take. A replica, such as a Connect server's pod, is only warned about
its executors.

`ceilings.cluster` bounds a template times its replicas, and a SparkCluster's workers at `maxWorkers`. A DaemonSet
counts as one pod. It is the only ceiling that judges a change of replicas, and it denies only an update that makes
the total larger. That includes [`kubectl scale` and autoscalers](ceilings.md#scaling).

The fix is a [repair](fixes.md#repairs): it lowers a dynamic application's maximum to the most executors that fit every
application ceiling. Under `fix` anything else is still denied: a pod, a static count, a start that does not fit, or
a conf that no repair can reach.

Each new executor is also [counted](ceilings.md#counting-executors) with its application's live ones. One that is past a
ceiling is never denied. It gets a warning, and under `fix` it is held.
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
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = whole_cluster(workload, settings).unwrap_or_default();
    if workload.update.is_only_rescaled {
        return Some(findings);
    }
    let ceilings = settings.pod_ceilings();
    for pod in workload.pods().filter(|_| !ceilings.is_empty()) {
        let role = if pod.is_planned() { format!("{} ", pod.role.name()) } else { String::new() };
        let total = pod.total();
        for (name, finding) in over(&format!("the {role}pod"), &total, "pod", &ceilings) {
            let was_as_large = |before: &Pod| before.total().get(name) >= total.get(name);
            let is_spared =
                is_no_worse(workload, was_as_large) || (workload.is_replica() && pod.is_planned());
            findings.push(firm(finding, settings).advisory_if(is_spared));
        }
    }
    let overgrown = workload.remarks.overgrown.as_deref();
    findings.extend(overgrown.and_then(|overgrown| executors::check(overgrown, settings)));
    if settings.has_application_ceiling() {
        let over = whole_application(workload, settings).unwrap_or_default();
        let over = match over.first().and_then(|first| capped(first, workload, settings)) {
            Some(capped) => vec![capped],
            None => over.into_iter().map(|finding| firm(finding, settings)).collect(),
        };
        // A server that is replaced must come back, whatever it may go on to ask for.
        findings.extend(over.into_iter().map(|finding| finding.advisory_if(workload.is_replica())));
    }
    Some(findings)
}

/// Executors that Spark keeps in a StatefulSet are bound as an application.
fn whole_cluster(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let ceilings = &Some(settings.cluster_ceilings()).filter(|it| !it.is_empty())?;
    workload.observed().filter(|pod| pod.role != Role::Executor)?;
    let (replicas, total) = workload.replicas_total()?;
    let demand = workload.observed_demand(&|pod| Some(pod.total()))?;
    let advice = match demand.most_within(ceilings)? {
        0 => "Make the pods smaller.".to_owned(),
        most => format!("Have at most {most}, or make them smaller."),
    };
    let pods = demand.pods(replicas);
    let findings = over(&pods, &total, "cluster", ceilings).map(|(name, finding)| {
        let is_no_larger =
            workload.update.scaled_from.as_ref().is_some_and(|it| it.get(name) >= total.get(name));
        firm(finding.with_advice(advice.clone()), settings).advisory_if(is_no_larger)
    });
    Some(findings.collect())
}

/// `fix` lifts no ceiling.
fn firm(finding: Finding, settings: &Settings) -> Finding {
    let is_fixing = RULE.action(settings) == Action::Fix;
    if is_fixing { finding.with_severity(Severity::Unworkable) } else { finding }
}

fn capped(finding: &Finding, workload: &Workload, settings: &Settings) -> Option<Finding> {
    let most =
        (RULE.action(settings) == Action::Fix).then(|| most_executors(workload, settings))??;
    repair::lowering_maximum(finding.clone(), workload, most, settings)
}

/// The lower maximum that would bring a dynamic application under every ceiling.
pub(super) fn most_executors(workload: &Workload, settings: &Settings) -> Option<u64> {
    let ceilings = settings.application_ceilings();
    let bound = |name: &str| ceilings.get(name);
    let by_size = if ceilings.is_empty() {
        u64::MAX
    } else {
        workload.executors_within(&|_| true, &bound)?
    };
    let most = by_size.min(settings.executor_ceiling().unwrap_or(u64::MAX));
    repair::is_possible_maximum(workload, most).then_some(most)
}

/// An application counts at its maximum.
fn whole_application(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let mut findings = Vec::new();
    if let Some(allocation) = workload.allocation().filter(|_| is_bounded(workload, settings)) {
        let Some(most) = allocation.most() else {
            let problem =
                "dynamic allocation has no maximum, so it exceeds ceilings.application".to_owned();
            return Some(vec![Finding::advising(
                problem,
                format!("Set {}.", workload.job?.allocation_keys.maximum),
            )]);
        };
        if let Some(ceiling) = settings.executor_ceiling().filter(|ceiling| most.value > *ceiling) {
            let problem = format!("{most} is over ceilings.application.executors of {ceiling}");
            findings.push(Finding::advising(problem, "Lower it.").comparing(&most.value, &ceiling));
        }
    }
    let at_most = |allocation: &Allocation| allocation.most().map_or(0, |most| most.value);
    if let Some(total) = workload.total(&|_| true, &at_most) {
        let (who, ceilings) = (total.to_string(), settings.application_ceilings());
        findings.extend(over(&who, &total.resources, "application", &ceilings).map(|(_, it)| it));
    }
    Some(findings)
}

/// Whether executors without number would pass an application ceiling. One on a resource that they
/// do not take cannot be passed.
fn is_bounded(workload: &Workload, settings: &Settings) -> bool {
    let executor = workload.planned().find(|pod| pod.role == Role::Executor).map(Pod::total);
    let is_taken = |name: &str| {
        ["cpu", "memory"].contains(&name)
            || executor.as_ref().is_some_and(|it| it.get(name) > Quantity::ZERO)
    };
    settings.executor_ceiling().is_some()
        || settings.application_ceilings().0.iter().any(|(name, _)| is_taken(name))
}

fn over<'c>(
    what: &str,
    total: &Resources,
    section: &str,
    ceilings: &'c Maxima,
) -> impl Iterator<Item = (&'c str, Finding)> {
    ceilings.excesses(total).map(move |Excess { name, wanted, most }| {
        let within = if ["cpu", "memory"].contains(&name) { "" } else { "resources." };
        let problem = format!(
            "{what} would request {name}={wanted}, over ceilings.{section}.{within}{name} of {most}"
        );
        (name, Finding::advising(problem, "Make it smaller.").comparing(&wanted, &most))
    })
}
