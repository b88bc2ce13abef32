//! Kubernetes' own PodGroup, which has a number of members and no resources.

use crate::kubernetes::json::records;
use crate::kubernetes::{Entries, Metadata};
use crate::model::{Gang, Told, Workload};
use crate::workload::catalogue::CREATE;
use crate::workload::read_error::parse;
use crate::workload::{
    Admitted, GroupOwner, GroupSource, Integration, ObjectKind, Patched, Read, ReadContext,
};

pub(super) static INTEGRATION: Integration =
    Integration { name: "kubernetes-podgroup", kinds: &[&ALPHA, &BETA], ..Integration::EMPTY };

/// Its spec cannot change.
const ADMITTED: Admitted = Admitted {
    policy: "kubernetes-podgroup",
    api_version: "scheduling.k8s.io/v1alpha2",
    kind: "PodGroup",
    resource: "podgroups",
    operations: CREATE,
    patched: Patched::Never,
    conditions: &[],
};

/// No release serves both: 1.36 has the first, and 1.37 the second.
static ALPHA: ObjectKind = kind(ADMITTED);
static BETA: ObjectKind = kind(Admitted {
    policy: "kubernetes-podgroup-v1beta1",
    api_version: "scheduling.k8s.io/v1beta1",
    ..ADMITTED
});

const fn kind(admitted: Admitted) -> ObjectKind {
    ObjectKind {
        is_sparks: |_, _| false,
        job: |json, namer| namer.of_group(json),
        ..ObjectKind::new(admitted, read)
    }
}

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

fn read(json: &str, context: &ReadContext) -> Read {
    let PodGroup { metadata, spec } = parse(json)?;
    let Some(owner) = GroupOwner::of(&metadata, context.peers()) else { return Ok(None) };
    let source = GroupSource::read(&metadata, &owner, &context.sources()?);
    Ok(source.map(|source| {
        let gang = Gang {
            name: metadata.name.to_string(),
            field: "minCount",
            size: spec.policy.gang.get("minCount").and_then(|it| it.parse().ok()).unwrap_or(0),
            starts_early: false,
            only: source.only,
        };
        Workload { told: Told { gang: Some(gang), ..Told::default() }, ..source.planned }
    }))
}
