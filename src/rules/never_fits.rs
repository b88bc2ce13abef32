mod advice;
mod bound;
mod namespace;
mod nodes;
mod queue;
mod unstated;

use super::support::{Manual, Rule};
use crate::kubernetes::LookupError;
use crate::model::{FailedLookup, Finding, Workload};
use crate::settings::{Action, Settings};

pub(crate) static RULE: Rule =
    Rule { id: "never-fits", default: Action::Deny, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The job can never start, in the capacity that the cluster could ever give it.",
    details: "
The rule does nothing until you set [`capacity`](reservations.md#capacity). It then denies:

- a pod that fits no node shape, or is over a LimitRange's maximum;
- a pod that lacks a request or a limit which a ResourceQuota or a LimitRange demands;
- a driver and one executor that are over a ResourceQuota;
- what a queue must admit at once, where that is over the queue's most.

The message names the bound, both figures and the largest job that would fit. A job that can start but never reach its
full size only warns. So does a look-up that fails, and a job that only some releases of Kueue would never admit. The rule never compares with present use.
",
    settings: "capacity: {nodes: [{cpu: 15, memory: 58Gi}]}",
    example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   executor: {cores: 16, instances: 4}
+   executor: {cores: 15, instances: 4}
",
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let shapes: &Vec<_> = &settings.capacity.nodes.iter().map(|shape| shape.0.clone()).collect();
    let mut findings: Vec<Finding> = workload
        .pods()
        .filter(|_| !shapes.is_empty())
        .filter_map(|pod| nodes::misfit(pod, shapes))
        .collect();
    findings.extend(namespace::misfits(workload));
    findings.extend(queue::misfits(workload, settings));
    findings.extend(workload.capacity.unread.iter().map(unread));
    Some(findings.into_iter().map(|it| advice::with_place_for_fractions(it, workload)).collect())
}

fn unread(FailedLookup(kind, name, error): &FailedLookup) -> Finding {
    let (what, grantor) = match name.is_empty() {
        true => (format!("the namespace's {}s ({error})", kind.kind), "policy.yaml"),
        false => (kind.unread(name, *error), "deploy/capacity-queues"),
    };
    let advice = match error {
        LookupError::NotGranted => format!("Let the policy read that, as {grantor} does."),
        _ => error.advice().to_owned(),
    };
    Finding::advising(format!("it is not checked against {what}"), advice).advisory_if(true)
}
