use super::Rule;
use super::reservation;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::{Action, Settings};

pub(crate) static RULE: Rule = Rule {
    id: "reservation-unbounded",
    default: Action::Deny,
    check,
    needs_joined_group: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = reservation::dynamic_queueing(case)?;
    let maximum = case.job?.allocation_keys.maximum;
    (reservation::reserves_maximum(queueing, settings) && allocation.most().is_none()).then(|| {
        let problem = format!("the maximum is to be reserved, but {maximum} is unset or unlimited");
        vec![
            Finding::advising(problem, "Set it to the most executors that the job may have.")
                .advisory_if(case.is_streaming()),
        ]
    })
}
