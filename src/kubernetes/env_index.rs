//! Finds a container's `env` entries by name, without a scan.

use std::collections::HashMap;

use super::view::EnvVar;

pub(crate) struct EnvIndex<'a> {
    last: HashMap<&'a str, usize>,
    /// For each entry, the one before it with the same name.
    previous: Vec<Option<usize>>,
}

impl<'a> EnvIndex<'a> {
    pub(crate) fn new(env: &'a [EnvVar]) -> Self {
        let mut last = HashMap::with_capacity(env.len());
        let entries = env.iter().enumerate();
        let previous =
            entries.map(|(position, entry)| last.insert(&*entry.name, position)).collect();
        Self { last, previous }
    }

    /// Last first.
    pub(crate) fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        std::iter::successors(self.last.get(name).copied(), |position| {
            *self.previous.get(*position)?
        })
    }
}
