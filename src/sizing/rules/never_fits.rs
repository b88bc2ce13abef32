mod bound;
mod namespace;
mod nodes;
mod queue;
mod unstated;

use super::Rule;
use crate::sizing::kubernetes::lookup::LookupError;
use crate::sizing::model::capacity::Unread;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "never-fits",
    default: Action::Deny,
    check,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "The job can never start, in the capacity that the cluster could ever give it.",
        details: "
The rule does nothing until you set [`capacity`](capacity.md). It then denies:

- a pod that fits no node shape, or is over a LimitRange's maximum;
- a pod that lacks a request or a limit which a ResourceQuota or a LimitRange demands;
- a driver and one executor that are over a ResourceQuota;
- what a queue must admit at once, where that is over the queue's most.

The message names the bound, both figures and the largest job that would fit. A job that can start but never reach its
full size only warns, and so does a look-up that fails. The rule never compares with present use.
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let shapes = &settings.capacity.nodes;
    let mut findings: Vec<Finding> = case
        .pods()
        .filter(|_| !shapes.is_empty())
        .filter_map(|pod| nodes::misfit(pod, shapes))
        .collect();
    findings.extend(namespace::misfits(case));
    findings.extend(queue::misfit(case, settings));
    findings.extend(case.capacity.unread.iter().map(unread));
    Some(findings)
}

fn unread(Unread(kind, name, error): &Unread) -> Finding {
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
