//! Kubernetes' own PodGroup, which has a number of members and no resources.

use super::context::{Context, parse};
use super::group_source::{GroupOwner, GroupSource};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::json::{Entries, records};
use crate::sizing::kubernetes::view::Metadata;
use crate::sizing::model::case::Case;
use crate::sizing::model::charge::Gang;

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == "scheduling.k8s.io" && kind == "PodGroup",
    read,
    // Its spec cannot change.
    is_judged_on_update: false,
    is_sparks: |_| false,
    ..ObjectKind::SPARKS_OWN
};

records! {
    struct PodGroup<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        policy as "schedulingPolicy": SchedulingPolicy<'a>,
    }

    struct SchedulingPolicy<'a> {
        gang: Entries<'a>,
    }
}

fn read(json: &str, context: &Context) -> Read {
    let PodGroup { metadata, spec } = parse(json)?;
    let Some(owner) = GroupOwner::of(&metadata) else { return Ok(None) };
    let source = GroupSource::read(&metadata, &owner, context.settings()?, context.cluster()?);
    Ok(source.map(|source| {
        let gang = Gang {
            name: metadata.name.to_string(),
            field: "minCount",
            size: spec.policy.gang.get("minCount").and_then(|it| it.parse().ok()).unwrap_or(0),
            starts_early: false,
            only: source.only,
        };
        Case { gang: Some(gang), ..source.planned }
    }))
}
