//! The most that the ClusterQueue behind a LocalQueue can ever give.

use crate::kubernetes::json::records;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Fetched, Kind, List, LookupError, Lookups, Maxima, Text};
use crate::model::{FailedLookup, QueueBound, QueueName};
use crate::units::Quantity;
use crate::workload::{LookedUp, LookupPurpose};
use crate::{limits, text};

/// The newest first.
const VERSIONS: [&str; 2] = ["kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"];

pub(super) const LOOKUPS: [LookedUp; 4] = {
    let [newer, older] = VERSIONS;
    [
        looked_up(newer, "LocalQueue", "localqueues"),
        looked_up(newer, "ClusterQueue", "clusterqueues"),
        looked_up(older, "LocalQueue", "localqueues"),
        looked_up(older, "ClusterQueue", "clusterqueues"),
    ]
};

const fn looked_up(
    api_version: &'static str,
    kind: &'static str,
    resource: &'static str,
) -> LookedUp {
    LookedUp { api_version, kind, resource, purpose: LookupPurpose::Queues, is_listed: false }
}

records! {
    /// Either kind of queue.
    struct QueueView<'a> {
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        cluster_queue as "clusterQueue": Text<'a>,
        cohort as "cohortName" | "cohort": Text<'a>,
        resource_groups as "resourceGroups": List<ResourceGroup<'a>>,
    }

    struct ResourceGroup<'a> {
        flavors: List<Flavor<'a>>,
    }

    struct Flavor<'a> {
        resources: List<ResourceQuota<'a>>,
    }

    struct ResourceQuota<'a> {
        name: Text<'a>,
        nominal_quota as "nominalQuota": Text<'a>,
        borrowing_limit as "borrowingLimit": Text<'a>,
    }
}

pub(super) fn fetch(
    QueueName { name, .. }: &QueueName,
    local: &Lookups,
    global: &Lookups,
) -> Result<QueueBound, FailedLookup> {
    let (kind, fetched) = in_any_version("LocalQueue", name, local);
    let queue: QueueView =
        parsed(&fetched).map_err(|error| FailedLookup(kind, name.into(), error))?;
    let (kind, name) = (Kind { kind: "ClusterQueue", ..kind }, &*queue.spec.cluster_queue);
    let fetched = global.object(kind, name);
    let QueueView { spec } =
        parsed(&fetched).map_err(|error| FailedLookup(kind, name.into(), error))?;

    let title = format!("the quota of ClusterQueue {}", text::quoted(name));
    let mut bound =
        QueueBound { title, total: Maxima::default(), one_set: Maxima::default(), is_sure: true };
    for group in spec.resource_groups.iter() {
        // Every flavor of a group lists the same resources.
        let names = group.flavors.iter().take(1).flat_map(|flavor| flavor.resources.iter());
        for name in names.map(|quota| &*quota.name).take(limits::BOUNDS) {
            let most = |flavor: &Flavor| {
                most(flavor.resources.iter().find(|quota| quota.name == name)?, &spec.cohort)
            };
            let Some(flavors) = group.flavors.iter().map(most).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let sum = flavors.iter().fold(Quantity::ZERO, |sum, most| sum.plus(*most));
            bound.total.0.push((name.to_owned(), sum));
            // Pods that are alike all get one flavor.
            bound.one_set.0.extend(flavors.into_iter().max().map(|most| (name.to_owned(), most)));
        }
    }
    Ok(bound)
}

fn in_any_version(kind: &'static str, name: &str, cluster: &Lookups) -> (Kind, Fetched) {
    let [newer, older] = VERSIONS.map(|api_version| Kind { api_version, kind });
    match cluster.object(newer, name) {
        Err(LookupError::NotFound) => (older, cluster.object(older, name)),
        fetched => (newer, fetched),
    }
}

/// `None` where it may borrow without limit.
fn most(quota: &ResourceQuota, cohort: &str) -> Option<Quantity> {
    let borrowed = if cohort.is_empty() { "0" } else { &quota.borrowing_limit };
    Some(Quantity::parse(&quota.nominal_quota).ok()?.plus(Quantity::parse(borrowed).ok()?))
}
