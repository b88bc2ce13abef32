//! What an update edits of a worker that may have been running.

use crate::sizing::engine::draft::Draft;
use crate::sizing::engine::reader::Sizing;
use crate::sizing::kinds::context::Unread;
use crate::sizing::kubernetes::resources::{ByDimension, Dimension};
use crate::sizing::model::case::{Case, WorkerHistory};
use crate::sizing::model::field::Field;
use crate::sizing::model::pod::Pod;
use crate::sizing::spark::role::Role;
use crate::sizing::units::Mebibytes;

/// `stored` is how `old` reads.
pub(super) fn of_worker(
    new: &mut Draft,
    old: &mut Draft,
    stored: &Case,
) -> Result<Option<WorkerHistory>, Unread> {
    let Some(ran) = stored.observed().filter(|pod| pod.role == Role::Worker) else {
        return Ok(None);
    };
    let (now, before) = (new.unfilled_sizing()?, old.unfilled_sizing()?);
    let pod = |sizing: &Option<Sizing>| sizing.as_ref()?.case.observed().cloned();
    let Some((now, before)) = pod(&now).zip(pod(&before)) else { return Ok(None) };

    let is_edited =
        ByDimension { cpu: is_cpu_edited(&now, &before), memory: is_memory_edited(&now, &before) };
    let was_derived = |dimension| old.filled.has(&Field::Variable(dimension));
    let pool =
        ran.process.memory.value().filter(|_| was_derived(Dimension::Memory) && !is_edited.memory);
    Ok(Some(WorkerHistory {
        may_derive: ByDimension::from_fn(|it| was_derived(it) || is_edited.of(it)),
        least_pool: pool.unwrap_or_default(),
    }))
}

/// A request does not bound what a JVM sees.
fn is_cpu_edited(now: &Pod, before: &Pod) -> bool {
    now.cpu.limit != before.cpu.limit || now.process.cores != before.process.cores
}

fn is_memory_edited(now: &Pod, before: &Pod) -> bool {
    let executor = |pod: &Pod| pod.process.executor_size(Mebibytes(0));
    (&now.memory, &now.scratch, executor(now))
        != (&before.memory, &before.scratch, executor(before))
        || (&now.process.memory, &now.process.daemon)
            != (&before.process.memory, &before.process.daemon)
}
