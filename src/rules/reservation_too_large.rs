use super::support::{Manual, Rule};
use crate::kubernetes::Resources;
use crate::model::{Finding, GroupSizeSource, Pod, Stage, Workload};
use crate::settings::{Action, Settings};
use crate::text;
use crate::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "reservation-too-large",
    default: Action::Warn,
    check,
    needs_joined_group: true,
    ..Rule::PLAIN
};

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "A PodGroup holds over twice what the conf that was really submitted can ever use.",
    details: "
Room that is held and never used keeps other jobs waiting. The rule judges the driver's ConfigMap.
A job with no maximum can use any amount.

It only warns where a pod template file may add to the pods, and where an operator made the group.
",
    settings: "",
    example: "
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    name: report
-   annotations: {spark-sizing/conf: spark.executor.instances 40}
+   annotations: {spark-sizing/conf: spark.executor.instances 4}
  ---
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: spark-drv-1-conf-map}
  data:
    spark.properties: |
      spark.executor.instances=4
      spark.kubernetes.driver.annotation.scheduling.k8s.io/group-name=report
",
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let queueing = workload.queueing.as_ref()?;
    let Stage::Submitted(Some(group)) = &queueing.stage else { return None };
    let demand = workload.planned_demand(&|role| queueing.includes(role), &Pod::known_total)?;
    let (held, peak) = (&group.minimums.resources, demand.peak?);
    let (most, mut twice) = (demand.total(peak), Resources::default());
    twice.add(&most, 2);
    // Volcano also takes a quota's names, such as `requests.cpu` and `count/pods`.
    let is_a_pods = |name: &str| {
        ["cpu", "memory"].contains(&name)
            || (name.contains('/')
                && !["requests.", "limits.", "count/"].iter().any(|it| name.starts_with(it)))
    };
    held.iter().find(|(name, amount)| is_a_pods(name) && *amount > twice.get(name))?;

    let name = text::quoted(&group.name);
    // A resource that is short is another rule's, with the opposite advice.
    let is_spare = |name: &&str| is_a_pods(name) && held.get(name) > most.get(name);
    let [spare, usable] = [held, &most]
        .map(|it| it.listed(held.names().filter(is_spare), Quantity::spelled_as_least));
    let problem =
        format!("PodGroup {name} holds {spare}, but {} can use only {usable}", demand.who(peak));
    let (advice, is_operators) = match group.sizing {
        GroupSizeSource::Annotation => {
            ("Declare the same sizes in its spark-sizing/conf, and no larger minResources.", false)
        }
        GroupSizeSource::ChosenByPerson => ("Lower batchSchedulerOptions.resources to that.", true),
        GroupSizeSource::Application { .. } => {
            ("Delete the application and apply it again, for a new group.", true)
        }
        _ => ("Lower its minResources to that.", false),
    };
    let finding = Finding::advising(problem, advice).comparing(held, &most);
    Some(vec![finding.advisory_if(is_operators || workload.pods().any(Pod::has_template_file))])
}
