//! Reads a setting's JSON into a valid value, or says what is allowed there.

use serde_json::value::RawValue;

use crate::kubernetes::{Entries, Maxima, Text, json, time};
use crate::spark::reader::LARGEST_INT;
use crate::units::{Quantity, Ratio};
use crate::{limits, text};

/// The longest name of a namespace, and the longest value of a label.
const LABEL_BYTES: usize = 63;

const LONGEST_NAME: usize = 253;

fn must_be<T>(value: Option<T>, allowed: &str, json: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("must be {allowed}, not {}", text::name(json)))
}

pub(super) fn factor(json: &str) -> Result<f64, String> {
    let factor = json.parse().ok().filter(|factor| (0.0..=10.0).contains(factor));
    must_be(factor, "a number from 0 to 10", json)
}

pub(super) fn ratio(json: &str) -> Result<Ratio, String> {
    must_be(json.parse().ok().and_then(Ratio::at_least_one), "a number of at least 1", json)
}

pub(super) fn quantity(json: &str) -> Option<Quantity> {
    Quantity::parse(&json::read::<Text>(json)?).ok()
}

pub(super) fn count(json: &str, least: u64) -> Result<u64, String> {
    let whole = quantity(json).filter(|amount| amount.floor_units() == amount.ceil_units());
    let count = whole.map(Quantity::floor_units).filter(|it| (least..=LARGEST_INT).contains(it));
    must_be(count, &format!("a whole number from {least} to {LARGEST_INT}"), json)
}

pub(super) fn cpu(json: &str) -> Result<Quantity, String> {
    let amount = quantity(json).filter(|amount| *amount > Quantity::ZERO);
    must_be(amount, "a Kubernetes quantity above 0, such as 4 or 500m", json)
}

/// Anything under 1Mi has lost its unit.
pub(super) fn memory(json: &str) -> Result<Quantity, String> {
    if let Some(number) = json::read::<Text>(json).as_deref().and_then(|it| it.strip_suffix('m')) {
        let number = text::name(number);
        return Err(format!("{number}m means thousandths of a byte; write {number}Mi"));
    }
    let size = quantity(json).filter(|size| size.floor_mebibytes().0 > 0);
    must_be(size, "a Kubernetes quantity of at least 1Mi, such as 512Mi or 4Gi", json)
}

pub(super) fn pool(json: &str) -> Result<Quantity, String> {
    let size = Some(memory(json)?).filter(|size| size.ceil_mebibytes().0 <= LARGEST_INT);
    size.ok_or_else(|| "must be under 2Pi, the most that a worker can offer".to_owned())
}

pub(super) fn node_shape(json: &str) -> Result<Maxima, String> {
    let shape = Some(resources(json)?).filter(|shape| !shape.is_empty());
    shape.ok_or_else(|| "must name a resource, such as cpu".to_owned())
}

pub(super) fn other_resources(json: &str) -> Result<Maxima, String> {
    let maxima = resources(json)?;
    match ["cpu", "memory"].into_iter().find(|name| maxima.get(name).is_some()) {
        Some(name) => Err(format!("{name} belongs beside resources, not in it")),
        None => Ok(maxima),
    }
}

/// Amounts by the name of a resource, in their written order. `null` leaves one out.
fn resources(json: &str) -> Result<Maxima, String> {
    let entries: Entries<&RawValue> = must_be(serde_json::from_str(json).ok(), "a map", json)?;
    let mut maxima = Maxima::default();
    for (name, _) in &entries.0 {
        let is_resource = ["cpu", "memory", "ephemeral-storage"].contains(&&**name)
            || name.starts_with("hugepages-")
            || name.contains('/');
        if !is_resource || !is_metadata_key(name) {
            let name = text::name(name);
            return Err(format!(
                "{name} is not a resource, such as ephemeral-storage or nvidia.com/gpu"
            ));
        }
        let json = entries.value(name).map_or("null", |last| last.get());
        let amount = match &**name {
            _ if json == "null" || maxima.get(name).is_some() => continue,
            "cpu" => cpu(json),
            "memory" => memory(json),
            _ => must_be(quantity(json), "a Kubernetes quantity, such as 0, 8 or 100Gi", json),
        };
        maxima.0.push((name.to_string(), amount.map_err(|fault| format!("{}: {fault}", &**name))?));
        at_most(limits::RESOURCE_KINDS, maxima.0.len())?;
    }
    Ok(maxima)
}

pub(super) fn spelled(maxima: &Maxima) -> Entries<'static, String> {
    Entries(
        maxima.0.iter().map(|(name, most)| (name.as_str().into(), most.spelled(name))).collect(),
    )
}

pub(super) fn string(
    json: &str,
    allowed: &str,
    is_allowed: fn(&str) -> bool,
) -> Result<String, String> {
    must_be(serde_json::from_str::<String>(json).ok().filter(|it| is_allowed(it)), allowed, json)
}

pub(super) fn at_most(most: usize, count: usize) -> Result<(), String> {
    match count <= most {
        true => Ok(()),
        false => Err(format!("must have at most {most} items, not {count}")),
    }
}

/// The key of an annotation or a label.
pub(super) fn is_metadata_key(key: &str) -> bool {
    let is_part = |part: &str| text::is_kubernetes_name(part, LONGEST_NAME);
    key.split_once('/').map_or(is_part(key), |(prefix, name)| is_part(prefix) && is_part(name))
}

pub(super) fn is_label(value: &str) -> bool {
    text::is_kubernetes_name(value, LABEL_BYTES)
}

pub(super) fn is_account(account: &str) -> bool {
    account.split_once('/').is_some_and(|(namespace, name)| {
        is_label(namespace) && text::is_kubernetes_name(name, LONGEST_NAME)
    })
}

pub(super) fn is_pattern(pattern: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*');
    (1..=LABEL_BYTES).contains(&pattern.len()) && pattern.bytes().all(is_allowed)
}

pub(super) fn is_job_pattern(text: &str) -> bool {
    text.len() <= LONGEST_NAME
        && text.bytes().any(|byte| byte.is_ascii_alphanumeric() || byte == b'*')
}

/// The last second that counts. A date holds to its end, in UTC.
pub(super) fn deadline(json: &str) -> Result<i64, String> {
    let seconds = json::read::<Text>(json).and_then(|text| {
        time::seconds(&text).or_else(|| time::seconds(&format!("{}T23:59:59Z", &*text)))
    });
    must_be(seconds, "a date such as 2027-01-15, or a time such as 2027-01-15T18:00:00Z", json)
}
