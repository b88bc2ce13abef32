//! Kubernetes quantities, with the values that `resource.ParseQuantity` defines.

use spark_sizing_policy::units::{Quantity, QuantityError};

use crate::support::*;

#[rstest]
#[case("0", 0)]
#[case("-0", 0)]
#[case("+.5", 500)]
#[case("2.", 2_000)]
#[case("1536m", 1_536)]
#[case("100u", 1)]
#[case("1k", 1_000_000)]
#[case("1G", 1_000_000_000_000)]
#[case("1.5Gi", 1_610_612_736_000)]
#[case("12e-1", 1_200)]
#[case("1E3", 1_000_000)]
#[case("1E", 1_000_000_000_000_000_000_000)]
#[case("1.00000000000000000000000001", 1_001)]
#[case("1e-999", 1)]
#[case(".1888882147483647Ei", 217_773_284_750_185_853_387)]
#[case("217773284750185853387m", 217_773_284_750_185_853_387)]
#[case("9223372036854775806.999", 9_223_372_036_854_775_806_999)]
#[case("9223372036854775807", 9_223_372_036_854_775_807_000)]
fn parsed(#[case] text: &str, #[case] millis: u128) {
    assert_eq!(Quantity::parse(text).map(Quantity::millis), Ok(millis));
}

#[rstest]
#[case("", QuantityError::Malformed)]
#[case("4g", QuantityError::Malformed)]
#[case("1K", QuantityError::Malformed)]
#[case("1 Gi", QuantityError::Malformed)]
#[case("Gi", QuantityError::Malformed)]
#[case("-1", QuantityError::Negative)]
#[case("8Ei", QuantityError::TooLarge)]
#[case("9223372036854775808", QuantityError::TooLarge)]
#[case("1e999", QuantityError::TooLarge)]
fn refused(#[case] text: &str, #[case] error: QuantityError) {
    assert_eq!(Quantity::parse(text), Err(error));
}
