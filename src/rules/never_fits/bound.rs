//! Holds some pods against one bound.

use super::advice::largest;
use crate::kubernetes::{Excess, Maxima};
use crate::model::{Demand, Finding};
use crate::text;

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
