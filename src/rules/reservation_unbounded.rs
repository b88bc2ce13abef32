use super::support::{Manual, Rule, reservation};
use crate::model::{Finding, Workload};
use crate::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "reservation-unbounded",
    default: Action::Deny,
    check,
    needs_joined_group: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Room is to be held for the most executors that a job may have, but it has no maximum.",
    details: "
`spark.dynamicAllocation.maxExecutors` is unlimited unless it is set.
",
    settings: "",
    example: r#"
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
    annotations:
      spark-sizing/reserve-max-executors: "true"
      spark-sizing/conf: |
        spark.dynamicAllocation.enabled true
+       spark.dynamicAllocation.maxExecutors 10
"#,
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = reservation::dynamic_queueing(workload)?;
    let maximum = workload.job?.allocation_keys.maximum;
    (reservation::reserves_maximum(queueing, settings) && allocation.most().is_none()).then(|| {
        let problem = format!("the maximum is to be reserved, but {maximum} is unset or unlimited");
        vec![
            Finding::advising(problem, "Set it to the most executors that the job may have.")
                .advisory_if(workload.is_streaming()),
        ]
    })
}
