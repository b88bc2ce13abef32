//! A running Pod's resources, changed in place through `pods/resize`.

use super::context::{Context, parse};
use super::pod_spec::{self, Holder};
use super::{ObjectKind, Read, pod};
use crate::sizing::kubernetes::view::Workload;
use crate::sizing::model::case::Case;
use crate::sizing::model::site::{Patching, Site};

pub(crate) static KIND: ObjectKind = ObjectKind {
    sub_resource: "resize",
    read: |json, context| read(&parse(json)?, context),
    read_parsed: Some(read),
    is_sparks: |_| false,
    is_named: pod::KIND.is_named,
    ..ObjectKind::SPARKS_OWN
};

fn read(view: &Workload, context: &Context) -> Read {
    // Refusing a resize leaves the pod running, so a replica needs no leniency.
    let site = Site::new(&[], Patching::Once, &view.metadata);
    let Some(mut case) = pod_spec::read(view, Holder::default(), site, context)? else {
        return Ok(None);
    };
    case.sets.truncate(1);
    let before = context.stored().and_then(Case::observed).cloned();
    let Some(resized) = case.sets.first_mut().map(|set| &mut set.pod) else { return Ok(None) };
    // A LimitRange's note stays on the pod, though the limit is now a person's.
    if before.as_ref().is_some_and(|before| before.memory.limit != resized.memory.limit) {
        resized.memory.limit.iter_mut().for_each(|limit| limit.is_defaulted = false);
    }
    let resized_from = Some(Box::new(before.unwrap_or_else(|| resized.clone())));
    Ok(Some(Case { sets: case.sets, resized_from, ..Case::default() }))
}
