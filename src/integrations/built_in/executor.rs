//! A new executor as a part of its application: how many that has, and when it began.

use super::holding;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Kind, LookupError, Lookups, PodObject, Resources, time};
use crate::model::siblings::HELD;
use crate::model::{Overgrown, Pod};
use crate::workload::siblings::{
    self, DEFAULT_PROFILE, Item, OF_OTHER_PROFILES, PROFILE_LABEL, Siblings,
};
use crate::workload::{Purpose, ReadContext, Sources};

/// `None` where it is within the application ceilings, or cannot be counted.
pub(super) fn overgrown(view: &PodObject, pod: &Pod, context: &ReadContext) -> Option<Overgrown> {
    let may_hold = context.request.needs_siblings()?;
    let sources = context.sources().ok()?;
    let Sources { settings, cluster, .. } = sources;
    let (ceilings, most) = (settings.application_ceilings(), settings.executor_ceiling());
    let id: Option<u64> = view.metadata.labels.get("spark-exec-id").and_then(|id| id.parse().ok());
    // An id bounds how many came before.
    let early = id.filter(|id| most.is_none_or(|most| *id <= most));
    if (early.is_some() && ceilings.is_empty())
        || matches!(context.purpose, Purpose::Comparing { .. })
    {
        return None;
    }
    let mut requests = pod.total();
    if let Some(driver) = siblings::driver_of(&view.metadata)
        && let Ok(driver) = parsed::<PodObject>(&cluster.object(Kind::POD, driver))
    {
        requests.add(&siblings::requests_of(&driver.spec), 1);
    }
    let fits = |requests: &Resources| ceilings.excesses(requests).next().is_none();
    if early
        .is_some_and(|id| surely_fits(view, pod, id, requests.clone(), &fits, &sources).is_some())
    {
        return None;
    }
    let count = |siblings: Siblings| {
        let mut executors = 1_u64;
        let mut is_over_with = |others: &[&Item]| {
            executors = executors.saturating_add(others.len() as u64);
            if !ceilings.is_empty() {
                siblings::add_requests(others, &mut requests);
            }
            most.is_some_and(|most| executors > most) || !fits(&requests)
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
    let account = &settings.capacity.service_account.0;
    siblings::with(&view.metadata, &pod.container, siblings::ALL, cluster, account, count)?
}

/// Spares the long list where every earlier id would fit as an executor of the default profile, with
/// those of other profiles on top. `requests` are the driver's and its own.
fn surely_fits(
    view: &PodObject,
    pod: &Pod,
    id: u64,
    mut requests: Resources,
    fits: &dyn Fn(&Resources) -> bool,
    Sources { settings, cluster, .. }: &Sources,
) -> Option<()> {
    let earlier = id.checked_sub(1).filter(|earlier| *earlier > 0)?;
    let is_default =
        |it: &PodObject| it.metadata.labels.get(PROFILE_LABEL) == Some(DEFAULT_PROFILE);
    let with_earlier = |each: &Resources| {
        let mut all = requests.clone();
        all.add(each, earlier);
        Some(all).filter(fits)
    };
    let mut each = pod.total();
    with_earlier(&each).filter(|_| is_default(view))?;

    // The one before it shows what later webhooks add to each.
    let (prefix, _) = view.metadata.name.rsplit_once('-')?;
    let fetched = cluster.object(Kind::POD, &format!("{prefix}-{earlier}"));
    let last: PodObject = parsed(&fetched).ok().filter(is_default)?;
    last.metadata.labels.get(HELD).is_none().then_some(())?;
    siblings::requests_of(&last.spec).iter().for_each(|(name, amount)| each.raise(name, amount));
    requests = with_earlier(&each)?;

    let account = &settings.capacity.service_account.0;
    siblings::with(
        &view.metadata,
        &pod.container,
        OF_OTHER_PROFILES,
        cluster,
        account,
        |mut others| {
            others.earlier.retain(|it| it.metadata.labels.profile != DEFAULT_PROFILE);
            siblings::add_requests(&others.earlier, &mut requests);
            fits(&requests).then_some(())
        },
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
    siblings::with(&view.metadata, "", siblings::ALL, cluster, account, |siblings| {
        siblings.earlier.into_iter().filter_map(created).min().unwrap_or(now)
    })
}
