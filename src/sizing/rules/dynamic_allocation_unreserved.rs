use super::Rule;
use super::reservation;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::settings::Reserve;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::text;

pub(crate) static RULE: Rule = Rule {
    id: "dynamic-allocation-unreserved",
    default: Action::Warn,
    check,
    needs_joined_group: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "A queued job can grow past the room that is held for it.",
        details: "
The rule applies with `reserve: annotated`, to a job in a Volcano PodGroup or a Kueue queue that uses dynamic
allocation without the annotation. Under Kueue the operator does the reserving, so add its key to
`reserveAnnotations`. For a driver's ConfigMap the annotation is its group's. Where that cannot be read, the rule is
skipped.
",
        settings: "",
        example: r#"
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
    annotations:
+     spark-sizing/reserve-max-executors: "true"
      spark-sizing/conf: |
        spark.dynamicAllocation.enabled true
        spark.dynamicAllocation.maxExecutors 10
"#,
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = reservation::dynamic_queueing(case)?;
    let scheduler = queueing.scheduler.filter(|scheduler| scheduler.holds_room())?;
    (settings.reserve == Reserve::Annotated && queueing.is_annotated == Some(false))
        .then(|| {
            let problem = format!(
                "dynamic allocation is on, but the queue counts only the executors that it starts with ({})",
                allocation.starting()
            );
            let advice = match settings.reserve_annotations.as_slice() {
                [] => "Turn dynamic allocation off.".to_owned(),
                // A site lists its operator's key after ours, and without a group only the operator reserves.
                [.., key] if scheduler.group().is_none() => annotate(key, case),
                [key, ..] => annotate(key, case),
            };
            vec![Finding::advising(problem, advice).advisory_if(case.is_streaming())]
        })
}

fn annotate(key: &str, case: &Case) -> String {
    // A schedule's own annotations do not reach its runs.
    let root = case.planned().find_map(|pod| pod.plan.as_ref()).map(|plan| plan.root);
    let place =
        root.filter(|root| *root != "spec").map(|root| format!(" to {root}.driver.annotations"));
    format!(
        "Add the annotation {}: \"true\"{} to reserve the maximum.",
        text::name(key),
        place.unwrap_or_default()
    )
}
