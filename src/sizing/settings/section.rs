//! One map in the settings, read key by key. `null`, which an empty YAML section becomes, is unset.

use std::borrow::Cow;

use crate::sizing::kubernetes::json::{Entries, List, Node, Text};
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::text;
use crate::sizing::units::{Quantity, Ratio};

const LARGEST_FACTOR: f64 = 10.0;

type Parsed<T> = Result<Option<T>, String>;

pub(crate) struct Section<'a> {
    /// Empty, or ending in a dot.
    path: Cow<'static, str>,
    entries: Entries<'a, Node<'a>>,
}

impl<'a> Section<'a> {
    pub(crate) fn root(json: &'a str, keys: &[&str]) -> Result<Self, String> {
        let entries =
            serde_json::from_str(json).map_err(|_| "settings: must be a map".to_owned())?;
        Self { path: "".into(), entries }.allowing(keys)
    }

    pub(crate) fn section(&self, key: &str, keys: &[&str]) -> Result<Self, String> {
        match self.read(key, "a map", |json| serde_json::from_str(json).ok())? {
            Some(entries) => {
                Self { path: format!("{}{key}.", self.path).into(), entries }.allowing(keys)
            }
            None => Ok(Self { path: "".into(), entries: Entries::default() }),
        }
    }

    fn allowing(self, keys: &[&str]) -> Result<Self, String> {
        match self.entries.0.iter().find(|(key, _)| !keys.contains(&&**key)) {
            Some((key, _)) => Err(format!(
                "{}{}: unknown key; allowed: {}",
                self.path,
                text::name(key),
                keys.join(", ")
            )),
            None => Ok(self),
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.json(key).is_some()
    }

    pub(crate) fn switch(&self, key: &str) -> Parsed<bool> {
        self.read(key, "true or false", |json| json.parse().ok())
    }

    pub(crate) fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Parsed<T> {
        let Some(json) = self.json(key) else { return Ok(None) };
        let chosen = scalar(json).and_then(|text| choices.iter().find(|(name, _)| text == *name));
        chosen.map(|(_, value)| Some(*value)).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            self.refusal(key, &format!("one of {}", names.join(", ")))
        })
    }

    pub(crate) fn ratio(&self, key: &str) -> Parsed<Ratio> {
        self.read(key, "a number of at least 1", |json| Ratio::at_least_one(json.parse().ok()?))
    }

    pub(crate) fn factor(&self, key: &str) -> Parsed<f64> {
        let is_allowed = |factor: &f64| (0.0..=LARGEST_FACTOR).contains(factor);
        self.read(key, "a number from 0 to 10", |json| json.parse().ok().filter(is_allowed))
    }

    pub(crate) fn count(&self, key: &str, least: u64) -> Parsed<u64> {
        let Some(json) = self.json(key) else { return Ok(None) };
        let whole = quantity(json).filter(|amount| amount.floor_units() == amount.ceil_units());
        let count =
            whole.map(Quantity::floor_units).filter(|count| (least..=LARGEST_INT).contains(count));
        count.map(Some).ok_or_else(|| {
            self.refusal(key, &format!("a whole number from {least} to {LARGEST_INT}"))
        })
    }

    pub(crate) fn cpu(&self, key: &str) -> Parsed<Quantity> {
        self.read(key, "a Kubernetes quantity above 0, such as 4 or 500m", |json| {
            quantity(json).filter(|amount| *amount > Quantity::ZERO)
        })
    }

    pub(crate) fn memory_or_zero(&self, key: &str) -> Parsed<Quantity> {
        match self.json(key).and_then(quantity) {
            Some(Quantity::ZERO) => Ok(Some(Quantity::ZERO)),
            _ => self.memory(key),
        }
    }

    /// Anything under 1Mi has lost its unit.
    pub(crate) fn memory(&self, key: &str) -> Parsed<Quantity> {
        let Some(json) = self.json(key) else { return Ok(None) };
        if let Some(number) = scalar(json).as_deref().and_then(|text| text.strip_suffix('m')) {
            let number = text::name(number);
            return Err(format!(
                "{}{key}: {number}m means thousandths of a byte; write {number}Mi",
                self.path
            ));
        }
        self.read(key, "a Kubernetes quantity of at least 1Mi, such as 512Mi or 4Gi", |json| {
            quantity(json).filter(|size| size.floor_mebibytes().0 > 0)
        })
    }

    pub(crate) fn annotation_keys(&self, key: &str) -> Parsed<Vec<String>> {
        self.read(key, "a list of annotation keys", |json| {
            let items: List<Node> = serde_json::from_str(json).ok()?;
            let string = |item: &Node| {
                item.raw()
                    .filter(|json| json.starts_with('"'))
                    .and_then(scalar)
                    .map(|text| text.to_string())
            };
            items.iter().map(|item| string(item).filter(|key| is_annotation_key(key))).collect()
        })
    }

    fn json(&self, key: &str) -> Option<&'a str> {
        self.entries.value(key)?.raw().filter(|json| *json != "null")
    }

    fn read<T>(&self, key: &str, allowed: &str, parse: impl Fn(&'a str) -> Option<T>) -> Parsed<T> {
        self.json(key).map(|json| parse(json).ok_or_else(|| self.refusal(key, allowed))).transpose()
    }

    fn refusal(&self, key: &str, allowed: &str) -> String {
        format!(
            "{}{key}: must be {allowed}, not {}",
            self.path,
            text::name(self.json(key).unwrap_or_default())
        )
    }
}

fn scalar(json: &str) -> Option<Text<'_>> {
    serde_json::from_str(json).ok()
}

fn quantity(json: &str) -> Option<Quantity> {
    Quantity::parse(&scalar(json)?).ok()
}

fn is_annotation_key(key: &str) -> bool {
    let is_part = |part: &str| text::is_kubernetes_name(part, 253);
    key.split_once('/').map_or(is_part(key), |(prefix, name)| is_part(prefix) && is_part(name))
}
