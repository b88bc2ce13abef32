use super::support::{Manual, Rule, repair, reservation};
use crate::model::{
    ConfPlace, Finding, Group, GroupSizeSource, Severity, Stage, Workload, annotations,
};
use crate::settings::{Action, Settings};
use crate::text;
use crate::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "reservation-mismatch",
    default: Action::Deny,
    check,
    has_fix: true,
    needs_joined_group: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The conf that was really submitted needs more than its PodGroup holds.",
    details: "
The rule judges the driver's ConfigMap, where the group was sized from a declaration, by hand or for the maximum.
A denial makes `spark-submit` print the message, delete the driver and fail.

It denies only where the job's author declared the group's size: in `spark-sizing/conf`, or in `minResources` where
the maximum is to be reserved. It warns of any other hand-written group, which may be small on purpose, and of a
resource that one leaves out. It also warns where an operator's group is left over from an earlier run, or the policy
never sized it.

The fix is a [repair](fixes.md#repairs) of the ConfigMap. Where the maximum is to be reserved, it lowers the maximum to the
executors that the group holds. There, a group too small for the job's start is denied, even if the job is static.
",
    settings: "",
    example: "
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
-   annotations: {spark-sizing/conf: spark.executor.memory 1g}
+   annotations: {spark-sizing/conf: spark.executor.memory 8g}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: spark-drv-1-conf-map}
  data:
    spark.properties: |
      spark.executor.memory=8g
      spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=report
",
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let queueing = workload.queueing.as_ref()?;
    let Stage::Submitted(Some(group)) = &queueing.stage else { return None };
    let is_fixing = RULE.action(settings) == Action::Fix;
    let is_hand_written = is_hand_written(group);
    let has_a_maximum =
        queueing.is_annotated == Some(true) || reservation::dynamic_queueing(workload).is_some();
    let is_promised =
        matches!(group.sizing, GroupSizeSource::Annotation | GroupSizeSource::Application { .. })
            || ((has_a_maximum || (is_fixing && is_hand_written))
                && reservation::reserves_maximum(queueing, settings));
    let is_judged = (is_promised || is_hand_written) && group.is_readable;
    let total = reservation::needed(workload, settings).filter(|_| is_judged)?;
    let (held, needed) = (&group.minimums.resources, &total.resources);
    // The declaration is true, so it is only that nothing raised the group to it.
    let was_never_sized = !held.covers(needed)
        && (workload.told.groups_job.as_ref())
            .and_then(|declared| reservation::needed_under(declared, Some(queueing), settings))
            .is_some_and(|declared| declared.resources.covers(needed));
    let most = (is_fixing && !was_never_sized)
        .then(|| most_executors(workload, group, settings))
        .flatten();
    let is_over = most.is_some()
        || needed.iter().any(|(name, amount)| bound(group, name).is_some_and(|it| it < amount));
    let name = text::quoted(&group.name);
    let problem = match most {
        _ if !held.covers(needed) => {
            format!(
                "the submitted conf needs {needed} for {total}, but PodGroup {name} holds {held}"
            )
        }
        Some(_) => format!("the submitted conf has no maximum, but PodGroup {name} holds {held}"),
        None => return None,
    };
    let advice = match group.sizing {
        GroupSizeSource::Application { outlives_a_run: true } => {
            "Its operator keeps a group as it was made, so delete the application and apply it again.".to_owned()
        }
        GroupSizeSource::ChosenByPerson => "Raise batchSchedulerOptions.resources to that.".to_owned(),
        _ if !is_promised || !is_over || was_never_sized => "Raise its minResources to that.".to_owned(),
        _ => format!("Declare the same sizes in its {}.", annotations::CONF),
    };
    let finding = Finding::advising(problem, advice).comparing(held, needed);
    let finding = match most {
        Some(most) => repair::lowering_maximum(finding, workload, most, settings)?,
        None if is_fixing => finding.with_severity(Severity::Unworkable),
        None => finding,
    };
    let is_broken = is_promised && is_over && is_authors(group) && !was_never_sized;
    Some(vec![
        finding.advisory_if(!is_broken || reservation::rests_on_streaming(workload, settings)),
    ])
}

fn is_hand_written(group: &Group) -> bool {
    matches!(group.sizing, GroupSizeSource::Absent | GroupSizeSource::ChosenByPerson)
        && group.minimums.resources.kinds() > 0
}

/// A hand-written group says nothing of a resource that it leaves out.
fn bound(group: &Group, name: &str) -> Option<Quantity> {
    Some(group.minimums.resources.get(name))
        .filter(|held| *held > Quantity::ZERO || !is_hand_written(group))
}

/// The lower maximum that the group holds. An application's own spec is left alone, since it
/// outlives the group of its last run.
fn most_executors(workload: &Workload, group: &Group, settings: &Settings) -> Option<u64> {
    let (queueing, _) = reservation::dynamic_queueing(workload)?;
    let is_submitted = matches!(workload.conf_place(), Some(ConfPlace::Properties { .. }));
    (is_submitted && reservation::reserves_maximum(queueing, settings)).then_some(())?;
    let most =
        workload.executors_within(&|role| queueing.includes(role), &|name| bound(group, name))?;
    repair::is_possible_maximum(workload, most).then_some(most)
}

/// Whether the job's author declared the group's size, as a conf or as a figure.
fn is_authors(group: &Group) -> bool {
    match group.sizing {
        GroupSizeSource::Annotation => true,
        GroupSizeSource::Absent => group.minimums.resources.kinds() > 0,
        _ => false,
    }
}
