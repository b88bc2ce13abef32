use super::shared::{self, change};
use super::{Rule, repair};
use crate::sizing::kubernetes::resources::Dimension;
use crate::sizing::model::case::Case;
use crate::sizing::model::field::Field;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::model::repair::Knob;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::role::Launcher;
use crate::sizing::units::Quantity;

pub(crate) static RULE: Rule = Rule {
    id: "missing-limits",
    default: Action::Ignore,
    check,
    has_fix: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "The Spark container has no CPU limit or no memory limit.",
        details: "
The fix sets the limit to the request. A heap or pool that was larger than its request is then over its limit.

An application or a conf is only warned, since a LimitRange may yet give its pods a limit. With `repairConf`
the fix [writes `limit.cores`](repairs.md) there.
",
        settings: "rules: {missing-limits: deny}",
        example: r#"
  apiVersion: v1
  kind: Pod
  metadata: {name: master, labels: {spark-role: master}}
  spec:
    containers:
      - name: master
        resources:
          requests: {cpu: "1", memory: 1408Mi}
+         limits: {cpu: "1", memory: 1408Mi}
"#,
    },
    ..Rule::PLAIN
};

fn check(case: &Case, settings: &Settings) -> Option<Vec<Finding>> {
    case.each_pod(|pod| {
        Dimension::BOTH
            .map(|dimension| unlimited(pod, dimension, case, settings))
            .into_iter()
            .flatten()
    })
}

fn unlimited(pod: &Pod, dimension: Dimension, case: &Case, settings: &Settings) -> Option<Finding> {
    let amounts =
        Some(pod.amounts(dimension)).filter(|it| it.limit.is_none() && !it.is_unreadable)?;
    let problem = format!("{} has no {} limit", pod.who(), dimension.noun());
    let request = amounts.requested_value();
    // A replica has run with all the memory that it needs, whatever it requested.
    let has_run = dimension == Dimension::Memory && case.is_replica() && !pod.is_planned();
    let need = shared::need(pod, settings).filter(|_| has_run).unwrap_or_default();
    let changes = (request > Quantity::ZERO && !amounts.is_bound_by_pod)
        .then(|| vec![change(Field::Limit(dimension), request.max(need.into()))]);
    if pod.is_planned() {
        // Spark always limits memory. A LimitRange or a template file may yet limit the CPU.
        let advice = format!("Set {}.", pod.term(Launcher::limit_cores));
        let finding = Finding::advising(problem, advice).advisory_if(true);
        // The setting would beat a limit that a person put in a template file.
        let is_repaired =
            changes.is_some() && !pod.has_template_file() && RULE.action(settings) == Action::Fix;
        let repair = is_repaired.then(|| {
            repair::change(case, Knob::CpuLimit(pod.role), dimension.spell(request), settings)
        });
        return Some(match repair.flatten() {
            Some(repair) => finding.with_changes(vec![repair]),
            None => finding.foreseeing(pod.role, changes.unwrap_or_default()),
        });
    }
    Some(match changes {
        // Spark would offer no more than the new limit.
        Some(changes) if shared::keeps_sparks_own(case, dimension) => {
            shared::left_as_it_ran(problem + ", and offers its node's", &changes)
        }
        Some(changes) => Finding::changing(problem, changes),
        None => Finding::advising(problem, format!("Set {}.", Field::Limit(dimension))),
    })
}
