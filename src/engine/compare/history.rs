//! What an update edits of a worker that may have been running.

use crate::engine::draft::Draft;
use crate::engine::read::SizeFingerprint;
use crate::kubernetes::{ByDimension, Dimension};
use crate::model::{Field, Pod, WorkerHistory, Workload};
use crate::spark::Role;
use crate::units::Mebibytes;
use crate::workload::ReadError;

/// `stored` is how `old` reads.
pub(crate) fn of_worker(
    new: &mut Draft,
    old: &mut Draft,
    stored: &Workload,
) -> Result<Option<WorkerHistory>, ReadError> {
    let Some(ran) = stored.observed().filter(|pod| pod.role == Role::Worker) else {
        return Ok(None);
    };
    let (now, before) = (new.unfilled_sizing()?, old.unfilled_sizing()?);
    let pod = |sizing: &Option<SizeFingerprint>| sizing.as_ref()?.workload.observed().cloned();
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
