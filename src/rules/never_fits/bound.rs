//! Holds some pods against one bound, and finds the most of them that would fit.

use crate::kubernetes::resources::spelled;
use crate::kubernetes::{Excess, Maxima};
use crate::model::{Demand, Finding};
use crate::text;
use crate::units::Quantity;

/// The figures that are over, and then their bounds.
pub(super) fn figures<'e>(excesses: impl Iterator<Item = Excess<'e>>) -> Option<[String; 2]> {
    let figure = |name, amount| format!("{}={amount}", text::name(name));
    let pairs =
        excesses.map(|Excess { name, wanted, most }| (figure(name, wanted), figure(name, most)));
    let (wanted, most): (Vec<_>, Vec<_>) = pairs.unzip();
    (!wanted.is_empty()).then(|| [wanted, most].map(|figures| figures.join(", ")))
}

/// A denial if what must fit at once is over, and a warning if only the peak is.
pub(super) fn misfit(demand: &Demand, maxima: &Maxima, title: &str) -> Option<Finding> {
    let over = |count, verb: &str| {
        let [wanted, most] = figures(maxima.excesses(&demand.total(count)))?;
        let problem = format!("{} {verb} {wanted}, but {title} allows {most}", demand.who(count));
        Some(Finding::advising(problem, largest(demand, maxima)).comparing(&wanted, &most))
    };
    let at_peak = || Some(over(demand.peak?, "at full size would take")?.advisory_if(true));
    over(demand.at_once, "would take").or_else(at_peak)
}

pub(super) fn largest(demand: &Demand, maxima: &Maxima) -> String {
    let driver = demand.total(0);
    // `None` where the count of pods is used up, so that no smaller one would help.
    let room = |beside_driver: bool| {
        let left = maxima.0.iter().filter_map(|(name, most)| {
            let (room, wanted) = match beside_driver {
                true => (most.minus(driver.get(name)), demand.each.get(name)),
                false => (*most, driver.get(name)),
            };
            let figure = || format!("{}={}", text::name(name), spelled(name, room));
            (wanted > room).then(|| (room > Quantity::ZERO || name != "pods").then(figure))
        });
        Some(left.collect::<Option<Vec<_>>>()?.join(", "))
    };
    let advice = match demand.most_within(maxima) {
        None => room(false).map(|room| format!("Make the driver smaller than {room}.")),
        Some(0) => {
            room(true).map(|room| format!("The largest that fits is {}, of {room}.", demand.who(1)))
        }
        Some(most) => Some(format!("The largest that fits is {}.", demand.who(most))),
    };
    advice.unwrap_or_else(|| "No size would fit, so have that bound raised.".to_owned())
}
