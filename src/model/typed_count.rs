//! What a queue reads in the typed fields of an application.

use super::capacity::Capacity;
use crate::kubernetes::{Dimension, Resources, RestOfPod};
use crate::spark::Role;
use crate::units::Quantity;

/// What a queue reads in the typed fields of an application.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedCount {
    pub driver: TypedPod,
    pub executor: TypedPod,
    pub executors: u64,
    /// Typed dynamic allocation is on, for which the queue refuses the application.
    pub is_dynamic: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypedPod {
    /// CPU, then memory.
    pub requests: [Option<Quantity>; 2],
    pub limits: [Option<Quantity>; 2],
    pub rest: RestOfPod,
    /// The setting of a heap that Spark takes and the queue refuses.
    pub misspelled: Option<String>,
}

impl TypedPod {
    pub(crate) fn request_and_limit(&self, dimension: Dimension) -> [Option<Quantity>; 2] {
        [self.requests, self.limits].map(|[cpu, memory]| match dimension {
            Dimension::Cpu => cpu,
            Dimension::Memory => memory,
        })
    }

    /// A LimitRange's default comes before the limit.
    pub(crate) fn counted(&self, dimension: Dimension, capacity: &Capacity) -> Quantity {
        let [request, limit] = self.request_and_limit(dimension);
        request.or(capacity.default_request(dimension)).or(limit).unwrap_or_default()
    }

    pub(crate) fn total(&self, capacity: &Capacity) -> Resources {
        let [cpu, memory] = Dimension::BOTH.map(|dimension| self.counted(dimension, capacity));
        self.rest.total(cpu, memory)
    }
}

impl TypedCount {
    pub(crate) fn of(&self, role: Role) -> &TypedPod {
        if role == Role::Driver { &self.driver } else { &self.executor }
    }
}
