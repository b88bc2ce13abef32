use super::support::findings::is_only_declared;
use super::support::{Manual, Rule};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};
use crate::units::Mebibytes;

pub(crate) static RULE: Rule = Rule {
    id: "heap-too-small",
    default: Action::Deny,
    check,
    denies_replicas: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A driver's or executor's heap is under the least that Spark starts with.",
    details: "
That least is 450m, which is one and a half times `spark.testing.reservedMemory`. Most garbage collectors report less
than the heap that they were given, so the advice is 512m.

A pod that Spark submitted does not show that setting. Its conf is judged instead.
",
    settings: "",
    example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
-   executor: {memory: 256m}
+   executor: {memory: 512m}
",
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    workload.each_pod(|pod| {
        let heap = pod.process.memory.stated().filter(|_| !pod.role.is_standalone_daemon());
        let (heap, least) =
            heap.zip(pod.context.least_heap).filter(|(heap, least)| heap.value < *least)?;
        // Most collectors report less than -Xmx, and Spark goes by what they report.
        let safe = Mebibytes(least.0.saturating_add(least.0 / 8).checked_next_multiple_of(64)?);
        let finding = Finding::advising(
            format!("{heap} is under the {} that Spark needs to start", least.spark_spelling()),
            format!("Raise it to {} or more.", safe.spark_spelling()),
        );
        let is_declared = is_only_declared(workload, &heap.setting);
        Some(finding.comparing(&heap.value, &least).advisory_if(is_declared))
    })
}
