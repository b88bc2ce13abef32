mod application;
mod shortfall;

use super::support::findings::of_fault;
use super::support::{Manual, Rule, charges};
use crate::kubernetes::Dimension;
use crate::model::{Charge, CountedFrom, Demand, Finding, Pod, Severity, Workload};
use crate::settings::{Action, Reserve, Settings};
use crate::spark::Role;
use shortfall::{real_demand, shortfall};

pub(crate) static RULE: Rule =
    Rule { id: "queue-undercount", default: Action::Warn, check, has_fix: true, ..Rule::PLAIN };

pub(super) const MANUAL: Manual = Manual {
    rule: &RULE,
    summary: "Kueue will count less than the job's pods request.",
    details: "
The message gives both figures. [Reservations](reservations.md#kueue) says what Kueue counts for each way to queue a job.
Where its releases count differently, the message names the ones that it is about, and is a denial only if all fall short.

The fix is a [repair](fixes.md#repairs) of a Kubeflow application with a static count. It writes `coreRequest`, `memory`,
`memoryOverhead` and `executor.instances` from the settings that Spark reads, so Spark runs what it would have run. With
`fix` and `dynamicAllocation.reserve: max`, an application that no repair can make any Kueue count is denied.

What no change to the job can make Kueue count only warns. That is the memory overhead before September 2026, and the
driver of queued executors. Leave room for those outside the queue's quota.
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

fn check(workload: &Workload, settings: &Settings) -> Option<Vec<Finding>> {
    if let Some(Err(refusal)) = workload.told.operator_count.as_ref().map(|it| &it.demand) {
        return Some(vec![of_fault(refusal)]);
    }
    let is_guarantee =
        settings.dynamic_allocation.reserve == Reserve::Max && RULE.action(settings) == Action::Fix;
    Some(charges::agreed(&workload.charges(), &|charge| match charge.counted_from {
        CountedFrom::Application(typed) => {
            let finding = application::undercount(workload, charge, typed)?;
            let is_beyond_repair =
                finding.severity == Severity::Risky && finding.changes().is_empty();
            Some(match is_guarantee && is_beyond_repair {
                true => finding.with_severity(Severity::Unworkable),
                false => finding,
            })
        }
        CountedFrom::Operator => of_daemons(workload, charge),
        CountedFrom::Driver | CountedFrom::DriversGang => of_driver(workload, charge),
        CountedFrom::Executors => of_executors(workload, charge),
        // A template is counted after this policy, and its pods then stay as they are.
        CountedFrom::Pods => None,
    }))
}

/// An operator counts a template before this policy has filled it.
fn of_daemons(workload: &Workload, charge: &Charge) -> Option<Finding> {
    let pod: &Pod = workload.observed()?;
    let real = Demand { each: pod.known_total()?, ..charge.demand.clone() };
    let [cpu, memory] = Dimension::BOTH.map(|it| it.spell(pod.amounts(it).requested_value()));
    let advice = format!("Set requests.cpu={cpu} and requests.memory={memory}, which it reads.");
    Some(shortfall(charge, &charge.demand.total(real.at_once), &real)?.with_advice(advice))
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
    let counter = charge.counter;
    let problem =
        format!("{counter} will count {counted} for this driver, and nothing for its executors");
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
