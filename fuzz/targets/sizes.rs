//! Kubernetes quantities and Spark sizes: whatever the policy spells, it reads back.
#![no_main]

// The library does not export these, and they use nothing else in it.
#[allow(dead_code, unused_imports)]
#[path = "../../src/units/mod.rs"]
mod units;

use units::Quantity;
use units::spark_size::{self, Suffix};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(quantity) = Quantity::parse(text) {
        for resource in ["cpu", "memory"] {
            assert_eq!(Quantity::parse(&quantity.spelled(resource)), Ok(quantity));
        }
    }
    let size = spark_size::parse(text).filter(|size| size.suffix != Suffix::Missing);
    if let Some(spelling) = spark_size::respell(text) {
        let respelled = spark_size::parse(&spelling).unwrap();
        assert_eq!(respelled.suffix, Suffix::Jvm);
        assert!(size.is_none_or(|size| size.amount >> 20 == respelled.amount >> 20));
    }
});
