//! The memory that a container needs, and what bounds it.

use crate::kubernetes::Dimension;
use crate::model::Pod;
use crate::settings::Settings;
use crate::spark::reader::LARGEST_INT;
use crate::spark::startup::SMALLEST_HEAP;
use crate::spark::{Process, Role};
use crate::text;
use crate::units::{Mebibytes, Quantity};

/// The advice where Spark can be made no smaller.
pub(crate) const RAISE_BOUNDS: &str = "Have the namespace's bounds raised.";

/// The memory that the container needs, unless that is unknown or too large to write.
pub(crate) fn of(pod: &Pod, settings: &Settings) -> Option<Mebibytes> {
    in_language(pod, pod.context.is_non_jvm, settings)
}

/// As `need`, taking this for the language.
pub(crate) fn in_language(
    pod: &Pod,
    is_non_jvm: Option<bool>,
    settings: &Settings,
) -> Option<Mebibytes> {
    pod.need(settings.headroom_for(is_non_jvm), settings.executor_memory())
        .filter(|need| !Quantity::from(*need).is_too_large())
}

/// Advice to lower the container's heap or pool until its need is within `limit`.
pub(crate) fn shrinking(pod: &Pod, limit: Quantity, settings: &Settings) -> String {
    let limit = limit.floor_mebibytes();
    let headroom = settings.headroom_for(pod.context.is_non_jvm);
    let fits = |size| {
        let process =
            Process { memory: pod.process.memory.stated()?.with(size), ..pod.process.clone() };
        Some(process.need(pod.role, &pod.scratch, headroom, settings.executor_memory())? <= limit)
    };
    let largest = Mebibytes::largest(LARGEST_INT, |size| fits(size) == Some(true));
    match pod.process.memory.stated().map(|size| text::name(&size.setting.name)) {
        Some(name) if largest >= SMALLEST_HEAP => {
            format!("Lower {name} to {}.", largest.spark_spelling())
        }
        Some(name) if pod.role == Role::Worker && !pod.context.is_pool_filled => {
            format!("Remove {name} to have it derived.")
        }
        _ => RAISE_BOUNDS.to_owned(),
    }
}

/// Whether requesting this much would take the pod over `ceilings.pod`.
pub(crate) fn breaks_ceiling(
    pod: &Pod,
    dimension: Dimension,
    request: Quantity,
    settings: &Settings,
) -> bool {
    let total = || pod.rest.total(request, request).get(dimension.key());
    settings.pod_ceilings().get(dimension.key()).is_some_and(|ceiling| total() > ceiling)
}
