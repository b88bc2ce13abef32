//! Looks up what a workload's queue and namespace could ever give it.

use crate::kubernetes::json::records;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{
    ByDimension, Claim, Entries, Fetched, Kind, List, LookupError, Lookups, Maxima, Metadata, Text,
};
use crate::model::{
    Allowed, Capacity, FailedLookup, LimitRange, QueueBound, Quota, Scope, Workload,
};
use crate::settings::Settings;
use crate::spark::Role;
use crate::{limits, text};

pub(crate) const QUOTA: Kind = Kind { api_version: "v1", kind: "ResourceQuota" };
pub(crate) const LIMIT_RANGE: Kind = Kind { api_version: "v1", kind: "LimitRange" };

records! {
    struct Listed<'a> {
        items: List<Item<'a>>,
    }

    /// A ResourceQuota or a LimitRange.
    struct Item<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
        status: Status<'a>,
    }

    struct Status<'a> {
        used: Entries<'a>,
    }

    struct Spec<'a> {
        hard: Entries<'a>,
        scopes: List<Text<'a>>,
        scope_selector as "scopeSelector": ScopeSelector<'a>,
        limits: List<Range<'a>>,
    }

    struct ScopeSelector<'a> {
        expressions as "matchExpressions": List<ScopeExpression<'a>>,
    }

    struct ScopeExpression<'a> {
        name as "scopeName": Text<'a>,
        operator: Text<'a>,
        values: List<Text<'a>>,
    }

    struct Range<'a> {
        applies_to as "type": Text<'a>,
        max: Entries<'a>,
        min: Entries<'a>,
        default: Entries<'a>,
        default_request as "defaultRequest": Entries<'a>,
        ratio as "maxLimitRequestRatio": Entries<'a>,
    }
}

impl Item<'_> {
    /// A quota may also count any number of kinds of object, which bound no pod.
    fn is_short(&self) -> bool {
        let amounts = |it: &Range| [&it.max, &it.min, &it.ratio].map(|side| side.0.len());
        let of_ranges = self.spec.limits.iter().flat_map(amounts);
        let of_quota = self.spec.hard.iter().filter_map(|(key, _)| of_pod(key)).count();
        of_ranges.chain([self.spec.limits.len(), of_quota]).all(|count| count <= limits::BOUNDS)
    }
}

/// Executors and replicas come in bursts, and an earlier object has answered for them.
pub(crate) fn is_wanted(workload: &Workload) -> bool {
    let is_executor = workload.observed().is_some_and(|pod| pod.role == Role::Executor);
    let has_sizes = !workload.sets.is_empty() || workload.group().is_some();
    has_sizes && !is_executor && !workload.is_replica() && workload.update.resized_from.is_none()
}

/// `local` sees the workload's namespace, and `global` the objects that are in none.
pub(crate) fn read(
    workload: &Workload,
    settings: &Settings,
    local: &Lookups,
    global: &Lookups,
) -> Capacity {
    let has_namespace = settings.capacity.quotas && !workload.sets.is_empty();
    let mut capacity =
        if has_namespace { of_namespace(settings, local) } else { Capacity::default() };
    if settings.capacity.queues {
        let bound = of_queue(workload, local, global);
        capacity.queue = bound.and_then(|bound| bound.map_err(|it| capacity.unread.push(it)).ok());
    }
    capacity
}

/// `None` where the workload is in no queue that has a bound.
pub(crate) fn of_queue(
    workload: &Workload,
    local: &Lookups,
    global: &Lookups,
) -> Option<Result<QueueBound, FailedLookup>> {
    let queue = workload.queue.as_ref().or_else(|| Some(workload.charges().first()?.queue))?;
    Some((queue.scheduler.queue.as_ref()?.bound?)(queue, local, global))
}

/// Its ResourceQuotas and LimitRanges.
pub(crate) fn of_namespace(settings: &Settings, local: &Lookups) -> Capacity {
    let (account, mut unread) = (&*settings.capacity.service_account.0, Vec::new());
    let quotas =
        each(QUOTA, &local.list(QUOTA, "resourcequotas", account, None), quota, &mut unread);
    let ranges = local.list(LIMIT_RANGE, "limitranges", account, None);
    let limit_ranges = each(LIMIT_RANGE, &ranges, limit_range, &mut unread);
    Capacity { queue: None, quotas: quotas.unwrap_or_default(), limit_ranges, unread }
}

fn each<T>(
    kind: Kind,
    list: &Fetched,
    read: fn(String, &Item) -> T,
    unread: &mut Vec<FailedLookup>,
) -> Option<Vec<T>> {
    let items = parsed(list).and_then(|Listed { items }| {
        let are_few = items.len() <= limits::BOUNDS && items.iter().all(Item::is_short);
        are_few.then_some(items).ok_or(LookupError::TooLong)
    });
    let items =
        items.map_err(|error| unread.push(FailedLookup(kind, String::new(), error))).ok()?;
    // A watch's cache is in no order.
    let mut ordered: Vec<&Item> = Vec::new();
    for item in items.iter() {
        let place = ordered.partition_point(|other| *other.metadata.name < *item.metadata.name);
        ordered.insert(place, item);
    }
    let title = |item: &Item| format!("{} {}", kind.kind, text::quoted(&item.metadata.name));
    Some(ordered.into_iter().map(|item| read(title(item), item)).collect())
}

fn quota(title: String, Item { spec, status, .. }: &Item) -> Quota {
    let listed =
        spec.scopes.iter().map(|name| Scope { name: name.to_string(), ..Scope::default() });
    let selected = spec.scope_selector.expressions.iter().map(|it| Scope {
        name: it.name.to_string(),
        operator: it.operator.to_string(),
        values: it.values.iter().map(|value| value.to_string()).collect(),
    });
    let scopes = listed.chain(selected).collect();
    Quota { title, hard: of_pods(&spec.hard), used: of_pods(&status.used), scopes }
}

/// The amounts in a quota that pods count towards.
fn of_pods(amounts: &Entries) -> Maxima {
    Maxima::read(amounts.iter().filter_map(|(key, amount)| Some((of_pod(key)?, amount))))
}

fn of_pod(key: &str) -> Option<&str> {
    match key {
        "count/pods" => Some("pods"),
        "cpu" | "memory" | "ephemeral-storage" | "pods" | "limits.cpu" | "limits.memory" => {
            Some(key)
        }
        _ if key.starts_with("hugepages-") => Some(key),
        _ => key.strip_prefix("requests."),
    }
}

fn limit_range(title: String, item: &Item) -> LimitRange {
    let mut read = LimitRange { title, ..LimitRange::default() };
    for range in item.spec.limits.iter() {
        let [max, min, default, request, ratio] =
            [&range.max, &range.min, &range.default, &range.default_request, &range.ratio]
                .map(|entries| Maxima::read(entries.iter()));
        let allowed: &mut Allowed = match &*range.applies_to {
            "Pod" => &mut read.pod,
            "Container" => {
                // The API server fills these in, but a manifest may lack them.
                read.defaults = ByDimension::from_fn(|dimension| {
                    let key = dimension.key();
                    let limit = default.get(key).or(max.get(key));
                    Claim { request: request.get(key).or(limit).or(min.get(key)), limit }
                });
                &mut read.container
            }
            _ => continue,
        };
        allowed.most.0.extend(max.0);
        allowed.least.extend(min.0);
        allowed.ratios.0.extend(ratio.0);
    }
    read
}
