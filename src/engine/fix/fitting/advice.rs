//! Holds the advice of a denial against the namespace, as a fix is held.

use super::{blind, read_namespace};
use crate::engine::draft::Draft;
use crate::kubernetes::{ByDimension, Claim};
use crate::model::{Change, Finding, Pod, Remedy, Workload};
use crate::rules::support::{Fitted, fit};
use crate::workload::ReadError;

/// Has a denial advise only amounts that its namespace would take.
pub(crate) fn advise(
    draft: &mut Draft,
    workload: &Workload,
    denial: &mut Finding,
) -> Result<(), ReadError> {
    let advised = denial.raise.as_ref().map_or(denial.changes(), |raise| &raise.changes);
    let (amounts, mut changes): (Vec<_>, Vec<_>) =
        advised.iter().cloned().partition(|change| change.field.is_amount());
    let is_persons = |pod: &&Pod| !pod.context.is_built_by_spark && pod.renaming().is_none();
    let pod = workload.observed().filter(is_persons);
    let Some(pod) = pod.filter(|_| !amounts.is_empty() && workload.update.resized_from.is_none())
    else {
        return Ok(());
    };
    let (bounds, pods) = read_namespace(draft, workload, pod)?;
    if blind::unread(&bounds, pod, &amounts).is_some() {
        match &denial.raise {
            Some(raise) if !denial.changes().is_empty() || pod.context.shows_defaults => {
                let amounts = Change::list(&amounts);
                denial.remedy = Remedy::Advice(format!(
                    "Set {amounts}, if that fits. Else: {}",
                    raise.otherwise
                ));
            }
            None if !changes.is_empty() => denial.remedy = Remedy::Changes(changes),
            _ => {}
        }
        return Ok(());
    }
    let is_as_advised = |Fitted { made, .. }: &Fitted| {
        made.len() == amounts.len() && made.iter().all(|change| amounts.contains(change))
    };
    let fitted =
        [pod.claims(), as_written(pod)].map(|it| fit::within(&bounds, &amounts, it, &pods));
    let Some(Fitted { made, withheld }) = fitted.into_iter().find(|it| !is_as_advised(it)) else {
        return Ok(());
    };
    changes.extend(made);
    denial.remedy = match (withheld.first(), &denial.raise) {
        (Some((_, objection)), Some(raise)) => {
            Remedy::Advice(format!("{} Raised, {}.", raise.otherwise, objection.reason))
        }
        _ if changes.is_empty() => return Ok(()),
        _ => Remedy::Changes(changes),
    };
    Ok(())
}

/// The amounts as the manifest may have them. Kubernetes gives a pod that states a limit and no request
/// that limit as its request, so such a request grows with the advised limit.
fn as_written(pod: &Pod) -> ByDimension<Claim> {
    ByDimension::from_fn(|dimension| {
        let (amounts, claim) = (pod.amounts(dimension), pod.amounts(dimension).claim());
        let is_defaulted = amounts.request.as_ref().is_some_and(|request| request.is_defaulted);
        let may_follow = !pod.context.is_template && (is_defaulted || claim.request == claim.limit);
        Claim { request: claim.request.filter(|_| !may_follow), ..claim }
    })
}
