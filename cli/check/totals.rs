//! Verdicts by namespace, and what the fixes would add to its quota.

use std::collections::{BTreeMap, HashMap, HashSet};

use spark_sizing_policy::{Resources, Verdict};

use crate::admission::{Admission, admit};
use crate::input::item::Item;
use crate::offline::Offline;
use crate::policy::Policies;
use crate::report::{Checked, Namespace, is_withheld};

/// What fixes add.
#[derive(Default, PartialEq)]
pub struct Growth {
    pub requests: Resources,
    pub limits: Resources,
}

impl Growth {
    /// For one pod of each of the object's templates.
    pub fn of(verdict: &Verdict) -> Vec<Self> {
        let sides = verdict.added().into_iter().zip(verdict.added_limits());
        sides.map(|(requests, limits)| Self { requests, limits }).collect()
    }

    fn add(&mut self, templates: &[Self], pods: &[u64]) {
        for (each, pods) in templates.iter().zip(pods) {
            self.requests.add(&each.requests, *pods);
            self.limits.add(&each.limits, *pods);
        }
    }
}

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
        namespace.added.add(&object.added, pods);
        namespace.with_room.add(object.with_room.as_ref().unwrap_or(&object.added), pods);
        if !is_repeated && !is_covered {
            namespace.withheld += object.findings.iter().filter(|it| is_withheld(it)).count();
        }
    }
    namespaces.into_iter().map(|(name, namespace)| Namespace { name, ..namespace }).collect()
}
