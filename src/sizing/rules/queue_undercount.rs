mod application;

use super::Rule;
use crate::sizing::kubernetes::resources::Resources;
use crate::sizing::model::case::Case;
use crate::sizing::model::charge::{Charge, Way};
use crate::sizing::model::demand::Demand;
use crate::sizing::model::finding::Finding;
use crate::sizing::model::pod::Pod;
use crate::sizing::settings::{Action, Settings};
use crate::sizing::spark::role::Role;

pub(crate) static RULE: Rule = Rule {
    id: "queue-undercount",
    default: Action::Warn,
    check,
    has_fix: true,
    #[cfg(not(target_arch = "wasm32"))]
    manual: super::Manual {
        summary: "Kueue will count less than the job's pods request.",
        details: "
The message gives both figures. [Reservations](reservations.md#kueue) says what Kueue counts for each way to queue a job.

The fix is a [repair](repairs.md) of a Kubeflow application with a static count. It writes `coreRequest`, `memory` and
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
    },
    ..Rule::PLAIN
};

fn check(case: &Case, _: &Settings) -> Option<Vec<Finding>> {
    let charge = case.charge()?;
    let finding = match charge.way {
        Way::Application => application::undercount(case, &charge),
        Way::Driver | Way::DriversGang => of_driver(case, &charge),
        Way::Executors => of_executors(case, &charge),
        // A template is counted after this policy, and its pods then stay as they are.
        Way::Pods => None,
    };
    Some(finding.into_iter().collect())
}

/// The whole job. A client-mode driver is the pod that is observed.
fn real_demand(case: &Case) -> Option<Demand> {
    let demand = case.planned_demand(&|_| true, &Pod::known_total)?;
    Some(Demand { driver: demand.driver.or_else(|| case.observed()?.known_total()), ..demand })
}

/// `None` where the count covers the job at its peak.
fn shortfall(charge: &Charge, counted: &Resources, real: &Demand) -> Option<Finding> {
    let count = real.peak.unwrap_or(1);
    let requested = real.total(count);
    if real.peak.is_some() && counted.covers(&requested) {
        return None;
    }
    // A zero is the point here, so it is spelled out.
    let counted = counted.listed(requested.names());
    let pods = match real.peak {
        Some(_) => format!("{} request {requested}", real.who(count)),
        None => format!("any number of executors may come, with {} each", real.each),
    };
    let problem = format!("{} will count {counted}, but {pods}", charge.queue.scheduler.name);
    Some(Finding::advising(problem, "").comparing(&counted, &requested))
}

fn of_driver(case: &Case, charge: &Charge) -> Option<Finding> {
    let advice = "Queue the executors in place of the driver.".to_owned();
    let counted = charge.demand.total(charge.demand.at_once);
    let is_built = case.observed().is_none_or(|pod| pod.context.is_built_by_spark);
    // Kueue passes over the executors of a queued driver that owns them. One in client mode may not.
    if !is_built && case.ticket(Role::Executor).is_some() {
        return None;
    }
    if case.job.is_some() || !is_built {
        return Some(shortfall(charge, &counted, &real_demand(case)?)?.with_advice(advice));
    }
    let scheduler = charge.queue.scheduler.name;
    let problem =
        format!("{scheduler} will count {counted} for this driver, and nothing for its executors");
    // Only its conf can tell whether it has any.
    (charge.way == Way::Driver).then(|| Finding::advising(problem, advice).advisory_if(true))
}

fn of_executors(case: &Case, charge: &Charge) -> Option<Finding> {
    let real = real_demand(case)?;
    let gang = case.ticket(Role::Executor)?.gang.as_ref();
    if let Some(gang) = gang.filter(|gang| real.peak.is_none_or(|peak| peak > gang.size)) {
        let advice = format!("It deletes those past {}, so have no more.", gang.field);
        return Some(
            shortfall(charge, &charge.demand.total(gang.size), &real)?.with_advice(advice),
        );
    }
    // Each one waits for quota of its own, however many there are.
    let peak = real.peak.or(case.allocation().map(|allocation| allocation.starting()))?;
    let (driver, counted) = (real.driver.clone()?, charge.demand.total(peak));
    let finding = shortfall(charge, &counted, &Demand { peak: Some(peak), ..real })?;
    let advice =
        format!("The driver's {driver} is not queued, so leave room for it outside the quota.");
    Some(finding.with_advice(advice).advisory_if(true))
}
