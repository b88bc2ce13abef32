use std::fmt;

/// Whole MiB, the unit of all Spark's memory arithmetic.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Mebibytes(pub u64);

impl Mebibytes {
    pub(crate) fn from_bytes(bytes: u64) -> Self {
        Self(bytes >> 20)
    }

    /// The largest size with no more bits than `bound` that `fits`, or zero. Every size under one that
    /// fits must fit too.
    pub(crate) fn largest(bound: u64, fits: impl Fn(Self) -> bool) -> Self {
        (0..=bound.ilog2()).rev().fold(Self(0), |size, bit| {
            let larger = Self(size.0 | 1 << bit);
            if fits(larger) { larger } else { size }
        })
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }

    /// Truncates a product of doubles, as Spark does.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self((factor * self.0 as f64) as u64)
    }

    /// As Spark and the JVM both read it.
    pub(crate) fn spark_spelling(self) -> String {
        format!("{}m", self.0)
    }
}

impl fmt::Display for Mebibytes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}Mi", self.0)
    }
}
