//! A running Pod's resources, changed in place through `pods/resize`.

use super::pod;
use crate::kubernetes::PodObject;
use crate::model::{PatchTarget, Patching, Update, Workload};
use crate::workload::read_error::parse;
use crate::workload::{Admitted, Holder, ObjectKind, Read, ReadContext, pod_spec};

const ADMITTED: Admitted =
    Admitted { resource: "pods/resize", operations: &["UPDATE"], ..pod::ADMITTED };

pub(crate) static KIND: ObjectKind = ObjectKind {
    read_parsed: Some(read),
    is_sparks: |_, _| false,
    job: pod::job,
    ..ObjectKind::new(ADMITTED, |json, context| read(&parse(json)?, context))
};

fn read(view: &PodObject, context: &ReadContext) -> Read {
    // Refusing a resize leaves the pod running, so a replica needs no leniency.
    let target = PatchTarget::new(&[], Patching::Once, &view.metadata);
    let Some(mut workload) = pod_spec::read(view, Holder::default(), target, context)? else {
        return Ok(None);
    };
    workload.sets.truncate(1);
    let before = context.stored().and_then(Workload::observed).cloned();
    let Some(resized) = workload.sets.first_mut().map(|set| &mut set.pod) else { return Ok(None) };
    // A LimitRange's note stays on the pod, though the limit is now a person's.
    if before.as_ref().is_some_and(|before| before.memory.limit != resized.memory.limit) {
        resized.memory.limit.iter_mut().for_each(|limit| limit.is_defaulted = false);
    }
    let resized_from = Some(Box::new(before.unwrap_or_else(|| resized.clone())));
    Ok(Some(Workload {
        sets: workload.sets,
        update: Update { resized_from, ..Update::default() },
        ..Workload::default()
    }))
}
