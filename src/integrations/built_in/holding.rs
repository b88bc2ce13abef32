//! Whether an executor can be held without hanging its job or taking room, and how a held one looks.

use super::driver_config_map;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{
    ConfigMap, Container, Entries, Kind, LookupError, Lookups, PodObject, PodSpec, Selector, json,
};
use crate::kubernetes::{List, Volume};
use crate::model::conf_place::PROPERTIES;
use crate::model::siblings::{GATE, HELD};
use crate::model::{Allowed, Capacity, GroupSizeSource, Hold, Pod};
use crate::properties;
use crate::workload::siblings::{self, Item, Siblings};
use crate::workload::{PodGroup, ReadContext, Sources};

/// The error says why not.
pub(super) fn plan(
    view: &PodObject,
    pod: &Pod,
    siblings: &Siblings,
    sources: &Sources,
    context: &ReadContext,
) -> Result<Hold, &'static str> {
    let label = |key| view.metadata.labels.get(key).unwrap_or_default();
    let Ok(id) = label("spark-exec-id").parse::<usize>() else {
        return Err("a controller keeps it, and would not replace it");
    };
    if siblings.later.is_some() || view.spec.node_name.0.is_some_and(|name| name.len() > 2) {
        return Err("it has been created or placed already");
    }
    let profile = label(siblings::PROFILE_LABEL);
    let alike: Vec<&Item> = siblings
        .earlier
        .iter()
        .copied()
        .filter(|it| it.metadata.labels.profile == profile)
        .collect();
    // Spread over them all, any death frees one of Spark's `maxPendingPods`.
    let owner = id.checked_rem(alike.len()).and_then(|place| alike.get(place));
    let owner = &owner.ok_or("each resource profile gets one executor")?.metadata;

    // That executor shows what later webhooks will make of this one.
    let fetched = sources.cluster.object(Kind::POD, &owner.name);
    let stored: PodObject = parsed(&fetched).map_err(|_| "the other executors cannot be read")?;
    if [view, &stored].iter().any(|it| sources.peers.asked_by(&it.metadata).is_some()) {
        return Err("it would still take room in its queue");
    }
    if awaited_by_gang(view, sources).is_none_or(|awaited| awaited > siblings.earlier.len() as u64)
    {
        return Err("its gang may wait for it");
    }
    if keeps_dead_executors(view, sources.cluster) == Some(true) {
        return Err("its job keeps dead executors, so held ones would outlast them");
    }
    let bounds = context.request.namespace_bounds().unwrap_or_default();
    if !bounds.unread.is_empty() {
        return Err("the namespace's quotas cannot be read");
    }
    let is_emptied = !bounds.quotas.is_empty();
    if is_emptied && (!is_free_when_empty(&view.spec, &bounds) || grows_later(pod, view, &stored)) {
        return Err("it would still take the namespace's quota");
    }
    Ok(Hold { owner: [owner.name.to_string(), owner.uid.to_string()], is_emptied })
}

/// How many pods must be there before any starts. `None` where that is unknown.
fn awaited_by_gang(view: &PodObject, Sources { cluster, peers, .. }: &Sources) -> Option<u64> {
    let Some((scheduler, name)) = peers.group_joined_by(&view.metadata) else {
        return view.spec.gang.is_none().then_some(0);
    };
    match parsed::<PodGroup>(&cluster.object(scheduler.group()?.kind, &name)) {
        Ok(group) => {
            let (group, _) = group.read_group(GroupSizeSource::Absent, peers);
            Some(group.minimums.members.max(group.task_members))
        }
        Err(error) => (error == LookupError::NotFound).then_some(0),
    }
}

/// `None` where the driver has no conf to be seen, or that does not say.
fn keeps_dead_executors(view: &PodObject, cluster: &Lookups) -> Option<bool> {
    let driver = cluster.object(Kind::POD, siblings::driver_of(&view.metadata)?);
    let driver: PodObject = parsed(&driver).ok()?;
    let mut names = driver.spec.volumes.iter().filter_map(|it| Some(&it.config_map.as_ref()?.name));
    let conf =
        cluster.object(Kind::CONFIG_MAP, names.find(|it| driver_config_map::is_drivers(it))?);
    let conf: ConfigMap = parsed(&conf).ok()?;
    let key = "spark.kubernetes.executor.deleteOnTermination";
    Some(properties::value(conf.data.get(PROPERTIES)?, key)?.trim().eq_ignore_ascii_case("false"))
}

fn is_free_when_empty(spec: &PodSpec, bounds: &Capacity) -> bool {
    let refuses_zero = |allowed: &Allowed| !allowed.least.is_empty() || !allowed.ratios.is_empty();
    let is_made_for_it = |claim: &Selector| claim.name.contains("-exec-");
    let makes_a_claim =
        |it: &Volume| it.ephemeral.is_some() || it.claim.as_deref().is_some_and(is_made_for_it);
    spec.overhead.0.is_empty()
        && !spec.volumes.iter().any(makes_a_claim)
        && bounds.quotas.iter().all(|quota| quota.hard.get("pods").is_none())
        && !bounds.ranges().any(|range| refuses_zero(&range.container) || refuses_zero(&range.pod))
}

fn grows_later(pod: &Pod, view: &PodObject, stored: &PodObject) -> bool {
    let amounts = |PodSpec { containers, init_containers, .. }: &PodSpec| -> usize {
        let each = |container: &Container| container.resources.requests.0.len();
        containers.iter().chain(init_containers.iter()).map(each).sum()
    };
    pod.memory.later_limit.is_some()
        || pod.memory.may_change_later
        || amounts(&stored.spec) > amounts(&view.spec)
}

pub(super) fn has_gate(spec: &PodSpec) -> bool {
    let gates = spec.gates.0.and_then(json::read::<List<Selector>>);
    gates.is_some_and(|gates| gates.iter().any(|gate| gate.name == GATE))
}

/// Its author may lift a gate, but nobody can take a node selector off. So such a pod never runs.
pub(super) fn is_held(spec: &PodSpec) -> bool {
    let selector = || json::read::<Entries>(spec.node_selector.0?);
    has_gate(spec) && selector().is_some_and(|selector| selector.get(HELD).is_some())
}
