//! What Kubernetes counts for a pod.

use std::borrow::Cow;
use std::fmt;

use crate::text;
use crate::units::Quantity;

/// The two resources that every pod has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dimension {
    Cpu,
    Memory,
}

impl Dimension {
    pub(crate) const BOTH: [Self; 2] = [Self::Cpu, Self::Memory];

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::Memory => "memory",
        }
    }

    pub(crate) fn spell(self, amount: Quantity) -> String {
        amount.spelled(self.key())
    }

    pub(crate) fn spell_least(self, amount: Quantity) -> String {
        amount.spelled_as_least(self.key())
    }

    pub(crate) fn spell_most(self, amount: Quantity) -> String {
        amount.spelled_as_most(self.key())
    }
}

/// One value for CPU, and one for memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ByDimension<T> {
    pub cpu: T,
    pub memory: T,
}

impl<T: Copy> ByDimension<T> {
    pub(crate) fn from_fn(mut value: impl FnMut(Dimension) -> T) -> Self {
        Self { cpu: value(Dimension::Cpu), memory: value(Dimension::Memory) }
    }

    pub(crate) fn of(&self, dimension: Dimension) -> T {
        match dimension {
            Dimension::Cpu => self.cpu,
            Dimension::Memory => self.memory,
        }
    }

    pub(crate) fn with(self, dimension: Dimension, value: T) -> Self {
        Self::from_fn(|each| if each == dimension { value } else { self.of(each) })
    }
}

/// Amounts by resource name, in order. Zero and absent are the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Resources(Vec<(Cow<'static, str>, Quantity)>);

impl Resources {
    pub(crate) fn get(&self, name: &str) -> Quantity {
        let entry = self.place(name).ok().and_then(|index| self.0.get(index));
        entry.map_or(Quantity::ZERO, |(_, amount)| *amount)
    }

    fn place(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| (**other).cmp(name))
    }

    pub(crate) fn set(&mut self, name: &str, amount: Quantity) {
        match (self.place(name), amount) {
            (Ok(index), Quantity::ZERO) => _ = self.0.remove(index),
            (Ok(index), _) => self.0.get_mut(index).into_iter().for_each(|entry| entry.1 = amount),
            (Err(_), Quantity::ZERO) => {}
            (Err(index), _) => {
                let usual = ["cpu", "memory"].into_iter().find(|usual| *usual == name);
                self.0.insert(
                    index,
                    (usual.map_or_else(|| name.to_owned().into(), Cow::from), amount),
                );
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.0.iter().map(|(name, amount)| (&**name, *amount))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }

    pub(crate) fn kinds(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn add(&mut self, other: &Self, count: u64) {
        for (name, amount) in other.iter() {
            self.set(name, self.get(name).plus(amount.times(count)));
        }
    }

    pub(crate) fn raise(&mut self, name: &str, amount: Quantity) {
        self.set(name, self.get(name).max(amount));
    }

    pub(crate) fn covers(&self, needed: &Self) -> bool {
        needed.iter().all(|(name, amount)| self.get(name) >= amount)
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.iter().any(|(_, amount)| amount.is_too_large())
    }

    /// The amounts of these resources for a message, zeros included.
    pub(crate) fn listed<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        spell: fn(Quantity, &str) -> String,
    ) -> String {
        let figure = |name| format!("{}={}", text::name(name), spell(self.get(name), name));
        names.map(figure).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kinds() {
            0 => formatter.write_str("nothing"),
            _ => formatter.write_str(&self.listed(self.names(), Quantity::spelled_as_least)),
        }
    }
}

/// Upper bounds by resource name. Zero is a bound, and a resource that is not named has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Maxima(pub Vec<(String, Quantity)>);

/// An amount over its bound, both spelled for a message.
pub(crate) struct Excess<'m> {
    pub name: &'m str,
    pub wanted: String,
    pub most: String,
}

impl Maxima {
    /// From an object that the API server has validated.
    pub(crate) fn read<'e>(entries: impl Iterator<Item = (&'e str, &'e str)>) -> Self {
        let bound = |(name, text): (&str, _)| Some((name.to_owned(), Quantity::parse(text).ok()?));
        Self(entries.filter_map(bound).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<Quantity> {
        self.0.iter().filter(|(bounded, _)| bounded == name).map(|(_, most)| *most).min()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn excesses<'m>(&'m self, wanted: &Resources) -> impl Iterator<Item = Excess<'m>> {
        self.0.iter().filter(|(name, most)| wanted.get(name) > *most).map(|(name, most)| Excess {
            name,
            wanted: wanted.get(name).spelled_as_least(name),
            most: most.spelled_as_most(name),
        })
    }
}
