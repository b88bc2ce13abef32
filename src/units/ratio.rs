use std::fmt;

use super::Quantity;

const MILLION: u64 = 1_000_000;

/// A ratio in millionths. In doubles, 20 x 1.15 would round down to 22.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ratio(u64);

impl Ratio {
    pub(crate) fn at_least_one(value: f64) -> Option<Self> {
        (value >= 1.0).then(|| Self((value * MILLION as f64).round() as u64))
    }

    pub(crate) fn value(self) -> f64 {
        self.0 as f64 / MILLION as f64
    }

    /// `amount` x this ratio, rounded down.
    pub(crate) fn of(self, amount: Quantity) -> Quantity {
        Quantity::from_millis(amount.times(self.0).millis() / 1_000_000)
    }

    /// The least amount that this ratio stretches to `amount`.
    pub(crate) fn base_for(self, amount: Quantity) -> Quantity {
        Quantity::from_millis(amount.times(MILLION).millis().div_ceil(self.0.max(1).into()))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.value().fmt(formatter)
    }
}
