//! The sizes that a report adds up.

use spark_sizing_policy::{Resources, Size, Total, Verdict};

use crate::input::item::Item;

/// Some pods, added up.
#[derive(Clone, Default, PartialEq)]
pub struct Pods {
    pub executors: u64,
    pub resources: Resources,
}

impl From<&Total> for Pods {
    fn from(total: &Total) -> Self {
        Self { executors: total.executors(), resources: total.resources() }
    }
}

impl Pods {
    pub fn add(&mut self, other: &Self) {
        self.executors = self.executors.saturating_add(other.executors);
        self.resources.add(&other.resources, 1);
    }
}

#[derive(Clone, PartialEq)]
pub struct JobSize {
    pub start: Pods,
    /// `None` is unbounded.
    pub peak: Option<Pods>,
    pub is_whole_job: bool,
}

impl JobSize {
    /// `None` where a size is unknown.
    pub fn of(size: &Size) -> Option<Self> {
        let (start, peak) = (size.start.as_ref()?.into(), size.peak.as_ref().map(Pods::from));
        Some(Self { start, peak, is_whole_job: size.is_whole_job })
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.start.add(&other.start);
        self.peak = self.peak.zip(other.peak).map(|(mut peak, more)| {
            peak.add(&more);
            peak
        });
        self
    }
}

/// What fixes add.
#[derive(Default, PartialEq)]
pub struct Growth {
    pub requests: Resources,
    pub limits: Resources,
}

impl Growth {
    /// For one pod of each of the object's templates.
    pub fn of(verdict: &Verdict) -> Vec<Self> {
        let sides = verdict.added().into_iter().zip(verdict.added_limits());
        sides.map(|(requests, limits)| Self { requests, limits }).collect()
    }

    pub fn add(&mut self, templates: &[Self], pods: &[u64]) {
        for (each, pods) in templates.iter().zip(pods) {
            self.requests.add(&each.requests, *pods);
            self.limits.add(&each.limits, *pods);
        }
    }
}

/// How many pods each of an object's templates has.
pub enum Replicas {
    Stated(Vec<u64>),
    /// A DaemonSet without a status has those in the input, or else one.
    AsSeen,
}

impl Replicas {
    pub fn of(item: &Item) -> Self {
        let number = |pointer| item.object().pointer(pointer)?.as_u64();
        Self::Stated(match item.kind() {
            "Pod" => vec![(!item.has_ended()).into()],
            "DaemonSet" => match number("/status/desiredNumberScheduled") {
                Some(desired) => vec![desired],
                None => return Self::AsSeen,
            },
            "SparkCluster" => {
                vec![1, number("/spec/clusterTolerations/instanceConfig/initWorkers").unwrap_or(0)]
            }
            "CronJob" if item.is_stored() => vec![0],
            "Job" => vec![number("/spec/parallelism").unwrap_or(1)],
            "CronJob" => vec![number("/spec/jobTemplate/spec/parallelism").unwrap_or(1)],
            _ => vec![number("/spec/replicas").unwrap_or(1)],
        })
    }
}
