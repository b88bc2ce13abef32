//! A shell's variables, laid over the container's environment.

use std::collections::BTreeMap;

use crate::cause::Cause;
use crate::kubernetes::{Env, Unknowns, Variable};
use crate::reading::Source;

/// What it costs to copy one variable, beyond its text.
const VARIABLE_BYTES: usize = 64;

#[derive(Clone)]
struct Assigned {
    value: Option<(String, Source)>,
    is_exported: bool,
    /// How many doubts had been cast. Only a later one can have replaced the value.
    doubts_before: usize,
}

#[derive(Clone)]
pub(crate) struct Variables<'a> {
    pub env: &'a Env<'a>,
    assigned: BTreeMap<String, Assigned>,
    /// Roughly what a copy costs.
    bytes: usize,
    doubts: usize,
    doubt: Option<Cause>,
    /// False where the container's environment has been dropped.
    inherits: bool,
}

impl<'a> Variables<'a> {
    pub(crate) fn new(env: &'a Env<'a>) -> Self {
        Self { env, assigned: BTreeMap::new(), bytes: 0, doubts: 0, doubt: None, inherits: true }
    }

    /// Of a shell that starts from nothing that can be seen.
    pub(super) fn cleared(env: &'a Env<'a>, cause: Cause) -> Self {
        Self { doubts: 1, doubt: Some(cause), inherits: false, ..Self::new(env) }
    }

    pub(crate) fn get(&self, name: &str) -> Variable {
        self.over(name, || self.env.get(name))
    }

    /// What `$name` expands to, if the variable is set.
    pub(super) fn expansion(&self, name: &str) -> Option<String> {
        if !self.env.unknowns.afford(0) {
            return Some(Unknowns::mark_over_limit());
        }
        self.over(name, || self.env.get_indexed(name)).into_expansion(self.env.unknowns)
    }

    fn over(&self, name: &str, inherited: impl FnOnce() -> Variable) -> Variable {
        match self.assigned.get(name) {
            Some(assigned) => Variable {
                value: assigned.value.clone(),
                doubt: self.doubt.clone().filter(|_| assigned.doubts_before < self.doubts),
            },
            None => {
                let variable = if self.inherits { inherited() } else { Variable::default() };
                Variable { doubt: self.doubt.clone().or(variable.doubt), ..variable }
            }
        }
    }

    /// Records that something unreadable may have set any variable.
    pub(crate) fn cast_doubt(&mut self, cause: Cause) {
        self.doubts = self.doubts.saturating_add(1);
        self.doubt = Some(cause);
    }

    pub(super) fn set(&mut self, name: &str, value: &str, source: Source, is_exported: bool) {
        let was_exported = self.assigned.get(name).is_some_and(|assigned| assigned.is_exported);
        self.bytes = self.bytes.saturating_add(value.len());
        self.insert(name, Some((value.to_owned(), source)), is_exported || was_exported);
    }

    pub(super) fn unset(&mut self, name: &str) {
        self.insert(name, None, true);
    }

    fn insert(&mut self, name: &str, value: Option<(String, Source)>, is_exported: bool) {
        self.bytes = self.bytes.saturating_add(name.len()).saturating_add(VARIABLE_BYTES);
        self.assigned
            .insert(name.to_owned(), Assigned { value, is_exported, doubts_before: self.doubts });
    }

    pub(super) fn export(&mut self, name: &str) {
        if let Some(assigned) = self.assigned.get_mut(name) {
            assigned.is_exported = true;
        }
    }

    /// What a child process inherits.
    pub(super) fn exported(&self) -> Self {
        if !self.env.unknowns.afford(self.bytes) {
            return Self { doubts: 1, doubt: Some(Unknowns::spent()), ..Self::new(self.env) };
        }
        let mut child = self.clone();
        for (name, assigned) in &mut child.assigned {
            if !(assigned.is_exported || self.inherits && self.env.has_entry(name)) {
                *assigned = Assigned {
                    value: self.inherits.then(|| self.env.get_indexed(name).value).flatten(),
                    is_exported: true,
                    doubts_before: 0,
                };
            }
        }
        child
    }
}
