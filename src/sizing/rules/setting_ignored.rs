use super::Rule;
use super::shared::of_fault;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "setting-ignored",
    default: Action::Warn,
    check,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A sizing setting has no effect.",
        details: "
Spark keeps any key that it does not know in silence, so the job runs at a size that nobody chose. The rule finds:

- a near miss of a real key, such as `spark.kubernetes.executor.memoryOverhead` or `spark.executors.cores`;
- a key that this version of Spark does not read yet;
- `spark.memory.offHeap.size` without its switch;
- CPU or memory in a pod template, which Spark overwrites;
- under Kubeflow, a `sparkConf` key that a field overrides, and bounds in a `dynamicAllocation` that is not enabled;
- an edit to a SparkCluster, which its operator applies only once. That is never a denial.
",
        settings: "",
        example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
    sparkConf:
-     spark.kubernetes.executor.memoryOverhead: 4g
+     spark.executor.memoryOverhead: 4g
"#,
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    Some(case.ignored.iter().map(of_fault).collect())
}
