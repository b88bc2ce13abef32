use super::support::findings::is_only_declared;
use super::support::{Manual, Rule};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Allocation;

pub(crate) static RULE: Rule = Rule {
    id: "executor-bounds",
    default: Action::Deny,
    check,
    denies_replicas: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Dynamic allocation would start above its maximum, so the driver exits.",
    details: "
It starts with the largest of `minExecutors`, `initialExecutors` and `spark.executor.instances`. A maximum of 0 is
refused too.
",
    settings: "",
    example: "
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: report}
  spec:
    executor: {instances: 5}
-   dynamicAllocation: {enabled: true, maxExecutors: 2}
+   dynamicAllocation: {enabled: true, maxExecutors: 5}
",
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    // Spark raises the initial number to the minimum, so only the maximum can be out of order.
    let Allocation::Dynamic { initial, maximum: Some(maximum) } = workload.allocation()? else {
        return None;
    };
    let finding = if initial.value > maximum.value {
        let problem =
            format!("{initial} starts more executors than {maximum} allows, so the driver exits");
        Finding::advising(problem, "Lower the one or raise the other.")
    } else if maximum.value == 0 && !workload.is_streaming() {
        Finding::advising(format!("{maximum} allows no executor, so the driver exits"), "Raise it.")
    } else {
        return None;
    };
    let is_declared =
        [initial, maximum].iter().any(|count| is_only_declared(workload, &count.setting));
    Some(vec![finding.comparing(&maximum.value, &initial.value.max(1)).advisory_if(is_declared)])
}
