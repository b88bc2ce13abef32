//! One folder for each program whose objects the policy judges or reads.

mod apache;
pub(crate) mod built_in;
mod coscheduling;
mod kubeflow;
mod kubernetes_pod_group;
mod kueue;
pub(crate) mod volcano;
mod yunikorn;

use crate::workload::{Integration, ObjectKind, Peers};

/// Coscheduling answers to any scheduler's name, so it comes after the other schedulers.
pub(crate) static ALL: &[&Integration] = &[
    &built_in::INTEGRATION,
    &volcano::INTEGRATION,
    &yunikorn::INTEGRATION,
    &kueue::INTEGRATION,
    &coscheduling::INTEGRATION,
    &kubernetes_pod_group::INTEGRATION,
    &kubeflow::INTEGRATION,
    &apache::INTEGRATION,
];

fn kinds() -> impl Iterator<Item = &'static ObjectKind> {
    ALL.iter().flat_map(|integration| integration.kinds).copied()
}

pub(crate) fn kind_named(
    group: &str,
    kind: &str,
    sub_resource: &str,
) -> Option<&'static ObjectKind> {
    kinds().find(|known| known.admitted.is_named(group, kind, sub_resource))
}

/// The kind for a subresource whose object is of another kind than its resource, as a Scale is.
pub(crate) fn kind_served_as(group: &str, resource: &str) -> Option<&'static ObjectKind> {
    kinds().find(|known| known.admitted.resource == resource && known.admitted.group() == group)
}

pub(crate) fn peers() -> Peers {
    Peers {
        schedulers: ALL.iter().filter_map(|integration| integration.scheduler).collect(),
        operators: ALL.iter().filter_map(|integration| integration.operator).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_found_by_its_name_in_any_version() {
        let kinds: Vec<_> = ALL.iter().flat_map(|integration| integration.kinds).collect();
        assert!(!kinds.is_empty());
        for kind in kinds {
            let admitted = &kind.admitted;
            let sub_resource = admitted.resource.split('/').nth(1).unwrap_or_default();
            let found = kind_named(admitted.group(), admitted.kind, sub_resource).unwrap();
            assert_eq!(found.admitted.resource, admitted.resource, "{admitted:?}");
            assert_eq!(found.admitted.patched, admitted.patched, "{admitted:?}");
        }
    }
}
