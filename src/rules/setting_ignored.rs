use super::support::findings::of_fault;
use super::support::{Manual, Rule};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};

pub(crate) static RULE: Rule =
    Rule { id: "setting-ignored", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A sizing setting has no effect.",
    details: "
Spark keeps any key that it does not know in silence, so the job runs at a size that nobody chose. The rule finds:

- a near miss of a real key, such as `spark.kubernetes.executor.memoryOverhead` or `spark.executors.cores`;
- a request for which Spark has no key, such as `spark.kubernetes.executor.request.ephemeral.storage`;
- a key of another cluster manager's, such as `spark.cores.max`;
- in a conf file, a line that a later one overrides;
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
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    Some(workload.remarks.ignored.iter().map(of_fault).collect())
}
