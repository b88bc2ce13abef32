//! One map in the settings, read key by key. `null`, which an empty YAML section becomes, is unset.

use std::borrow::Cow;

use crate::sizing::kubernetes::json::{self, Entries, List, Node, Text};
use crate::sizing::kubernetes::resources::Maxima;
use crate::sizing::spark::reader::LARGEST_INT;
use crate::sizing::units::{Quantity, Ratio};
use crate::sizing::{limits, text};

const LARGEST_FACTOR: f64 = 10.0;

type Parsed<T> = Result<Option<T>, String>;

pub(crate) struct Section<'a> {
    /// Empty, or ending in a dot.
    path: Cow<'static, str>,
    entries: Entries<'a, Node<'a>>,
    /// In a profile, the same map at the top level. It gives the keys that `entries` lacks.
    inherited: Entries<'a, Node<'a>>,
    /// Elsewhere the last value counts, and the earlier ones go unchecked.
    refuses_repeats: bool,
}

impl<'a> Section<'a> {
    pub(crate) fn root(json: &'a str, keys: &[&str]) -> Result<Self, String> {
        let entries = map(json).ok_or_else(|| "settings: must be a map".to_owned())?;
        Self::of(entries).allowing(keys)
    }

    pub(crate) fn of(entries: Entries<'a, Node<'a>>) -> Self {
        Self { path: "".into(), entries, inherited: Entries::default(), refuses_repeats: false }
    }

    pub(crate) fn over(self, top_level: &Self) -> Self {
        Self { inherited: top_level.entries.clone(), ..self }
    }

    pub(crate) fn section(&self, key: &str, keys: &[&str]) -> Result<Self, String> {
        self.any_section(key)?.allowing(keys)
    }

    /// The map under `key`, whatever its own keys are.
    pub(crate) fn any_section(&self, key: &str) -> Result<Self, String> {
        let Some(entries) = self.read(key, "a map", map)? else {
            return Ok(Self::of(Entries::default()));
        };
        let overridden = self.inherited.value(key).filter(|_| self.states(key));
        let inherited = overridden.and_then(Node::raw).and_then(map).unwrap_or_default();
        Ok(Self {
            path: format!("{}{key}.", self.path).into(),
            entries,
            inherited,
            refuses_repeats: self.refuses_repeats,
        })
    }

    /// The maps in the list under `key`. Neither it nor any key within them may be given twice.
    pub(crate) fn sections(
        &self,
        key: &str,
        most: usize,
        keys: &[&str],
    ) -> Result<Vec<Self>, String> {
        self.once(key)?;
        let checked = |section: Self| Self { refuses_repeats: true, ..section }.allowing(keys);
        self.any_sections(key, most)?.into_iter().map(checked).collect()
    }

    fn once(&self, key: &str) -> Result<(), String> {
        match self.entries.0.iter().filter(|(other, _)| *other == key).nth(1) {
            Some(_) => Err(self.fault(key, "is given twice")),
            None => Ok(()),
        }
    }

    /// The maps in the list under `key`, whatever their own keys are.
    pub(crate) fn any_sections(&self, key: &str, most: usize) -> Result<Vec<Self>, String> {
        let section = |(place, json): (String, &'a str)| {
            let entries = map(json).ok_or_else(|| self.refusal_of(&place, "a map", json))?;
            Ok(Self { path: format!("{}{place}.", self.path).into(), ..Self::of(entries) })
        };
        self.items(key, most)?.into_iter().map(section).collect()
    }

    /// This map, as amounts by the name of a resource.
    pub(crate) fn maxima(&self) -> Result<Maxima, String> {
        let mut maxima = Maxima::default();
        for (name, _) in self.inherited.0.iter().chain(&self.entries.0) {
            let is_resource = ["cpu", "memory", "ephemeral-storage"].contains(&&**name)
                || name.starts_with("hugepages-")
                || name.contains('/');
            if !is_resource || !is_metadata_key(name) {
                let fault = "is not a resource, such as ephemeral-storage or nvidia.com/gpu";
                return Err(self.fault(&text::name(name), fault));
            }
            let amount = match &**name {
                "cpu" => self.cpu(name)?,
                "memory" => self.memory(name)?,
                _ => self.read(name, "a Kubernetes quantity, such as 0, 8 or 100Gi", quantity)?,
            };
            if maxima.0.len() == limits::RESOURCE_KINDS {
                return Err(self.fault(name, "is past the limit of 32 resources"));
            }
            let is_new = maxima.get(name).is_none();
            maxima.0.extend(amount.filter(|_| is_new).map(|amount| (name.to_string(), amount)));
        }
        Ok(maxima)
    }

    pub(crate) fn allowing(self, keys: &[&str]) -> Result<Self, String> {
        if self.refuses_repeats {
            keys.iter().try_for_each(|key| self.once(key))?;
        }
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

    /// Whether this map itself has the key, even as `null`.
    pub(crate) fn states(&self, key: &str) -> bool {
        self.entries.position(key).is_some()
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
            items
                .iter()
                .map(|item| string(item.raw()?).filter(|key| is_metadata_key(key)))
                .collect()
        })
    }

    pub(crate) fn string(
        &self,
        key: &str,
        allowed: &str,
        is_allowed: fn(&str) -> bool,
    ) -> Parsed<String> {
        self.read(key, allowed, |json| string(json).filter(|text| is_allowed(text)))
    }

    pub(crate) fn strings(
        &self,
        key: &str,
        most: usize,
        allowed: &str,
        is_allowed: fn(&str) -> bool,
    ) -> Result<Vec<String>, String> {
        let read = |(place, json): (String, &str)| {
            let text = string(json).filter(|text| is_allowed(text));
            text.ok_or_else(|| self.refusal_of(&place, allowed, json))
        };
        self.items(key, most)?.into_iter().map(read).collect()
    }

    pub(crate) fn labels(
        &self,
        key: &str,
        most: usize,
        is_value: fn(&str) -> bool,
    ) -> Result<Vec<(String, String)>, String> {
        let labels = self.any_section(key)?;
        self.at_most(key, most, labels.entries.0.len())?;
        let read = |(label, value): &(Text, Node)| {
            let (place, json) = (text::name(label), value.raw().unwrap_or_default());
            if !is_metadata_key(label) {
                return Err(labels.fault(&place, "is not a label's key"));
            }
            let value = string(json).filter(|value| is_value(value));
            let refusal = || labels.refusal_of(&place, "a label's value as a string", json);
            Ok((label.to_string(), value.ok_or_else(refusal)?))
        };
        labels.entries.0.iter().map(read).collect()
    }

    /// Each item of the list under `key`, after its place: `key[0]`, and so on.
    fn items(&self, key: &str, most: usize) -> Result<Vec<(String, &'a str)>, String> {
        let items: List<Node> =
            self.read(key, "a list", |json| serde_json::from_str(json).ok())?.unwrap_or_default();
        self.at_most(key, most, items.len())?;
        let placed = |(index, item): (usize, &Node<'a>)| {
            (format!("{key}[{index}]"), item.raw().unwrap_or_default())
        };
        Ok(items.iter().enumerate().map(placed).collect())
    }

    fn at_most(&self, key: &str, most: usize, count: usize) -> Result<(), String> {
        if count > most {
            return Err(self.fault(key, &format!("must have at most {most} items, not {count}")));
        }
        Ok(())
    }

    fn json(&self, key: &str) -> Option<&'a str> {
        let value = self.entries.value(key).or_else(|| self.inherited.value(key));
        value?.raw().filter(|json| *json != "null")
    }

    fn read<T>(&self, key: &str, allowed: &str, parse: impl Fn(&'a str) -> Option<T>) -> Parsed<T> {
        self.json(key).map(|json| parse(json).ok_or_else(|| self.refusal(key, allowed))).transpose()
    }

    fn refusal(&self, key: &str, allowed: &str) -> String {
        self.refusal_of(key, allowed, self.json(key).unwrap_or_default())
    }

    fn refusal_of(&self, key: &str, allowed: &str, json: &str) -> String {
        self.fault(key, &format!("must be {allowed}, not {}", text::name(json)))
    }

    pub(crate) fn fault(&self, key: &str, fault: &str) -> String {
        format!("{}{key}: {fault}", self.path)
    }
}

fn map(json: &str) -> Option<Entries<'_, Node<'_>>> {
    serde_json::from_str(json).ok()
}

/// Unlike [`scalar`], it takes no number or boolean.
fn string(json: &str) -> Option<String> {
    scalar(json).filter(|_| json.starts_with('"')).map(|text| text.0.into_owned())
}

fn scalar(json: &str) -> Option<Text<'_>> {
    json::read(json)
}

fn quantity(json: &str) -> Option<Quantity> {
    Quantity::parse(&scalar(json)?).ok()
}

/// The key of an annotation or a label.
fn is_metadata_key(key: &str) -> bool {
    let is_part = |part: &str| text::is_kubernetes_name(part, 253);
    key.split_once('/').map_or(is_part(key), |(prefix, name)| is_part(prefix) && is_part(name))
}
