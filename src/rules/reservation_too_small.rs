use super::support::findings::change;
use super::support::{Manual, Rule, reservation};
use crate::limits;
use crate::model::{Change, Field, Finding, Group, GroupSizeSource, Workload};
use crate::settings::{Action, Settings};
use crate::units::Quantity;

pub(crate) static RULE: Rule =
    Rule { id: "reservation-too-small", default: Action::Fix, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A PodGroup holds less than its application needs.",
    details: "
The rule compares `minResources` with the [application's total](arithmetic.md#application). The fix raises each
resource that is short. It also sets `minMember: 1` where that is unset, since nothing waits for `minResources`
without it. The rule only warns where a person chose the figure, in Kubeflow's `batchSchedulerOptions.resources`.
",
    settings: "",
    example: r#"
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
    annotations: {spark-sizing/conf: spark.executor.instances 4}
  spec:
    minMember: 1
-   minResources: {cpu: "2", memory: 3Gi}
+   minResources: {cpu: "5", memory: 7040Mi}
"#,
};

const STARTED: &str = "It has left Pending, so it stays as it is.";

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let group = workload.group().filter(|group| group.is_readable)?;
    Some(resources(group, workload, settings).into_iter().chain(members(group)).collect())
}

fn resources(group: &Group, workload: &Workload, settings: &Settings) -> Option<Finding> {
    let total = reservation::needed(workload, settings)?;
    let (held, needed) = (&group.minimums.resources, &total.resources);
    let mut short = needed.iter().filter(|(name, amount)| held.get(name) < *amount).peekable();
    if short.peek().is_none() || needed.is_too_large() || needed.kinds() > limits::RESOURCE_KINDS {
        return None;
    }
    let changes: Vec<Change> = short
        .map(|(name, amount)| {
            (
                name,
                group
                    .started_with
                    .as_ref()
                    .map_or(amount, |old| amount.min(old.resources.get(name))),
            )
        })
        .filter(|(name, amount)| held.get(name) < *amount)
        .map(|(name, amount)| change(Field::MinResource(name.to_owned()), amount))
        .collect();
    let problem = format!("minResources holds {held}, too little for {total}");
    let finding = if group.sizing == GroupSizeSource::ChosenByPerson {
        Finding::advising(problem, format!("Raise batchSchedulerOptions.resources to {needed}."))
    } else if changes.is_empty() {
        Finding::advising(problem, STARTED)
    } else {
        Finding::changing(problem, changes)
    };
    Some(
        finding
            .comparing(held, needed)
            .advisory_if(reservation::rests_on_streaming(workload, settings)),
    )
}

fn members(group: &Group) -> Option<Finding> {
    let problem = (group.minimums.members == 0)
        .then(|| "minMember is unset, so nothing waits for minResources".to_owned())?;
    Some(if group.started_with.as_ref().is_some_and(|old| old.members == 0) {
        Finding::advising(problem, STARTED)
    } else {
        Finding::changing(problem, vec![change(Field::MinMember, Quantity::from_units(1))])
    })
}
