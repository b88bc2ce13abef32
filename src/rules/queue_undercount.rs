mod application;
mod shortfall;

use super::support::{Manual, Rule};
use crate::model::{Charge, CountedFrom, Demand, Finding, Workload};
use crate::settings::{Action, Settings};
use crate::spark::Role;
use shortfall::{real_demand, shortfall};

pub(crate) static RULE: Rule =
    Rule { id: "queue-undercount", default: Action::Warn, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Kueue will count less than the job's pods request.",
    details: "
The message gives both figures. [Reservations](reservations.md#kueue) says what Kueue counts for each way to queue a job.

The fix is a [repair](fixes.md#repairs) of a Kubeflow application with a static count. It writes `coreRequest`, `memory` and
`executor.instances` from the settings that Spark reads, so Spark runs what it would have run.

What no change to the job can make Kueue count only warns. That is the memory overhead, and the driver of queued
executors. Leave room for those outside the queue's quota.
",
    settings: "",
    example: r#"
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    name: report
    labels: {kueue.x-k8s.io/queue-name: team}
  spec:
    driver: {coreRequest: "1"}
-   executor: {cores: 4, instances: 10}
+   executor: {cores: 4, coreRequest: "4", instances: 10}
"#,
};

fn check(workload: &Workload, _: &Settings) -> Option<Vec<Finding>> {
    let charge = workload.charge()?;
    let finding = match charge.counted_from {
        CountedFrom::Application => application::undercount(workload, &charge),
        CountedFrom::Driver | CountedFrom::DriversGang => of_driver(workload, &charge),
        CountedFrom::Executors => of_executors(workload, &charge),
        // A template is counted after this policy, and its pods then stay as they are.
        CountedFrom::Pods => None,
    };
    Some(finding.into_iter().collect())
}

fn of_driver(workload: &Workload, charge: &Charge) -> Option<Finding> {
    let advice = "Queue the executors in place of the driver.".to_owned();
    let counted = charge.demand.total(charge.demand.at_once);
    let is_built = workload.observed().is_none_or(|pod| pod.context.is_built_by_spark);
    // Kueue passes over the executors of a queued driver that owns them. One in client mode may not.
    if !is_built && workload.membership(Role::Executor).is_some() {
        return None;
    }
    if workload.job.is_some() || !is_built {
        return Some(shortfall(charge, &counted, &real_demand(workload)?)?.with_advice(advice));
    }
    let scheduler = charge.queue.scheduler.name;
    let problem =
        format!("{scheduler} will count {counted} for this driver, and nothing for its executors");
    // Only its conf can tell whether it has any.
    (charge.counted_from == CountedFrom::Driver)
        .then(|| Finding::advising(problem, advice).advisory_if(true))
}

fn of_executors(workload: &Workload, charge: &Charge) -> Option<Finding> {
    let real = real_demand(workload)?;
    let gang = workload.membership(Role::Executor)?.gang.as_ref();
    if let Some(gang) = gang.filter(|gang| real.peak.is_none_or(|peak| peak > gang.size)) {
        let advice = format!("It deletes those past {}, so have no more.", gang.field);
        return Some(
            shortfall(charge, &charge.demand.total(gang.size), &real)?.with_advice(advice),
        );
    }
    // Each one waits for quota of its own, however many there are.
    let peak = real.peak.or(workload.allocation().map(|allocation| allocation.starting()))?;
    let (driver, counted) = (real.driver.clone()?, charge.demand.total(peak));
    let finding = shortfall(charge, &counted, &Demand { peak: Some(peak), ..real })?;
    let advice =
        format!("The driver's {driver} is not queued, so leave room for it outside the quota.");
    Some(finding.with_advice(advice).advisory_if(true))
}
