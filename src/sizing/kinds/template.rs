//! What the kinds that hold a pod template share.

use super::context::Context;
use super::pod_spec::{self, Holder, recognise};
use super::{ObjectKind, Read};
use crate::sizing::kubernetes::view::Workload;
use crate::sizing::model::case::Case;
use crate::sizing::model::site::{Patching, Site};
use crate::sizing::schedulers;

pub(super) const TEMPLATE: &[&str] = &["spec", "template"];

pub(crate) const HOLDER: ObjectKind = ObjectKind {
    sized_by: TEMPLATE,
    is_sparks: |object| object.at(TEMPLATE).is_some_and(recognise::shows_a_role),
    ..ObjectKind::SPARKS_OWN
};

/// `was_counted` says that a queue which holds this object counted it when it was stored.
pub(crate) fn read(object: &Workload, was_counted: bool, context: &Context) -> Read {
    let Some(template) = &object.spec.template else { return Ok(None) };
    let metadata = &object.metadata;
    let queued_in = schedulers::asked_by(metadata);
    // No queue reads a SparkCluster, so its StatefulSet is counted after this policy.
    let has_counted_owner = metadata.owner_references.iter().any(|it| it.kind != "SparkCluster");
    let holder = Holder {
        is_template: true,
        is_replica: false,
        queued_in,
        counted_by: queued_in.filter(|_| was_counted || has_counted_owner),
    };
    let site = Site::new(TEMPLATE, Patching::Always, &template.metadata);
    let is_being_deleted = metadata.deletion_timestamp.is_some();
    let case = pod_spec::read(template, holder, site, context)?;
    Ok(case.map(|case| Case { is_being_deleted, ..case }))
}
