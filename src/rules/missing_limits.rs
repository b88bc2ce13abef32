use super::support::findings::change;
use super::support::{Manual, Rule, need, repair, workers};
use crate::kubernetes::Dimension;
use crate::model::{ConfKey, Field, Finding, Pod, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Launcher;
use crate::units::Quantity;

pub(crate) static RULE: Rule =
    Rule { id: "missing-limits", default: Action::Ignore, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "The Spark container has no CPU limit or no memory limit.",
    details: "
The fix sets the limit to the request. A heap or pool that was larger than its request is then over its limit.

An application or a conf is only warned, since a LimitRange may yet give its pods a limit. With `repairConf`
the fix [writes `limit.cores`](fixes.md#repairs) there.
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
};

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    workload.each_pod(|pod| {
        Dimension::BOTH
            .map(|dimension| unlimited(pod, dimension, workload, settings))
            .into_iter()
            .flatten()
    })
}

fn unlimited(
    pod: &Pod,
    dimension: Dimension,
    workload: &Workload,
    settings: &Settings,
) -> Option<Finding> {
    let amounts =
        Some(pod.amounts(dimension)).filter(|it| it.limit.is_none() && !it.is_unreadable)?;
    let problem = format!("{} has no {} limit", pod.who(), dimension.noun());
    let request = amounts.requested_value();
    // A replica has run with all the memory that it needs, whatever it requested.
    let has_run = dimension == Dimension::Memory && workload.is_replica() && !pod.is_planned();
    let need = need::of(pod, settings).filter(|_| has_run).unwrap_or_default();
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
            repair::change(
                workload,
                ConfKey::CpuLimit(pod.role),
                dimension.spell(request),
                settings,
            )
        });
        return Some(match repair.flatten() {
            Some(repair) => finding.with_changes(vec![repair]),
            None => finding.planning(pod.role, changes.unwrap_or_default()),
        });
    }
    Some(match changes {
        // Spark would offer no more than the new limit.
        Some(changes) if workers::keeps_sparks_own(workload, dimension) => {
            workers::left_as_it_ran(problem + ", and offers its node's", &changes)
        }
        Some(changes) => Finding::changing(problem, changes),
        None => Finding::advising(problem, format!("Set {}.", Field::Limit(dimension))),
    })
}
