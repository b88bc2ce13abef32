//! Whether two versions of an object are sized alike.
//!
//! Each struct is taken apart in full, so that a new field does not compile until it has its place here.

use super::queueing::Queueing;
use super::workload::{LikelyWorker, Remarks, Told, Workload};

impl Workload {
    /// Equal by value in all that sizes a pod or a job. A number of replicas sizes neither.
    pub(crate) fn is_sized_like(&self, other: &Self) -> bool {
        let Self {
            sets,
            job,
            queueing,
            told,
            notes,
            remarks,
            guess,
            queue: _,
            capacity: _,
            update: _,
            lifecycle: _,
            is_being_deleted: _,
            is_preview: _,
            target: _,
        } = self;
        let Told {
            typed_counts,
            task_groups,
            chosen_reservation: _,
            operator_count: _,
            gang: _,
            groups_job: _,
            drivers_job: _,
        } = told;
        let Remarks {
            likely_worker,
            refusals,
            ignored,
            missing: _,
            overgrown: _,
            has_stray_label: _,
        } = remarks;
        let sizes = |worker: &LikelyWorker| (worker.variables.clone(), worker.amounts);
        sets.len() == other.sets.len()
            && self.pods().zip(other.pods()).all(|(pod, other)| pod.is_sized_like(other))
            && self.allocation() == other.allocation()
            && (job, notes, guess) == (&other.job, &other.notes, &other.guess)
            && (refusals, ignored) == (&other.remarks.refusals, &other.remarks.ignored)
            && likely_worker.as_ref().map(sizes) == other.remarks.likely_worker.as_ref().map(sizes)
            && *typed_counts == other.told.typed_counts
            && are_alike(queueing, &other.queueing, Queueing::is_sized_like)
            && are_alike(task_groups, &other.told.task_groups, |one, other| {
                one.is_sized_like(other)
            })
    }
}

fn are_alike<T>(one: &Option<T>, other: &Option<T>, is_like: fn(&T, &T) -> bool) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => is_like(one, other),
        _ => one.is_none() && other.is_none(),
    }
}
