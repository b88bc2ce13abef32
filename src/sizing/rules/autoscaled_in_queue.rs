use super::{Judges, Rule};
use crate::sizing::model::case::{Case, Count};
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "autoscaled-in-queue",
    default: Action::Warn,
    check,
    judges: Judges::Replicas,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A SparkCluster in a Kueue queue has no fixed number of workers.",
        details: "
Kueue counts the workers once, so it cannot follow a number that varies. The queue's label counts in
`workerSpec.statefulSetMetadata`, which is all that the operator copies to the StatefulSet.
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    let set = case.sets.first()?;
    let Count::Replicas { fewest, most } = set.count else { return None };
    let queue = set.pod.context.queued_in.filter(|_| fewest < most)?.name;
    let problem = format!(
        "minWorkers={fewest} is under maxWorkers={most}, so its {queue} queue cannot know how many workers to count"
    );
    Some(vec![Finding::advising(problem, "Make them equal.").comparing(&fewest, &most)])
}
