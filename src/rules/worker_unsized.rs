//! `worker-unsized`: a worker has neither a size nor resources, so it offers the whole node.

use super::shared::{self, capacity, change, raising_requests};
use crate::finding::{Field, Finding};
use crate::settings::Settings;
use crate::spark::resources::Dimension;
use crate::spark::subject::Subject;
use crate::spark::worker::Worker;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = shared::worker(subject)?;
    let is_unsized = |dimension| {
        pod.process.is_unset(dimension)
            && capacity(pod, dimension).is_none()
            && !pod.books(dimension).is_unreadable
    };
    let offered = match Dimension::BOTH.map(is_unsized) {
        [true, true] => "cores and memory",
        [true, false] => "cores",
        [false, true] => "memory",
        [false, false] => return None,
    };

    let mut changes = Vec::new();
    let mut size = |dimension, variable: Quantity, request: Option<Quantity>| {
        changes.push(change(Field::Variable(dimension), variable));
        let request =
            request.filter(|request| pod.books(dimension).is_empty() && !request.is_too_large());
        changes.extend(request.map(|request| change(Field::Request(dimension), request)));
    };
    let mut cores = pod.process.cores.value();
    if is_unsized(Dimension::Cpu) {
        let default = Quantity::from_units(*cores.insert(settings.default_worker_cores));
        size(Dimension::Cpu, default, Some(default));
    }
    if is_unsized(Dimension::Memory) {
        let pool = settings.default_worker_memory;
        let need = pod
            .worker(settings.headroom, settings.executor_memory)
            .map(|worker| Worker { cores, ..worker }.need(pool));
        size(Dimension::Memory, pool.into(), need.map(Into::into));
    }
    Some(vec![raising_requests(
        pod,
        format!("the worker is unsized, so it offers all its node's {offered}"),
        changes,
    )])
}
