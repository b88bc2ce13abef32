use super::support::{Manual, Rule, Trigger};
use crate::model::{Count, Finding, Workload};
use crate::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "autoscaled-in-queue",
    default: Action::Warn,
    check,
    trigger: Trigger::Replicas,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A SparkCluster in a Kueue queue has no fixed number of workers.",
    details: "
Kueue counts the workers once, so it cannot follow a number that varies. The queue's label counts in
`workerSpec.statefulSetMetadata`, and from the operator's release 1.1 in the SparkCluster's own `metadata`. Earlier
releases ignore that one, so it only warns.
",
    settings: "",
    example: "
  apiVersion: spark.apache.org/v1
  kind: SparkCluster
  metadata: {name: shared}
  spec:
    workerSpec:
      statefulSetMetadata: {labels: {kueue.x-k8s.io/queue-name: team}}
    clusterTolerations:
-     instanceConfig: {minWorkers: 1, maxWorkers: 3}
+     instanceConfig: {minWorkers: 3, maxWorkers: 3}
",
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let set = workload.sets.first()?;
    let Count::Replicas { fewest, most } = set.count else { return None };
    let outcome = match (set.pod.context.queued_in, &workload.told.operator_count) {
        _ if fewest >= most => return None,
        (Some(queue), _) => {
            format!("its {} queue cannot know how many workers to count", queue.name)
        }
        (None, count) => format!("{} refuses it in a Kueue queue", count.as_ref()?.counter),
    };
    let problem = format!("minWorkers={fewest} is under maxWorkers={most}, so {outcome}");
    let finding = Finding::advising(problem, "Make them equal.").comparing(&fewest, &most);
    Some(vec![finding.advisory_if(set.pod.context.queued_in.is_none())])
}
