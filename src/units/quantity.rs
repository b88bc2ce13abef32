use std::fmt;

use super::Mebibytes;

const MILLIS_PER_MEBIBYTE: u128 = 1000 << 20;
const LARGEST_MILLIS: u128 = i64::MAX as u128 * 1000;
/// The digits that 128 bits hold. Each factor of 1024 in a suffix takes three of them.
const EXACT_DIGITS: u32 = 38;

/// A Kubernetes quantity, exact to the thousandth that the API server keeps: a millicore of CPU,
/// or the millibyte of `memory: 512m`.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Quantity(u128);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum QuantityError {
    Malformed,
    Negative,
    TooLarge,
}

impl fmt::Display for QuantityError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Malformed => "is not a Kubernetes quantity",
            Self::Negative => "is negative",
            Self::TooLarge => "is too large to represent",
        })
    }
}

impl Quantity {
    pub(crate) const ZERO: Self = Self(0);

    pub(crate) fn parse(text: &str) -> Result<Self, QuantityError> {
        let text = text.trim_ascii();
        Self::of_usual(text).map_or_else(|| Self::of_any(text), Ok)
    }

    /// Nearly every quantity is one of these, and wasm has no cheap 128-bit arithmetic.
    fn of_usual(text: &str) -> Option<Self> {
        let (digits, suffix) = split_digits(text);
        let millis_each = match suffix {
            "m" => 1,
            "" => 1000,
            "Mi" => 1000 << 20,
            "Gi" => 1000 << 30,
            _ => return None,
        };
        let number = digits.parse::<u64>().ok().filter(|number| *number < 1 << 24)?;
        Some(Self(number.wrapping_mul(millis_each).into()))
    }

    fn of_any(text: &str) -> Result<Self, QuantityError> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return Err(QuantityError::Malformed);
        }
        let (binary, decimal) = exponents(suffix).ok_or(QuantityError::Malformed)?;

        let mut digits = whole.bytes().chain(fraction.bytes()).skip_while(|digit| *digit == b'0');
        let mantissa = digits
            .by_ref()
            .take(EXACT_DIGITS.saturating_sub((binary / 10).saturating_mul(3)) as usize)
            .fold(0u128, |sum, digit| sum.saturating_mul(10).saturating_add((digit & 0xf).into()));
        if mantissa == 0 {
            return Ok(Self::ZERO);
        }
        if text.starts_with('-') {
            return Err(QuantityError::Negative);
        }
        let rounding = digits.clone().any(|digit| digit != b'0');
        let scaled = mantissa.saturating_add(rounding.into()).saturating_mul(1 << binary);
        let exponent = i64::from(decimal)
            .saturating_add(3)
            .saturating_add(digits.count() as i64)
            .saturating_sub(fraction.len() as i64);
        let power = 10u128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
        let millis =
            if exponent < 0 { scaled.div_ceil(power) } else { scaled.saturating_mul(power) };
        Some(Self(millis)).filter(|value| !value.is_too_large()).ok_or(QuantityError::TooLarge)
    }

    pub(crate) fn from_units(units: u64) -> Self {
        Self(u128::from(units).saturating_mul(1000))
    }

    pub(crate) fn from_millis(millis: u128) -> Self {
        Self(millis)
    }

    pub(crate) fn millis(self) -> u128 {
        self.0
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// Stops at zero.
    pub(crate) fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }

    pub(crate) fn is_too_large(self) -> bool {
        self.0 > LARGEST_MILLIS
    }

    pub(crate) fn floor_units(self) -> u64 {
        narrow(self.0 / 1000)
    }

    pub(crate) fn ceil_units(self) -> u64 {
        narrow(self.0.div_ceil(1000))
    }

    pub(crate) fn floor_mebibytes(self) -> Mebibytes {
        Mebibytes::from_bytes(self.floor_units())
    }

    pub(crate) fn ceil_mebibytes(self) -> Mebibytes {
        Mebibytes(narrow(self.0.div_ceil(MILLIS_PER_MEBIBYTE)))
    }

    /// Exactly this amount of `resource`, as a person would write it.
    pub(crate) fn spelled(self, resource: &str) -> String {
        if counts_bytes(resource) && self.0.is_multiple_of(MILLIS_PER_MEBIBYTE) {
            self.floor_mebibytes().to_string()
        } else if self.0.is_multiple_of(1000) {
            self.floor_units().to_string()
        } else {
            format!("{}m", self.0)
        }
    }

    /// For a message about what is needed: rounded up, so that no bytes stand beside MiB.
    pub(crate) fn spelled_as_least(self, resource: &str) -> String {
        self.in_mebibytes(resource, Self::ceil_mebibytes)
    }

    /// The same for what is allowed, rounded down.
    pub(crate) fn spelled_as_most(self, resource: &str) -> String {
        self.in_mebibytes(resource, Self::floor_mebibytes)
    }

    fn in_mebibytes(self, resource: &str, round: fn(Self) -> Mebibytes) -> String {
        // A quota puts this before a resource's name.
        let resource = resource.strip_prefix("limits.").unwrap_or(resource);
        let is_rounded = counts_bytes(resource) && self.0 > MILLIS_PER_MEBIBYTE;
        if is_rounded { round(self).into() } else { self }.spelled(resource)
    }
}

fn counts_bytes(resource: &str) -> bool {
    matches!(resource, "memory" | "ephemeral-storage") || resource.starts_with("hugepages-")
}

impl From<Mebibytes> for Quantity {
    fn from(size: Mebibytes) -> Self {
        Self(MILLIS_PER_MEBIBYTE).times(size.0)
    }
}

fn narrow(value: u128) -> u64 {
    value.try_into().unwrap_or(u64::MAX)
}

pub(super) fn split_digits(text: &str) -> (&str, &str) {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    text.split_at_checked(digits).unwrap_or((text, ""))
}

/// The powers of two and of ten that a suffix stands for.
fn exponents(suffix: &str) -> Option<(u32, i32)> {
    Some(match suffix {
        "" => (0, 0),
        "Ki" => (10, 0),
        "Mi" => (20, 0),
        "Gi" => (30, 0),
        "Ti" => (40, 0),
        "Pi" => (50, 0),
        "Ei" => (60, 0),
        "n" => (0, -9),
        "u" => (0, -6),
        "m" => (0, -3),
        "k" => (0, 3),
        "M" => (0, 6),
        "G" => (0, 9),
        "T" => (0, 12),
        "P" => (0, 15),
        "E" => (0, 18),
        _ => (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    })
}

/// The expected values are those that `resource.ParseQuantity` defines.
#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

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
}
