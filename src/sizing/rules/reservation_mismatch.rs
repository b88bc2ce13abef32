use super::Rule;
use super::reservation;
use crate::sizing::model::annotations;
use crate::sizing::model::case::Case;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::queueing::{Group, Sizing, Stage};
use crate::sizing::settings::{Action, Settings};
use crate::sizing::text;

pub(crate) static RULE: Rule = Rule {
    id: "reservation-mismatch",
    default: Action::Deny,
    check,
    needs_joined_group: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "The conf that was really submitted needs more than its PodGroup holds.",
        details: "
The rule judges the driver's ConfigMap, where the group was sized from a declaration or is to reserve the maximum.
A denial makes `spark-submit` print the message, delete the driver and fail. The rule needs `lookups`.

It denies only where the job's author declared the group's size, in `spark-sizing/conf` or in `minResources`. It
warns where an operator's group is left over from an earlier run, or the policy never had the chance to size it.
",
        settings: "lookups: true",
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    let queueing = case.queueing.as_ref()?;
    let Stage::Submitted(Some(group)) = &queueing.stage else { return None };
    let has_a_maximum =
        queueing.is_annotated == Some(true) || reservation::dynamic_queueing(case).is_some();
    let is_promised = matches!(group.sizing, Sizing::Annotation | Sizing::Application { .. })
        || (has_a_maximum && reservation::reserves_maximum(queueing, settings));
    let total = reservation::needed(case, settings).filter(|_| is_promised && group.is_readable)?;
    let (held, needed) = (&group.minimums.resources, &total.resources);
    needed.iter().any(|(name, amount)| held.get(name) < amount).then(|| {
        let problem = format!(
            "the submitted conf needs {needed} for {total}, but PodGroup {} holds {held}",
            text::quoted(&group.name)
        );
        let advice = match group.sizing {
            Sizing::Application { outlives_a_run: true } => {
                "Its operator keeps a group as it was made, so delete the application and apply it again.".to_owned()
            }
            _ => format!("Declare the same sizes in its {}.", annotations::CONF),
        };
        let finding = Finding::advising(problem, advice).comparing(held, needed);
        vec![finding.advisory_if(!is_authors(group) || reservation::rests_on_streaming(case, settings))]
    })
}

/// Whether the job's author declared the group's size, as a conf or as a figure.
fn is_authors(group: &Group) -> bool {
    match group.sizing {
        Sizing::Annotation => true,
        Sizing::Absent => group.minimums.resources.kinds() > 0,
        _ => false,
    }
}
