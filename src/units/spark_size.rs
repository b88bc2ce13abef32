//! Sizes as Spark writes them: a whole number and a binary suffix, in any letter case.

use super::Quantity;
use super::quantity::split_digits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Suffix {
    /// The unit depends on the setting.
    Missing,
    /// `k`, `m`, `g` or `t`, which the JVM knows too.
    Jvm,
    /// `b`, `p`, `kb`, `gb` and so on.
    Spark,
    /// `Gi` or `GiB`, from Spark 4.2.
    Kubernetes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SparkSize {
    /// The number times its suffix. It saturates.
    pub amount: u64,
    pub suffix: Suffix,
}

/// Java's `String.trim`.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

pub(crate) fn parse(text: &str) -> Option<SparkSize> {
    let (digits, suffix) = split_digits(trim(text));
    if digits.is_empty() {
        return None;
    }
    let (shift, suffix) = unit(suffix)?;
    let amount = digits.parse().unwrap_or(u64::MAX).saturating_mul(1 << shift);
    Some(SparkSize { amount, suffix })
}

/// What the writer of `text` most likely meant, spelled so that both Spark and the JVM read it.
pub(crate) fn respell(text: &str) -> Option<String> {
    let text = text.split('#').next()?.trim_matches(|c| c <= ' ' || "\"',;+".contains(c));
    let number_end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, suffix) = text.split_at_checked(number_end)?;
    let number = Quantity::parse(number).ok()?;
    let meant = match unit(suffix.trim_ascii())? {
        (_, Suffix::Missing) if number < Quantity::from_units(128) => number.times(1 << 30),
        (_, Suffix::Missing) if number < Quantity::from_units(1 << 24) => number.times(1 << 20),
        (shift, _) => number.times(1 << shift),
    };
    let size = meant.floor_mebibytes().0;
    let was_written_in_mebibytes = number.floor_units() == size;
    if size == 0 || meant.is_too_large() {
        None
    } else if size.is_multiple_of(1024) && !was_written_in_mebibytes {
        Some(format!("{}g", size >> 10))
    } else {
        Some(format!("{size}m"))
    }
}

fn unit(suffix: &str) -> Option<(u32, Suffix)> {
    let Some((letter, rest)) = suffix.as_bytes().split_first() else {
        return Some((0, Suffix::Missing));
    };
    let shift = match letter.to_ascii_lowercase() {
        b'b' if rest.is_empty() => 0,
        b'k' => 10,
        b'm' => 20,
        b'g' => 30,
        b't' => 40,
        b'p' => 50,
        _ => return None,
    };
    let kind = match rest {
        [] if (10..=40).contains(&shift) => Suffix::Jvm,
        [] | [b'b' | b'B'] => Suffix::Spark,
        [b'i' | b'I'] | [b'i' | b'I', b'b' | b'B'] => Suffix::Kubernetes,
        _ => return None,
    };
    Some((shift, kind))
}
