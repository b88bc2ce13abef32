//! StatefulSets, Deployments and DaemonSets: the kinds that hold a pod template.

use super::orphaned_values::{self, TEMPLATE};
use super::pod;
use crate::integrations::apache::queueing;
use crate::kubernetes::{PodObject, Rollout, json, rollout};
use crate::model::{Count, PatchTarget, Patching, Workload, annotations};
use crate::workload::catalogue::CREATE_AND_UPDATE;
use crate::workload::pod_spec::{self, recognise};
use crate::workload::read_error::parse;
use crate::workload::{Admitted, Holder, ObjectKind, Read, ReadContext};

/// A queue counts its template once, and then lets nobody change it.
pub(super) static STATEFUL_SET: ObjectKind = holder::<true>("StatefulSet", "statefulsets");
pub(super) static DEPLOYMENT: ObjectKind = holder::<false>("Deployment", "deployments");
pub(super) static DAEMON_SET: ObjectKind = holder::<false>("DaemonSet", "daemonsets");

const fn holder<const IS_QUEUED_WHOLE: bool>(
    kind: &'static str,
    resource: &'static str,
) -> ObjectKind {
    let admitted = Admitted {
        api_version: "apps/v1",
        kind,
        resource,
        operations: CREATE_AND_UPDATE,
        ..pod::ADMITTED
    };
    ObjectKind {
        sized_by: TEMPLATE,
        is_sparks: |object, _| object.at(TEMPLATE).is_some_and(recognise::shows_a_role),
        orphaned_values: Some(|new, old, peers| {
            orphaned_values::find(new, old, IS_QUEUED_WHOLE, peers)
        }),
        restarts: Some(restarts),
        job: |json, namer| {
            let PodObject { metadata, spec } = parse(json).unwrap_or_default();
            namer.of_holder(&metadata, &spec.template.unwrap_or_default())
        },
        ..ObjectKind::new(admitted, |json, context| read(json, IS_QUEUED_WHOLE, context))
    }
}

/// `kubectl rollout undo` to a template that was never filled only drops values. That is a way back
/// where they have kept every pod from being created.
fn restarts(new: &str, old: &str, drops_values: bool) -> bool {
    let [template, before] = [new, old].map(|json| json::raw_at(json, TEMPLATE).unwrap_or("null"));
    rollout::adds_a_value(template, before, &[annotations::FILLED])
        || (drops_values && Rollout::of(old).is_stalled())
}

/// `is_queued_whole` says that a queue counts all the replicas of this kind at once, and for good.
pub(super) fn read(json: &str, is_queued_whole: bool, context: &ReadContext) -> Read {
    let object = parse(json)?;
    let Some(mut workload) = read_holder(&object, is_queued_whole, context)? else {
        return Ok(None);
    };
    queueing::add_charge(&object, &mut workload, context)?;
    // A pass of its own, which only Spark's objects pay for.
    let replicas = Rollout::of(json).replicas();
    if let Some(set) = workload.sets.first_mut() {
        set.count = Count::Replicas { fewest: replicas, most: replicas };
    }
    Ok(Some(workload))
}

fn read_holder(object: &PodObject, is_queued_whole: bool, context: &ReadContext) -> Read {
    let Some(template) = &object.spec.template else { return Ok(None) };
    let metadata = &object.metadata;
    let stored = context.stored().filter(|_| is_queued_whole);
    let counted_in = stored.and_then(|stored| stored.observed()?.context.queued_in);
    // A queue that holds it without a label marks the template again after this policy.
    let is_unlabelled = stored.is_some_and(|stored| stored.queue.is_none());
    let queued_in = context.peers().holding(object).or(counted_in.filter(|_| is_unlabelled));
    let is_frozen = queued_in.is_some() && counted_in.is_some();
    // Kueue itself reads no SparkCluster, so its labelled StatefulSet is counted after this policy.
    let has_counted_owner =
        metadata.owner_references.iter().any(|it| it.kind != queueing::CLUSTER.kind);
    let holder = Holder {
        is_template: true,
        is_replica: false,
        queued_in,
        is_queued_whole,
        is_frozen,
        counted_by: queued_in.filter(|_| is_frozen || has_counted_owner),
    };
    let target = PatchTarget::new(TEMPLATE, Patching::Always, &template.metadata);
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    let workload = pod_spec::read(template, holder, target, context)?;
    Ok(workload.map(|workload| Workload {
        queue: context.peers().queue_named_by(metadata),
        is_being_deleted,
        ..workload
    }))
}
