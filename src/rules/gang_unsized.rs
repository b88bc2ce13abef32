use super::support::{Manual, Rule, reservation};
use crate::cause::Blindness;
use crate::model::{Finding, Group, GroupSizeSource, Stage, Workload, annotations};
use crate::settings::{Action, Settings};
use crate::spark::startup::SMALLEST_HEAP;

pub(crate) static RULE: Rule =
    Rule { id: "gang-unsized", default: Action::Warn, check, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Nothing says how large a Spark PodGroup must be.",
    details: "
It is one of these:

- the group has nothing to be sized from, and its `minResources` has under 450Mi of memory;
- its SparkApplication is missing, or could not be read, which only ever warns;
- a SparkApplication asks Volcano to reserve its maximum while `lookups` is off.
",
    settings: "",
    example: "
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: spark-0123456789abcdef0123456789abcdef-podgroup
+   annotations: {spark-sizing/conf: spark.executor.instances 4}
  spec: {minMember: 1}
",
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    let queueing = workload.queueing.as_ref()?;
    let finding = match &queueing.stage {
        Stage::Grouped(group) => unsized_group(group)?,
        Stage::Declared if !settings.lookups => {
            let scheduler =
                queueing.scheduler.filter(|it| it.holds_room() && it.group().is_some())?;
            let asks = queueing.is_annotated == Some(true)
                || reservation::dynamic_queueing(workload).is_some();
            let problem = format!(
                "it asks for a {} reservation, but with lookups off its PodGroup cannot be sized from it",
                scheduler.name
            );
            (asks && reservation::reserves_maximum(queueing, settings))
                .then(|| Finding::advising(problem, "Turn lookups on."))?
        }
        _ => return None,
    };
    Some(vec![finding])
}

fn unsized_group(group: &Group) -> Option<Finding> {
    let held = &group.minimums.resources;
    let is_useless = group.is_readable && held.get("memory") < SMALLEST_HEAP.into();
    let too_little = || format!("minResources holds {held}, too little for any Spark pod, and");
    let annotate = || format!("Add the annotation {} with the job's sizes.", annotations::CONF);
    Some(match &group.sizing {
        GroupSizeSource::Unreachable(cause) => {
            Finding::advising(format!("it cannot be sized from {}", cause.origin()), annotate())
                .advisory_if(cause.blindness() == Some(Blindness::Unavailable))
        }
        GroupSizeSource::NotLookedUp if is_useless => Finding::advising(
            format!("{} lookups is off", too_little()),
            "Turn lookups on to size it from its SparkApplication.",
        ),
        GroupSizeSource::Absent if is_useless => Finding::advising(
            format!("{} nothing says what the job needs", too_little()),
            annotate(),
        ),
        _ => return None,
    })
}
