use super::Rule;
use super::shared::{SMALLEST_HEAP, is_only_declared};
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "heap-too-small",
    default: Action::Deny,
    check,
    denies_replicas: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A driver's or executor's heap is under the least that Spark starts with.",
        details: "
That least is 450m.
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    case.each_pod(|pod| {
        let heap = pod.process.memory.stated().filter(|_| !pod.role.is_standalone_daemon());
        let heap = heap.filter(|heap| heap.value < SMALLEST_HEAP)?;
        let least = SMALLEST_HEAP.spark_spelling();
        let finding = Finding::advising(
            format!("{heap} is under the {least} that Spark needs to start"),
            format!("Raise it to {least} or more."),
        );
        let is_declared = is_only_declared(case, &heap.setting);
        Some(finding.comparing(&heap.value, &SMALLEST_HEAP).advisory_if(is_declared))
    })
}
