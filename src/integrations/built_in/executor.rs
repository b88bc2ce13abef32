//! A new executor as a part of its application: how many that has, and when it began.

use super::holding;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Kind, LookupError, Lookups, PodObject, time};
use crate::model::{Overgrown, Pod};
use crate::workload::siblings::{self, Item, Siblings};
use crate::workload::{Purpose, ReadContext, Sources};

/// `None` where it is within the application ceilings, or cannot be counted.
pub(super) fn overgrown(view: &PodObject, pod: &Pod, context: &ReadContext) -> Option<Overgrown> {
    let may_hold = context.request.needs_siblings()?;
    let sources = context.sources().ok()?;
    let Sources { settings, cluster, .. } = sources;
    let (ceilings, most) = (settings.application_ceilings(), settings.executor_ceiling());
    let id: Option<u64> = view.metadata.labels.get("spark-exec-id").and_then(|id| id.parse().ok());
    // An id bounds how many came before, but not their sizes, which resource profiles vary.
    let is_early = ceilings.is_empty() && id.is_some_and(|id| Some(id) <= most);
    if is_early || matches!(context.purpose, Purpose::Comparing { .. }) {
        return None;
    }
    let mut requests = pod.total();
    if let Some(driver) = siblings::driver_of(&view.metadata)
        && let Ok(driver) = parsed::<PodObject>(&cluster.object(Kind::POD, driver))
    {
        requests.add(&siblings::requests_of(&driver.spec), 1);
    }
    let count = |siblings: Siblings| {
        let mut executors = 1_u64;
        let mut is_over_with = |others: &[&Item]| {
            executors = executors.saturating_add(others.len() as u64);
            if !ceilings.is_empty() {
                siblings::add_requests(others, &mut requests);
            }
            most.is_some_and(|most| executors > most)
                || ceilings.excesses(&requests).next().is_some()
        };
        is_over_with(&siblings.earlier).then_some(())?;
        // A scan tells of each executor that is past the ceiling, with the figures of them all.
        is_over_with(siblings.later.as_deref().unwrap_or_default());
        let hold = may_hold.then(|| holding::plan(view, pod, &siblings, &sources, context));
        Some(Overgrown { executors, requests, hold })
    };
    if id == Some(1) {
        return count(Siblings::default());
    }
    siblings::with(
        &view.metadata,
        &pod.container,
        cluster,
        &settings.capacity.service_account.0,
        count,
    )?
}

/// When its driver's pod was created, or with no such pod its oldest live executor. The API server
/// wrote those times. `None` where they cannot be read.
pub(super) fn began(view: &PodObject, now: i64, cluster: &Lookups, account: &str) -> Option<i64> {
    let created = |pod: &Item| time::seconds(&pod.metadata.created);
    if let Some(driver) = siblings::driver_of(&view.metadata) {
        return match parsed(&cluster.object(Kind::POD, driver)) {
            Ok(driver) => created(&driver),
            Err(error) => (error == LookupError::NotFound).then_some(now),
        };
    }
    if view.metadata.labels.get(siblings::APPLICATION_LABEL).is_none() {
        return Some(now);
    }
    siblings::with(&view.metadata, "", cluster, account, |siblings| {
        siblings.earlier.into_iter().filter_map(created).min().unwrap_or(now)
    })
}
