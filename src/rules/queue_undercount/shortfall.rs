//! What a job really takes, against what its queue counts.

use crate::kubernetes::Resources;
use crate::model::{Charge, Demand, Finding, Pod, Workload};
use crate::units::Quantity;

/// The whole job. A client-mode driver is the pod that is observed.
pub(crate) fn real_demand(workload: &Workload) -> Option<Demand> {
    let demand = workload.planned_demand(&|_| true, &Pod::known_total)?;
    Some(Demand { driver: demand.driver.or_else(|| workload.observed()?.known_total()), ..demand })
}

/// `None` where the count covers the job at its peak.
pub(crate) fn shortfall(charge: &Charge, counted: &Resources, real: &Demand) -> Option<Finding> {
    let count = real.peak.unwrap_or(1);
    let requested = real.total(count);
    if real.peak.is_some() && counted.covers(&requested) {
        return None;
    }
    // A zero is the point here, so it is spelled out.
    let counted = counted.listed(requested.names(), Quantity::spelled_as_most);
    let pods = match real.peak {
        Some(_) => format!("{} request {requested}", real.who(count)),
        None => format!("any number of executors may come, with {} each", real.each),
    };
    let problem = format!("{} will count {counted}, but {pods}", charge.counter);
    Some(Finding::advising(problem, "").comparing(&counted, &requested))
}
