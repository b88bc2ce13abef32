//! What the kinds that hold a pod template share.

use super::context::{Context, parse};
use super::pod_spec::{self, Holder, recognise};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::json;
use crate::sizing::kubernetes::rollout::{self, Rollout};
use crate::sizing::kubernetes::view::Workload;
use crate::sizing::model::annotations;
use crate::sizing::model::case::{Case, Count};
use crate::sizing::model::site::{Patching, Site};
use crate::sizing::schedulers;

pub(super) const TEMPLATE: &[&str] = &["spec", "template"];

pub(crate) const HOLDER: ObjectKind = ObjectKind {
    sized_by: TEMPLATE,
    is_sparks: |object| object.at(TEMPLATE).is_some_and(recognise::shows_a_role),
    restarts: Some(restarts),
    ..ObjectKind::SPARKS_OWN
};

/// `kubectl rollout undo` to a template that was never filled only drops values. That is a way back
/// where they have kept every pod from being created.
fn restarts(new: &str, old: &str, drops_values: bool) -> bool {
    let [template, before] = [new, old].map(|json| json::raw_at(json, TEMPLATE).unwrap_or("null"));
    rollout::adds_a_value(template, before, &[annotations::FILLED])
        || (drops_values && Rollout::of(old).is_stalled())
}

/// `is_queued_whole` says that a queue counts all the replicas of this kind at once, and for good.
pub(super) fn read(json: &str, is_queued_whole: bool, context: &Context) -> Read {
    let Some(mut case) = read_holder(&parse(json)?, is_queued_whole, context)? else {
        return Ok(None);
    };
    // A pass of its own, which only Spark's objects pay for.
    let replicas = Rollout::of(json).replicas();
    if let Some(set) = case.sets.first_mut() {
        set.count = Count::Replicas { fewest: replicas, most: replicas };
    }
    Ok(Some(case))
}

fn read_holder(object: &Workload, is_queued_whole: bool, context: &Context) -> Read {
    let Some(template) = &object.spec.template else { return Ok(None) };
    let metadata = &object.metadata;
    let stored = context.stored().filter(|_| is_queued_whole);
    let counted_in = stored.and_then(|stored| stored.observed()?.context.queued_in);
    // A queue that holds it without a label marks the template again after this policy.
    let is_unlabelled = stored.is_some_and(|stored| stored.queue.is_none());
    let queued_in = schedulers::holding(object).or(counted_in.filter(|_| is_unlabelled));
    let is_frozen = queued_in.is_some() && counted_in.is_some();
    // No queue reads a SparkCluster, so its StatefulSet is counted after this policy.
    let has_counted_owner = metadata.owner_references.iter().any(|it| it.kind != "SparkCluster");
    let holder = Holder {
        is_template: true,
        is_replica: false,
        queued_in,
        is_queued_whole,
        is_frozen,
        counted_by: queued_in.filter(|_| is_frozen || has_counted_owner),
    };
    let site = Site::new(TEMPLATE, Patching::Always, &template.metadata);
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    let case = pod_spec::read(template, holder, site, context)?;
    Ok(case.map(|case| Case {
        queue: schedulers::queue_named_by(metadata),
        is_being_deleted,
        ..case
    }))
}
