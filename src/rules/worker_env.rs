//! `worker-env`: a worker has resources but no cores or pool, so it would offer what its JVM sees.

use super::shared::{self, capacity, change};
use crate::finding::{Field, Finding};
use crate::settings::Settings;
use crate::spark::reader::LARGEST_INT;
use crate::spark::resources::Dimension;
use crate::spark::subject::Subject;
use crate::spark::worker::Worker;
use crate::text;
use crate::units::Quantity;

pub fn check(subject: &Subject, settings: &Settings) -> Option<Vec<Finding>> {
    let pod = shared::worker(subject)?;
    let derivable =
        |dimension| capacity(pod, dimension).filter(|_| pod.process.is_unset(dimension));
    let ratio_cap =
        |dimension| Some(settings.ratios.of(dimension)?.of(pod.books(dimension).requested_value()));
    let (mut sources, mut changes) = (Vec::new(), Vec::new());

    let mut cores = pod.process.cores.value();
    if let Some((side, text, amount)) = derivable(Dimension::Cpu) {
        let most =
            ratio_cap(Dimension::Cpu).map_or(LARGEST_INT, Quantity::floor_units).min(LARGEST_INT);
        let derived = *cores.insert(amount.ceil_units().min(most).max(1));
        sources.push(format!("its CPU {side} of {text}"));
        changes.push(change(Field::Variable(Dimension::Cpu), Quantity::from_units(derived)));
    }
    let worker = pod.worker(settings.headroom, settings.executor_memory);
    if let Some(((side, text, amount), worker)) = derivable(Dimension::Memory).zip(worker) {
        let fitting = Worker { cores, ..worker }.largest_pool(amount.floor_mebibytes());
        let capped =
            ratio_cap(Dimension::Memory).map_or(fitting, |cap| fitting.min(cap.floor_mebibytes()));
        let pool = capped.max(worker.executor_memory);
        if pool.0 <= LARGEST_INT {
            sources.push(format!("its memory {side} of {text}"));
            changes.push(change(Field::Variable(Dimension::Memory), pool.into()));
        }
    }
    (!changes.is_empty()).then(|| {
        vec![Finding::changing(
            format!("the worker is not sized to {}", text::listed(&sources)),
            changes,
        )]
    })
}
