use super::support::{Manual, Rule, charges, reservation};
use crate::model::{Charge, Finding, Workload};
use crate::settings::{Action, Reserve, Settings};
use crate::text;

pub(crate) static RULE: Rule = Rule {
    id: "dynamic-allocation-unreserved",
    default: Action::Warn,
    check,
    needs_joined_group: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A queued job can grow past the room that is held for it.",
    details: "
The rule applies with `reserve: annotated`, to a job in a Volcano PodGroup or a Kueue queue that uses dynamic
allocation without the annotation. For a driver's ConfigMap the annotation is its group's. Where that cannot be read,
the rule is skipped.

Kueue reads no annotation of this policy's, so an annotated job there still gets a warning. Only an operator that
counts for Kueue itself can reserve, under a key of its own that you add to `reserveAnnotations`. Kubeflow's has none.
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
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let (queueing, allocation) = reservation::dynamic_queueing(workload)?;
    let scheduler = queueing.scheduler.filter(|scheduler| scheduler.holds_room())?;
    let is_asked = queueing.is_annotated?;
    if settings.dynamic_allocation.reserve != Reserve::Annotated
        || (is_asked && queueing.can_reserve)
    {
        return None;
    }
    // Without a group only an operator can reserve, and Kubeflow's cannot.
    let key = match scheduler.group() {
        Some(_) => settings.reserve_annotations().next(),
        None => settings
            .operators_annotations()
            .last()
            .filter(|_| workload.told.typed_counts.is_empty()),
    };
    let advice =
        key.map_or("Turn dynamic allocation off.".to_owned(), |key| annotate(key, workload));
    // A site that denies this has admitted annotated jobs until now.
    let is_advisory = workload.is_streaming() || is_asked;
    let finding = |counted: String| {
        let problem = format!("dynamic allocation is on, but {counted}");
        Finding::advising(problem, &advice).advisory_if(is_advisory)
    };
    let charges = workload.charges();
    if charges.is_empty() {
        let starting = allocation.starting();
        let counted =
            format!("the queue counts only the executors that it starts with ({starting})");
        return Some(vec![finding(counted)]);
    }
    Some(charges::agreed(&charges, &|Charge { counter, demand, .. }| {
        Some(finding(format!("{counter} counts only {}", demand.pods(demand.at_once))))
    }))
}

fn annotate(key: &str, workload: &Workload) -> String {
    // A schedule's own annotations do not reach its runs.
    let root = workload.planned().find_map(|pod| pod.plan.as_ref()).map(|plan| plan.root);
    let place =
        root.filter(|root| *root != "spec").map(|root| format!(" to {root}.driver.annotations"));
    format!(
        "Add the annotation {}: \"true\"{} to reserve the maximum.",
        text::name(key),
        place.unwrap_or_default()
    )
}
