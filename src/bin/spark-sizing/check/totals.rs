//! Verdicts by namespace, and what the fixes would add to its quota.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::input::item::Item;
use crate::report::{Checked, Namespace};

/// How many pods each of an object's templates has.
pub enum Replicas {
    Stated(Vec<u64>),
    /// A DaemonSet without a status has those in the input, or else one.
    AsSeen,
}

impl Replicas {
    pub fn of(item: &Item) -> Self {
        let number = |pointer| item.text(pointer).parse().ok();
        Self::Stated(match item.kind() {
            "Pod" => vec![(!item.has_ended()).into()],
            "DaemonSet" => match number("/status/desiredNumberScheduled") {
                Some(desired) => vec![desired],
                None => return Self::AsSeen,
            },
            "SparkCluster" => {
                vec![1, number("/spec/clusterTolerations/instanceConfig/initWorkers").unwrap_or(0)]
            }
            "Job" => vec![number("/spec/parallelism").unwrap_or(1)],
            "CronJob" => vec![number("/spec/jobTemplate/spec/parallelism").unwrap_or(1)],
            _ => vec![number("/spec/replicas").unwrap_or(1)],
        })
    }
}

pub fn by_namespace(objects: &[Checked]) -> Vec<Namespace> {
    let present: HashSet<_> =
        objects.iter().filter_map(|object| object.ties.own.as_ref()).collect();
    let mut children = HashMap::<_, u64>::new();
    for holder in objects.iter().filter_map(|object| object.ties.holder()) {
        *children.entry(holder).or_default() += 1;
    }

    let mut counted = HashSet::new();
    let mut namespaces = BTreeMap::<Option<String>, Namespace>::new();
    for object in objects.iter().rev() {
        let namespace = namespaces.entry(object.namespace.clone()).or_default();
        namespace.verdicts.count(object.status);

        let own = object.ties.own.as_ref();
        let children = own.and_then(|own| children.get(own)).copied();
        let is_repeated = own.is_some_and(|own| !counted.insert(own));
        // A template stands for its pods. A SparkCluster's StatefulSets, where present, stand for it.
        let is_covered = match object.kind.as_str() {
            "Pod" => object.ties.holder().is_some_and(|holder| present.contains(holder)),
            kind => kind == "SparkCluster" && children.is_some(),
        };
        let pods = match &object.replicas {
            _ if is_repeated || is_covered => &[][..],
            Replicas::Stated(pods) => pods,
            Replicas::AsSeen => &[children.unwrap_or(1)],
        };
        object.added.iter().zip(pods).for_each(|(added, pods)| namespace.added.add(added, *pods));
    }
    namespaces.into_iter().map(|(name, namespace)| Namespace { name, ..namespace }).collect()
}
