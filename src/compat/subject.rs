//! The released model of one object, which is now a `Case`.

use super::group::Queueing;
use super::pod::SparkPod;
use crate::sizing::cause;
use crate::sizing::kinds::planned;
use crate::sizing::model::case::{Case, Count, PodSet, Standing};
use crate::sizing::model::pod::{Pod, PodContext};
use crate::sizing::reading::Notes;
use crate::sizing::schedulers::kueue;
use crate::sizing::spark::application::Application;
use crate::sizing::spark::role::{Launcher, Role};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub pod: Option<SparkPod>,
    pub application: Option<Application>,
    pub queueing: Option<Queueing>,
    pub queued_workers: Option<(u64, u64)>,
    pub notes: Notes,
}

/// The released causes say only where a value may come from.
fn without_advice(notes: &Notes) -> Notes {
    let mut released = Notes { faults: notes.faults.clone(), hidden: Vec::new() };
    for hidden in &notes.hidden {
        hidden.names.iter().for_each(|name| released.hide(name, cause::origin(&hidden.cause)));
    }
    released
}

impl Subject {
    pub fn malformed(problem: String, advice: &str) -> Self {
        let mut subject = Self::default();
        subject.notes.fault(problem, advice);
        subject
    }

    pub(super) fn frozen(case: &Case) -> Self {
        let built = |role| case.planned().find(|pod| pod.role == role)?.built().cloned();
        Self {
            pod: case.observed().map(|pod| SparkPod::frozen(pod, case.is_replica())),
            application: case.job.map(|job| Application {
                launcher: job.launcher,
                driver: built(Role::Driver),
                executor: built(Role::Executor),
                allocation: case.allocation().cloned(),
                is_shape_known: job.is_shape_known,
            }),
            queueing: case.queueing.as_ref().map(Queueing::frozen),
            queued_workers: None,
            notes: without_advice(&case.notes),
        }
    }

    pub(super) fn thawed(&self) -> Case {
        let mut case = self.application.clone().map(planned::case_of).unwrap_or_default();
        self.mark_counted(&mut case);
        if let Some(pod) = &self.pod {
            case.sets.insert(0, PodSet { pod: pod.thawed(), count: Count::One });
            if pod.circumstances.is_replica {
                case.standing = Standing::Replica;
            }
        }
        let queueing = self.queueing.as_ref().map(Queueing::thawed);
        Case { queueing, notes: self.notes.clone(), ..case }
    }

    pub(super) fn mark_counted(&self, planned: &mut Case) {
        let scheduler = self.queueing.as_ref().and_then(|queueing| queueing.scheduler.thawed());
        let counted_by = scheduler.filter(|scheduler| scheduler.counts_ahead);
        planned.sets.iter_mut().for_each(|set| set.pod.context.counted_by = counted_by);
    }

    /// The workers alone, of which the released model knows only the number.
    pub(super) fn queued_workers(&self) -> Case {
        let workers = self.queued_workers.map(|(fewest, most)| {
            let queued_in = Some(&kueue::SCHEDULER);
            let pod = Pod {
                role: Role::Worker,
                container: String::new(),
                cpu: Default::default(),
                memory: Default::default(),
                process: Default::default(),
                scratch: Default::default(),
                rest: Default::default(),
                ignored_conf: Vec::new(),
                context: PodContext { queued_in, ..PodContext::under(Launcher::SparkSubmit) },
                plan: None,
            };
            PodSet { pod, count: Count::Replicas { fewest, most } }
        });
        Case { sets: workers.into_iter().collect(), ..Case::default() }
    }
}
