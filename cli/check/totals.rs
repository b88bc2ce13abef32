//! Verdicts by namespace, and what the fixes would add to its quota.

use std::collections::{BTreeMap, HashMap, HashSet};

use spark_sizing_policy::Verdict;
use ustr::Ustr;

use crate::admission::{Admission, admit};
use crate::input::item::Item;
use crate::offline::Offline;
use crate::policy::Policies;
use crate::report::amounts::{Growth, Replicas};
use crate::report::{Checked, Namespace, is_withheld};

/// What the fixes would add if no quota stood in their way. `None` where none is withheld.
pub fn with_room(
    item: &Item,
    verdict: &Verdict,
    policies: &Policies,
    offline: &Offline,
) -> Option<Vec<Growth>> {
    verdict.findings().find(is_withheld)?;
    match offline.without_quotas(|| admit(item, policies, offline)) {
        Admission::Judged(verdict, _) => Some(Growth::of(&verdict)),
        _ => None,
    }
}

pub fn by_namespace(objects: &[Checked]) -> Vec<Namespace> {
    let present: HashSet<_> =
        objects.iter().filter_map(|object| object.keys.own.as_ref()).collect();
    let mut children = HashMap::<_, u64>::new();
    for holder in objects.iter().filter_map(|object| object.keys.holder()) {
        *children.entry(holder).or_default() += 1;
    }

    let mut counted = HashSet::new();
    let mut namespaces = BTreeMap::<Option<Ustr>, Namespace>::new();
    for object in objects.iter().rev() {
        let namespace = namespaces.entry(object.namespace).or_default();
        *namespace.verdicts.entry(object.status).or_default() += 1;

        let own = object.keys.own.as_ref();
        let children = own.and_then(|own| children.get(own)).copied();
        let is_repeated = own.is_some_and(|own| !counted.insert(own));
        // A template stands for its pods. A SparkCluster's StatefulSets, where present, stand for it.
        let is_covered = match object.kind.as_str() {
            "Pod" => object.keys.holder().is_some_and(|holder| present.contains(holder)),
            kind => kind == "SparkCluster" && children.is_some(),
        };
        let pods = match &object.replicas {
            _ if is_repeated || is_covered => &[][..],
            Replicas::Stated(pods) => pods,
            Replicas::AsSeen => &[children.unwrap_or(1)],
        };
        namespace.added.add(&object.added, pods);
        namespace.with_room.add(object.with_room.as_ref().unwrap_or(&object.added), pods);
        if !is_repeated && !is_covered {
            namespace.withheld += object.findings.iter().filter(|it| is_withheld(it)).count();
        }
    }
    namespaces.into_iter().map(|(name, namespace)| Namespace { name, ..namespace }).collect()
}
