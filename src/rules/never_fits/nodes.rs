//! A pod against the shapes in `capacity.nodes`.

use super::advice::largest_one;
use super::bound::figures;
use crate::kubernetes::{Maxima, Resources};
use crate::model::{Finding, Pod};
use crate::units::Quantity;

/// Every node has these, so a shape that leaves one out does not bound it.
const ON_EVERY_NODE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub(super) fn misfit(pod: &Pod, shapes: &[Maxima]) -> Option<Finding> {
    let total = pod.total();
    let shapes = shapes.iter().map(|shape| with_what_it_lacks(shape, &total)).enumerate();
    // The nearest can give the largest share of what it is shortest of.
    let (index, nearest) = shapes.rev().max_by_key(|(_, shape)| {
        let share = |(name, most): &(String, Quantity)| {
            most.millis().saturating_mul(1 << 20).checked_div(total.get(name).millis())
        };
        shape.0.iter().filter_map(share).min().unwrap_or(u128::MAX)
    })?;
    let [wanted, most] = figures(nearest.excesses(&total))?;
    let problem = format!(
        "{} pod would request {wanted}, and fits no node: the nearest, capacity.nodes[{index}], gives {most}",
        if pod.is_planned() { pod.whose() } else { "the".to_owned() },
    );
    let advice = largest_one("pod", &total, &nearest);
    Some(Finding::advising(problem, advice).comparing(&wanted, &most))
}

fn with_what_it_lacks(shape: &Maxima, total: &Resources) -> Maxima {
    let names = total.names();
    let lacking = names.filter(|name| !ON_EVERY_NODE.contains(name) && shape.get(name).is_none());
    let lacking = lacking.map(|name| (name.to_owned(), Quantity::ZERO));
    Maxima(shape.0.iter().cloned().chain(lacking).collect())
}
