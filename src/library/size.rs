//! What an object's pods add up to.

use std::fmt;

use super::resources::Resources;
use super::verdict::Verdict;
use crate::integrations::volcano;
use crate::kubernetes::Entries;
use crate::model::{Count, Pod, PodSet, Queueing, Stage, Workload, total};
use crate::rules::support::reservation;
use crate::spark::Role;

impl Verdict {
    /// The pods that the object is, holds or leads to, as the fixes leave them.
    pub fn size(&self) -> Size {
        let sets = || self.workloads.iter().flat_map(|workload| &workload.sets);
        let one = |roles: [Role; 2]| {
            sets().find(|set| roles.contains(&set.pod.role))?.pod.known_total().map(Resources)
        };
        let is_shape_known =
            |workload: &Workload| workload.job.is_none_or(|job| job.is_shape_known);
        let total = |is_peak| {
            sets().next().filter(|_| self.workloads.iter().all(is_shape_known))?;
            sum(sets(), is_peak)
        };
        Size {
            driver: one(LEADERS),
            executor: one([Role::Executor, Role::Worker]),
            start: total(false),
            peak: total(true),
            is_whole_job: sets().any(|set| set.pod.is_planned()),
        }
    }

    /// Whether these annotations of a PodGroup or a driver ask to reserve the job's maximum.
    pub fn is_maximum_asked_by<'a>(&self, annotations: impl Iterator<Item = [&'a str; 2]>) -> bool {
        let entries = annotations.map(|[key, value]| (key.into(), value.into()));
        self.settings.is_asked_to_reserve(&Entries(entries.collect()))
    }

    /// The first of `dynamicAllocation.reserveAnnotations`, which asks for that if it is `true`.
    pub fn reserving_annotation(&self) -> Option<&str> {
        self.settings.reserve_annotations().next()
    }

    /// What a Volcano PodGroup would have to hold for the job, where its sizes are all known.
    pub fn reservation(&self) -> Option<Reservation> {
        let workload = self.workloads.first()?;
        let total = |is_annotated| {
            let queueing = Queueing {
                scheduler: Some(&volcano::SCHEDULER),
                is_annotated: Some(is_annotated),
                can_reserve: true,
                only: None,
                stage: Stage::Declared,
            };
            let total = reservation::needed_under(workload, Some(&queueing), &self.settings);
            total.filter(|total| !total.resources.is_too_large())
        };
        let plain = total(false)?;
        Some(Reservation {
            at_maximum: total(true).filter(|most| most.executors != plain.executors).map(Total),
            plain: Total(plain),
            has_template_file: workload.pods().any(Pod::has_template_file),
        })
    }
}

const LEADERS: [Role; 2] = [Role::Driver, Role::Master];

fn sum<'s>(sets: impl Iterator<Item = &'s PodSet>, is_peak: bool) -> Option<Total> {
    let mut total = total::Total { has_driver: false, executors: 0, resources: Default::default() };
    for PodSet { pod, count } in sets {
        let pods = match (count, is_peak) {
            (Count::One, _) => 1,
            (Count::Executors(allocation), false) => allocation.as_ref()?.starting(),
            (Count::Executors(allocation), true) => allocation.as_ref()?.most()?.value,
            (Count::Replicas { fewest, .. }, false) => *fewest,
            (Count::Replicas { most, .. }, true) => *most,
        };
        total.resources.add(&pod.known_total()?, pods);
        total.has_driver |= pod.role == Role::Driver;
        if !LEADERS.contains(&pod.role) {
            total.executors = total.executors.saturating_add(pods);
        }
    }
    let memory = total.resources.get("memory").ceil_mebibytes();
    total.resources.set("memory", memory.into());
    (!total.resources.is_too_large()).then_some(Total(total))
}

/// The requests of a job's pods. Each part is `None` where there is no such pod, or a size is unknown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Size {
    /// The driver's pod, or a standalone master's.
    pub driver: Option<Resources>,
    /// One executor's pod, or a standalone worker's.
    pub executor: Option<Resources>,
    /// All the pods as the job starts. A dynamic job counts at least one executor.
    pub start: Option<Total>,
    /// All the pods at their most. `None` beside a `start` is a job without a maximum.
    pub peak: Option<Total>,
    /// It comes from a conf, and so covers pods that do not exist yet.
    pub is_whole_job: bool,
}

/// The `minResources` that a job's PodGroup needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reservation {
    /// Without the annotation that reserves the maximum.
    pub plain: Total,
    /// With it, where that differs.
    pub at_maximum: Option<Total>,
    /// The conf names a pod template file, whose sidecars are not counted.
    pub has_template_file: bool,
}

/// Some of a job's pods, added up. It displays as `the driver and 6 executors`.
#[derive(Clone, Debug)]
pub struct Total(total::Total);

impl Total {
    /// How many executors are counted.
    pub fn executors(&self) -> u64 {
        self.0.executors
    }

    /// What the pods request together.
    pub fn resources(&self) -> Resources {
        Resources(self.0.resources.clone())
    }
}

impl fmt::Display for Total {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
