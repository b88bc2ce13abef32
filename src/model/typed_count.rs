//! What a queue reads in the typed fields of an application.

use super::capacity::Capacity;
use super::conf_key::ConfKey;
use crate::kubernetes::{Dimension, Resources, RestOfPod};
use crate::spark::Role;
use crate::units::Quantity;

/// What some releases of a queue read in the typed fields of an application.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedCount {
    /// Names those releases in a message.
    pub counter: &'static str,
    pub driver: TypedPod,
    pub executor: TypedPod,
    pub executors: u64,
    /// Typed dynamic allocation is on, for which the queue refuses the application.
    pub is_dynamic: bool,
    /// They count memory beside the heap.
    pub has_overhead: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypedPod {
    /// CPU, then memory.
    pub requests: [Option<Quantity>; 2],
    pub limits: [Option<Quantity>; 2],
    pub rest: RestOfPod,
    /// A size that Spark takes and the queue refuses.
    pub misspelled: Option<String>,
    /// The sizes that it would read rightly from their typed fields.
    pub misread: Vec<ConfKey>,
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
