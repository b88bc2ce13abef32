//! The pods that join a job's task groups, and how many of them a group is to wait for.

use crate::kubernetes::Resources;
use crate::model::{Pod, TaskGroups, Whereabouts, Workload};
use crate::rules::ceiling;
use crate::settings::{Action, Reserve, Settings};
use crate::spark::{Launcher, Role};

pub(super) struct Member {
    pub role: Role,
    pub group: String,
    pub size: Resources,
    /// How many start. It may be none.
    pub starting: u64,
    /// How many a group must hold at least. `None` where its author may choose.
    pub reserved: Option<u64>,
    /// The most that a group may wait for.
    pub most: u64,
}

pub(super) struct Members {
    pub known: Vec<Member>,
    /// False where pods that are not among them may join a group.
    pub are_all: bool,
}

/// The driver is the workload's own, and the executors are those of `job`.
pub(super) fn of(
    workload: &Workload,
    job: Option<&Workload>,
    groups: &TaskGroups,
    settings: &Settings,
) -> Members {
    let is_annotated = groups.is_annotated.or_else(|| {
        workload.queueing.as_ref().filter(|_| workload.observed().is_none())?.is_annotated
    });
    let is_reserving = match settings.dynamic_allocation.reserve {
        Reserve::Annotated => is_annotated,
        reserve => Some(reserve == Reserve::Max),
    };
    let known: Vec<Member> = driver(workload, job)
        .into_iter()
        .chain(job.and_then(|job| executors(job, is_reserving, settings)))
        .collect();
    let is_accounted_for = |pod: &Pod| {
        known.iter().any(|member| member.role == pod.role)
            || (pod.context.task_group.is_none() && !pod.has_template_file())
    };
    let job = job.filter(|job| job.job.is_some_and(|job| job.is_shape_known));
    let are_all = job.is_some_and(|job| workload.pods().chain(job.planned()).all(is_accounted_for));
    Members { known, are_all }
}

fn driver(workload: &Workload, job: Option<&Workload>) -> Option<Member> {
    let pod = workload.pods().find(|pod| pod.role == Role::Driver)?;
    let mut size = pod.known_total()?;
    // Kubeflow's webhook adds sidecars and GPUs after this policy has seen the pod.
    let planned = job.into_iter().flat_map(Workload::planned);
    for planned in
        planned.filter(|it| it.role == Role::Driver && it.context.launcher == Launcher::Kubeflow)
    {
        planned.total().iter().for_each(|(name, amount)| size.raise(name, amount));
    }
    let group = pod.context.task_group.clone()?;
    Some(Member { role: Role::Driver, group, size, starting: 1, reserved: None, most: 1 })
}

/// `is_reserving` is `None` where the annotation cannot be seen.
fn executors(job: &Workload, is_reserving: Option<bool>, settings: &Settings) -> Option<Member> {
    let (pod, allocation) =
        (job.planned().find(|pod| pod.role == Role::Executor)?, job.allocation()?);
    let is_capped = settings.repair_conf && ceiling::RULE.action(settings) == Action::Fix;
    let cap = is_capped.then(|| ceiling::most_executors(job, settings)).flatten();
    let maximum = cap.or(allocation.most().map(|most| most.value));
    let most = match is_reserving {
        Some(false) => allocation.starting(),
        _ => maximum.unwrap_or(u64::MAX),
    };
    let starting = allocation.starting_setting().value;
    // Nobody chose the count of a group that an operator computes without reading the conf.
    let is_computed =
        job.told.task_groups.as_ref().is_some_and(|it| it.whereabouts == Whereabouts::ToBeComputed);
    let reserved = maximum.filter(|_| allocation.is_dynamic() && is_reserving == Some(true));
    Some(Member {
        role: Role::Executor,
        group: pod.context.task_group.clone()?,
        size: pod.known_total()?,
        starting,
        reserved: reserved.or(is_computed.then_some(starting)),
        most,
    })
}
