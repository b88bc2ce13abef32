//! Amounts, and the three ways to spell them: Kubernetes', Spark's and the JVM's.
//!
//! Sums saturate rather than fail. Whoever acts on one asks `is_too_large` first.

mod mebibytes;
mod quantity;
mod ratio;
pub(crate) mod spark_size;

pub(crate) use mebibytes::Mebibytes;
pub(crate) use quantity::Quantity;
pub(crate) use ratio::Ratio;
