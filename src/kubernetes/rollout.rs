//! How many pods a workload has and wants, and whether an update replaces them.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::json::{self, Text, records};
use crate::limits;
use crate::units::Quantity;

records! {
    /// A StatefulSet, a Deployment, a DaemonSet or a Pod.
    pub(crate) struct Rollout<'a> {
        kind: Text<'a>,
        metadata: Metadata<'a>,
        spec: Spec<'a>,
        status: Status<'a>,
    }

    pub(crate) struct Metadata<'a> {
        uid: Text<'a>,
        generation: Text<'a>,
    }

    pub(crate) struct Spec<'a> {
        replicas: Text<'a>,
        strategy: Strategy<'a>,
    }

    pub(crate) struct Strategy<'a> {
        name as "type": Text<'a>,
    }

    pub(crate) struct Status<'a> {
        observed_generation as "observedGeneration": Text<'a>,
        pods as "replicas" | "currentNumberScheduled": Text<'a>,
        updated as "updatedReplicas" | "updatedNumberScheduled": Text<'a>,
        nodes as "desiredNumberScheduled": Text<'a>,
    }
}

impl<'a> Rollout<'a> {
    pub(crate) fn of(json: &'a str) -> Self {
        json::read(json).unwrap_or_default()
    }

    pub(crate) fn replicas(&self) -> u64 {
        self.spec.replicas.parse().unwrap_or(1)
    }

    pub(crate) fn is_stored(&self) -> bool {
        !self.metadata.uid.is_empty()
    }

    /// It has a pod for each node, however many those turn out to be.
    pub(crate) fn follows_nodes(&self) -> bool {
        self.kind == "DaemonSet"
    }

    /// `None` until a controller has counted them.
    pub(crate) fn nodes(&self) -> Option<u64> {
        self.status.nodes.parse().ok().filter(|nodes| *nodes > 0)
    }

    /// It starts a new pod before it ends an old one.
    pub(crate) fn surges(&self) -> bool {
        self.kind == "Deployment" && self.spec.strategy.name != "Recreate"
    }

    /// Its pods from the present template, and those from earlier ones. Until a controller has
    /// reported, all that it asks for are taken to exist.
    pub(crate) fn pods(&self) -> (u64, u64) {
        if self.status.observed_generation.is_empty() {
            return (self.replicas(), 0);
        }
        let [all, updated] =
            [&self.status.pods, &self.status.updated].map(|count| count.parse().unwrap_or(0));
        (updated, u64::saturating_sub(all, updated))
    }

    /// Its controller has seen the present template, and made no pod from it.
    pub(crate) fn is_stalled(&self) -> bool {
        self.status.observed_generation == self.metadata.generation
            && self.replicas() > 0
            && self.pods().0 == 0
    }
}

/// Whether `new` has a value that `old` lacks, outside the members named in `passed_over`.
///
/// A value that is only missing from `new` proves nothing: a later webhook may put it back.
pub(crate) fn adds_a_value(new: &str, old: &str, passed_over: &[&str]) -> bool {
    adds(new, old, passed_over, limits::NESTING)
}

fn adds(new: &str, old: &str, passed_over: &[&str], depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1).filter(|_| new != old) else { return false };
    let within = |new: &RawValue, old: Option<&&RawValue>| {
        adds(new.get(), old.map_or("null", |old| old.get()), passed_over, depth)
    };
    if new.starts_with('{') {
        let [new, old]: [BTreeMap<String, &RawValue>; 2] =
            [new, old].map(|json| serde_json::from_str(json).unwrap_or_default());
        let mut members = new.iter().filter(|(key, _)| !passed_over.contains(&key.as_str()));
        members.any(|(key, member)| within(member, old.get(key)))
    } else if new.starts_with('[') {
        let [new, old]: [Vec<&RawValue>; 2] =
            [new, old].map(|json| serde_json::from_str(json).unwrap_or_default());
        new.iter().enumerate().any(|(index, item)| within(item, old.get(index)))
    } else {
        is_another_scalar(new, old)
    }
}

/// Go reads a missing field as its type's zero, and the API server respells quantities.
fn is_another_scalar(new: &str, old: &str) -> bool {
    let [new, old] = [new, old].map(|json| json::read::<Text>(json).unwrap_or_default());
    let is_zero = new.is_empty() || (old.is_empty() && ["0", "false"].contains(&&*new));
    let is_same_amount = || Quantity::parse(&new).is_ok_and(|new| Quantity::parse(&old) == Ok(new));
    !is_zero && new != old && !is_same_amount()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::another_value(r#"{"image": "b"}"#, r#"{"image": "a"}"#, true)]
    #[case::another_item(r#"{"args": ["a", "b"]}"#, r#"{"args": ["a"]}"#, true)]
    #[case::a_value_dropped("{}", r#"{"image": "a"}"#, false)]
    #[case::a_zero_spelled_out(r#"{"tty": false, "env": []}"#, "{}", false)]
    #[case::a_quantity_respelled(r#"{"memory": "1Gi"}"#, r#"{"memory": "1024Mi"}"#, false)]
    #[case::a_member_passed_over(r#"{"suspend": true}"#, "{}", false)]
    fn an_update_adds_a_value(#[case] new: &str, #[case] old: &str, #[case] adds: bool) {
        assert_eq!(adds_a_value(new, old, &["suspend"]), adds);
    }
}
