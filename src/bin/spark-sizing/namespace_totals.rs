//! Verdicts by namespace, and what the fixes would add to its quota.

use std::collections::{BTreeMap, HashMap, HashSet};

use spark_sizing_policy::Status;

use crate::item::Item;
use crate::offline::identity;
use crate::report::{Checked, Namespace};

/// Namespace, kind and name.
type Holder = [String; 3];

pub fn by_namespace(items: &[Item], objects: &[Checked]) -> Vec<Namespace> {
    let holder = |item: &Item| [item.namespace(), item.kind().to_owned(), item.name()];
    let present: HashSet<Holder> =
        objects.iter().map(|object| holder(&items[object.index])).collect();
    let mut children = HashMap::<Holder, u64>::new();
    for owner in objects.iter().filter_map(|object| owner(&items[object.index])) {
        *children.entry(owner).or_default() += 1;
    }

    let mut counted = HashSet::new();
    let mut namespaces = BTreeMap::<Option<String>, Namespace>::new();
    for object in objects.iter().rev() {
        let namespace = namespaces.entry(object.namespace.clone()).or_default();
        *match object.status {
            Status::Passed => &mut namespace.passed,
            Status::Fixed => &mut namespace.fixed,
            Status::Warned => &mut namespace.warned,
            _ => &mut namespace.denied,
        } += 1;

        let item = &items[object.index];
        let children = children.get(&holder(item)).copied();
        let is_repeated =
            !item.text("/metadata/name").is_empty() && !counted.insert(identity(item));
        // A template stands for its pods. A SparkCluster's StatefulSets, where present, stand for it.
        let is_covered = match item.kind() {
            "Pod" => owner(item).is_some_and(|owner| present.contains(&owner)),
            kind => kind == "SparkCluster" && children.is_some(),
        };
        if !is_repeated && !is_covered {
            object
                .added
                .iter()
                .zip(pod_counts(item, children))
                .for_each(|(added, pods)| namespace.added.add(added, pods));
        }
    }
    namespaces.into_iter().map(|(name, namespace)| Namespace { name, ..namespace }).collect()
}

/// A ReplicaSet is named for its Deployment and the template's hash.
fn owner(item: &Item) -> Option<Holder> {
    let (kind, name) = (
        item.text("/metadata/ownerReferences/0/kind"),
        item.text("/metadata/ownerReferences/0/name"),
    );
    match kind.as_str() {
        "ReplicaSet" => {
            Some([item.namespace(), "Deployment".to_owned(), name.rsplit_once('-')?.0.to_owned()])
        }
        "StatefulSet" | "DaemonSet" | "SparkCluster" => Some([item.namespace(), kind, name]),
        _ => None,
    }
}

/// How many pods each of the object's templates has.
fn pod_counts(item: &Item, pods_seen: Option<u64>) -> Vec<u64> {
    let number = |pointer| item.text(pointer).parse().ok();
    match item.kind() {
        "Pod" => {
            vec![(!["Succeeded", "Failed"].contains(&item.text("/status/phase").as_str())).into()]
        }
        "DaemonSet" => vec![number("/status/desiredNumberScheduled").or(pods_seen).unwrap_or(1)],
        "SparkCluster" => {
            vec![1, number("/spec/clusterTolerations/instanceConfig/initWorkers").unwrap_or(0)]
        }
        "Job" => vec![number("/spec/parallelism").unwrap_or(1)],
        "CronJob" => vec![number("/spec/jobTemplate/spec/parallelism").unwrap_or(1)],
        _ => vec![number("/spec/replicas").unwrap_or(1)],
    }
}
