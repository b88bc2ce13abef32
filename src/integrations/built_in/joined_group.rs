//! The PodGroup that a submitted driver has joined.

use crate::cause::Cause;
use crate::kubernetes::LookupError;
use crate::kubernetes::lookup::parsed;
use crate::model::{GroupSizeSource, Queueing, Scheduler, Stage, Workload};
use crate::workload::{GroupOwner, GroupSource, PodGroup, Sources};

pub(super) const GROUP_SIZE: &str = "the PodGroup's size";

/// `None` where the group's size is unknown, and the workload's notes then say why.
pub(super) fn read(
    scheduler: &'static Scheduler,
    name: &str,
    workload: &mut Workload,
    sources: &Sources,
) -> Option<Queueing> {
    let kind = scheduler.group()?.kind;
    let fetched = sources.cluster.object(kind, name);
    let view: PodGroup = parsed(&fetched)
        .inspect_err(|error| match error {
            // An operator deletes the group of a finished job, and leaves its ConfigMap to be audited.
            LookupError::NotFound => {
                let advice = "Unless the job has ended, create that group.";
                workload
                    .remarks
                    .missing
                    .hide(GROUP_SIZE, &Cause::new(&kind.unread(name, *error), advice));
            }
            _ => workload.notes.hide(GROUP_SIZE, &kind.cause(name, *error)),
        })
        .ok()?;
    let source = GroupOwner::of(&view.metadata, sources.peers)
        .and_then(|owner| GroupSource::read(&view.metadata, &owner, sources));
    let mut source = source.unwrap_or_else(|| GroupSource::declared(&view.metadata, sources));
    if let GroupSizeSource::Unreachable(cause) = &source.sizing {
        workload.notes.hide(GROUP_SIZE, cause);
        return None;
    }
    let (group, _) = view.read_group(source.sizing_under(scheduler), sources.peers);
    let is_declared = source.sizing == GroupSizeSource::Annotation;
    workload.told.groups_job = is_declared.then(|| std::mem::take(&mut source.planned).into());
    Some(source.queueing(scheduler, Stage::Submitted(Some(group))))
}
