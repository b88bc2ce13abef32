//! What may be written where the namespace's bounds cannot be read.

use crate::kubernetes::{ByDimension, Claim, Dimension};
use crate::model::{Capacity, Change, FailedLookup, Field, Pod, Remedy, Workload};
use crate::rules::support::Affected;

/// Names what these changes would have to be checked against, if that could not be read.
///
/// A quota refuses a pod that lacks an amount which it counts. So where no LimitRange can supply
/// one, filling it in loses nothing, and the quotas need not be known. A best-effort pod is the
/// exception: its first amount may bring it under a quota that did not count it.
pub(crate) fn unread(bounds: &Capacity, pod: &Pod, changes: &[Change]) -> Option<String> {
    let only_fills = !changes.iter().any(|change| raises_stated(pod, &change.field));
    let states_an_amount = Dimension::BOTH
        .iter()
        .any(|it| pod.amounts(*it).requested().is_some_and(|it| !it.is_filled));
    let are_quotas_moot =
        only_fills && states_an_amount && bounds.limit_ranges.as_ref().is_some_and(Vec::is_empty);
    let FailedLookup(kind, _, error) = bounds.unread.last().filter(|_| !are_quotas_moot)?;
    Some(format!("{}s ({error})", kind.kind))
}

#[derive(Default)]
pub(crate) struct Sorted {
    pub made: Vec<Change>,
    /// To be made in each pod, which shows whether there are defaults.
    pub deferred: Vec<Change>,
    pub withheld: Vec<Change>,
}

pub(crate) fn sort(
    changes: Vec<Change>,
    workload: &Workload,
    pod: &Pod,
    pods: &Affected,
) -> Sorted {
    let mut sorted = Sorted::default();
    for change in changes {
        let pile = match pod.context.is_template {
            // A queue counts the template, so its pods cannot be given more.
            true if pod.context.queued_in.is_some() => &mut sorted.made,
            true if !raises_stated(pod, &change.field) => &mut sorted.deferred,
            false if is_free(&change.field, workload, pod, pods) => &mut sorted.made,
            _ => &mut sorted.withheld,
        };
        pile.push(change);
    }
    sorted
}

pub(crate) fn withholding(changes: Vec<Change>, unread: &str) -> Remedy {
    let objection = format!("the policy cannot read {unread}. Set that yourself, if it fits.");
    Remedy::Withheld { changes, objection }
}

fn raises_stated(pod: &Pod, field: &Field) -> bool {
    let amount = match field {
        Field::Request(dimension) => &pod.amounts(*dimension).request,
        Field::Limit(dimension) => &pod.amounts(*dimension).limit,
        _ => &None,
    };
    amount.as_ref().is_some_and(|amount| !amount.is_filled)
}

/// Whether the pod itself shows that no LimitRange bounds this field.
///
/// A bound on a container gives a default to each that lacks an amount. A bound on a whole pod gives
/// none, and is met by any one container's amount.
fn is_free(field: &Field, workload: &Workload, pod: &Pod, pods: &Affected) -> bool {
    let Some(dimension) = field.dimension().filter(|_| !pod.context.shows_defaults) else {
        return false;
    };
    let others = pods.unfixed.with_main(ByDimension::default()).total(dimension, Claim::default());
    let lacks_a_limit = Dimension::BOTH.iter().any(|it| pods.unfixed.main.of(*it).limit.is_none());
    match field {
        _ if raises_stated(pod, field) => lacks_a_limit && !workload.is_replica(),
        Field::Request(_) => others.limit.is_none(),
        _ => others == Claim::default(),
    }
}
