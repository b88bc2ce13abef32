//! Looks up what a case's queue and namespace could ever give it.

use crate::sizing::kubernetes::json::{Entries, List, Text, records};
use crate::sizing::kubernetes::lookup::{Cluster, Fetched, Kind, parsed};
use crate::sizing::kubernetes::resources::Maxima;
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::capacity::{Capacity, LimitRange, Quota, Unread};
use crate::sizing::model::case::Case;
use crate::sizing::settings::Settings;
use crate::sizing::spark::role::Role;
use crate::sizing::{limits, text};

const QUOTA: Kind = Kind { api_version: "v1", kind: "ResourceQuota" };
const LIMIT_RANGE: Kind = Kind { api_version: "v1", kind: "LimitRange" };

records! {
    struct Listed<'a> {
        items: List<Item<'a>>,
    }

    /// A ResourceQuota or a LimitRange.
    struct Item<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        hard: Entries<'a>,
        scopes: List<Text<'a>>,
        scope_selector as "scopeSelector": Option<serde::de::IgnoredAny>,
        limits: List<Range<'a>>,
    }

    struct Range<'a> {
        applies_to as "type": Text<'a>,
        max: Entries<'a>,
        min: Entries<'a>,
        default: Entries<'a>,
        default_request as "defaultRequest": Entries<'a>,
    }
}

/// Executors and replicas come in bursts, and an earlier object has answered for them.
pub(crate) fn is_wanted(case: &Case) -> bool {
    let is_executor = case.observed().is_some_and(|pod| pod.role == Role::Executor);
    let has_sizes = !case.sets.is_empty() || case.group().is_some();
    has_sizes && !is_executor && !case.is_replica() && case.resized_from.is_none()
}

/// `local` sees the case's namespace, and `global` the objects that are in none.
pub(crate) fn read(
    case: &Case,
    settings: &Settings,
    local: &Cluster,
    global: &Cluster,
) -> Capacity {
    let mut capacity = Capacity::default();
    if settings.capacity.queues
        && let Some(queue) = case.queue.as_ref().or_else(|| Some(case.charge()?.queue))
        && let Some(fetch) = queue.scheduler.queue.as_ref().and_then(|it| it.bound)
    {
        capacity.queue =
            fetch(&queue.name, local, global).map_err(|it| capacity.unread.push(it)).ok();
    }
    if settings.capacity.quotas && !case.sets.is_empty() {
        let (account, unread) = (settings.capacity.account(), &mut capacity.unread);
        let quotas = each(QUOTA, &local.list(QUOTA, "resourcequotas", account), quota, unread);
        capacity.quotas = quotas.unwrap_or_default();
        let ranges = local.list(LIMIT_RANGE, "limitranges", account);
        capacity.limit_ranges = each(LIMIT_RANGE, &ranges, limit_range, unread);
    }
    capacity
}

fn each<T>(
    kind: Kind,
    list: &Fetched,
    read: fn(String, &Spec) -> Option<T>,
    unread: &mut Vec<Unread>,
) -> Option<Vec<T>> {
    let Listed { mut items } =
        parsed(list).map_err(|error| unread.push(Unread(kind, String::new(), error))).ok()?;
    // A watch's cache is in no order.
    items.truncate(limits::BOUNDS);
    let mut ordered: Vec<&Item> = Vec::new();
    for item in items.iter() {
        let place = ordered.partition_point(|other| *other.metadata.name < *item.metadata.name);
        ordered.insert(place, item);
    }
    let title = |item: &Item| format!("{} {}", kind.kind, text::quoted(&item.metadata.name));
    Some(ordered.into_iter().filter_map(|item| read(title(item), &item.spec)).collect())
}

/// A scoped quota may not cover the pod.
fn quota(title: String, spec: &Spec) -> Option<Quota> {
    let hard = spec.hard.iter().filter_map(|(key, most)| {
        let name = match key {
            "count/pods" => "pods",
            "cpu" | "memory" | "ephemeral-storage" | "pods" | "limits.cpu" | "limits.memory" => key,
            _ if key.starts_with("hugepages-") => key,
            _ => key.strip_prefix("requests.")?,
        };
        Some((name, most))
    });
    (spec.scopes.is_empty() && spec.scope_selector.is_none())
        .then(|| Quota { title, hard: Maxima::read(hard) })
}

fn limit_range(title: String, spec: &Spec) -> Option<LimitRange> {
    let mut read = LimitRange { title, ..LimitRange::default() };
    for range in spec.limits.iter().take(limits::BOUNDS) {
        let [max, min, default, request] =
            [&range.max, &range.min, &range.default, &range.default_request]
                .map(|entries| Maxima::read(entries.iter()));
        match &*range.applies_to {
            "Pod" => read.pod.0.extend(max.0),
            "Container" => {
                // The API server fills these in, but a manifest may lack them.
                let limits = or(default, &max);
                read.default_requests.0.extend(or(or(request, &limits), &min).0);
                read.default_limits.0.extend(limits.0);
                read.container.0.extend(max.0);
            }
            _ => {}
        }
    }
    Some(read)
}

fn or(mut own: Maxima, fallback: &Maxima) -> Maxima {
    let missing = fallback.0.iter().filter(|(name, _)| own.get(name).is_none());
    own.0.extend(missing.cloned().collect::<Vec<_>>());
    own
}
