//! A container's environment, as the kubelet would build it. Only what is asked for is resolved.

use std::cell::{Cell, OnceCell};

use super::env_index::EnvIndex;
use super::lookup::{Kind, LookupError, Lookups};
use super::unknowns::Unknowns;
use super::view::{Container, EnvSource, FieldSelector, PodObject, Selector};
use crate::cause::Cause;
use crate::reading::{ConfValue, Source};
use crate::units::Quantity;
use crate::{limits, text};

/// What each reference costs from the expansion budget, beyond its text.
pub(crate) const REFERENCE_BYTES: usize = 16;
/// What it costs to ask a ConfigMap, a Secret or the downward API, beyond their names.
const SOURCE_BYTES: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    /// As far as can be seen.
    pub value: Option<(String, Source)>,
    /// An unreadable source that does not name this variable, but may set or replace it.
    pub doubt: Option<Cause>,
}

impl Variable {
    pub(crate) fn text(&self) -> Option<&str> {
        self.value.as_ref().map(|(text, _)| text.as_str())
    }

    /// The value as far as can be seen, whatever the doubt.
    pub(crate) fn visible_setting(&self, name: &str, unknowns: &Unknowns) -> Option<ConfValue> {
        self.value.as_ref().map(|(text, source)| unknowns.setting(name, text, source.clone()))
    }

    pub(crate) fn setting(&self, name: &str, unknowns: &Unknowns) -> Option<ConfValue> {
        match &self.doubt {
            Some(cause) => Some(ConfValue {
                name: name.to_owned(),
                text: Err(cause.clone()),
                source: Source::Env,
            }),
            None => self.visible_setting(name, unknowns),
        }
    }

    /// What a reference to this variable expands to.
    pub(crate) fn into_expansion(self, unknowns: &Unknowns) -> Option<String> {
        // A value in doubt has been copied all the same.
        if !unknowns.afford(self.text().map_or(0, str::len).saturating_add(REFERENCE_BYTES)) {
            return Some(Unknowns::mark_over_limit());
        }
        self.doubt.map(|cause| unknowns.mark(cause)).or(self.value.map(|(text, _)| text))
    }
}

pub(crate) struct Env<'a> {
    pub pod: &'a PodObject<'a>,
    pub container: &'a Container<'a>,
    pub cluster: &'a Lookups<'a>,
    pub unknowns: &'a Unknowns,
    /// Built at the first reference, so that many references do not each scan the list.
    index: OnceCell<EnvIndex<'a>>,
    follows_memory: Cell<bool>,
}

impl<'a> Env<'a> {
    pub(crate) fn new(
        pod: &'a PodObject,
        container: &'a Container,
        cluster: &'a Lookups,
        unknowns: &'a Unknowns,
    ) -> Self {
        Self {
            pod,
            container,
            cluster,
            unknowns,
            index: OnceCell::new(),
            follows_memory: Cell::new(false),
        }
    }

    /// Whether anything resolved so far came from a memory request or limit.
    pub(crate) fn follows_memory(&self) -> bool {
        self.follows_memory.get()
    }

    pub(crate) fn get(&self, name: &str) -> Variable {
        let position = self.container.env_position(name);
        let variable = position.and_then(|position| self.entry(position, 0));
        variable.unwrap_or_else(|| self.referenced(name, position.unwrap_or(0), 0))
    }

    /// As `get`, for names that a script may ask for in any number.
    pub(crate) fn get_indexed(&self, name: &str) -> Variable {
        self.referenced(name, usize::MAX, 0)
    }

    pub(crate) fn has_entry(&self, name: &str) -> bool {
        self.positions(name, usize::MAX).next().is_some()
    }

    /// Replaces each `$(NAME)` in the words of a command line, for as long as the budget lasts.
    pub(crate) fn expand_all<'w>(&self, words: impl Iterator<Item = &'w str>) -> Vec<String> {
        let affordable = words.take_while(|_| self.unknowns.afford(REFERENCE_BYTES));
        affordable.map(|word| self.expand_before(word, usize::MAX, 0)).collect()
    }

    /// The entries of that name before `end`, last first.
    fn positions(&self, name: &str, end: usize) -> impl Iterator<Item = usize> {
        let index =
            (end > 0).then(|| self.index.get_or_init(|| EnvIndex::new(&self.container.env)));
        let positions = index.into_iter().flat_map(move |index| index.positions(name));
        positions.skip_while(move |position| *position >= end && self.unknowns.afford(1))
    }

    fn referenced(&self, name: &str, end: usize, depth: usize) -> Variable {
        let over_limit = || Variable { value: None, doubt: Some(Unknowns::spent()) };
        for position in self.positions(name, end) {
            if depth > limits::NESTING || !self.unknowns.afford(REFERENCE_BYTES) {
                return over_limit();
            }
            if let Some(variable) = self.entry(position, depth) {
                return variable;
            }
        }
        let mut doubt = None;
        for source in self.container.env_from.iter().rev() {
            if !self.unknowns.afford(SOURCE_BYTES.saturating_add(name.len())) {
                return over_limit();
            }
            let Some(key) = name.strip_prefix(&*source.prefix) else { continue };
            if let Some(secret) = &source.secret_ref {
                let advice = "Give each a plain value, in env or where it is assigned.";
                doubt.get_or_insert_with(|| Cause::new(&secret_named(secret), advice));
            }
            let Some(config_map) = &source.config_map_ref else { continue };
            match self.config_value(config_map, key, &format!("{}*", &*source.prefix)) {
                Ok(Some(value)) => return Variable { value: Some(value), doubt },
                Ok(None) => {}
                Err(cause) => doubt = doubt.or(Some(cause)),
            }
        }
        Variable { value: None, doubt }
    }

    /// `None` for an optional reference that finds nothing, which the kubelet skips.
    fn entry(&self, position: usize, depth: usize) -> Option<Variable> {
        let entry = self.container.env.get(position)?;
        let value = match &entry.value_from {
            Some(source) => self
                .value_from(source)
                .unwrap_or_else(|cause| Some((self.unknowns.mark(cause), Source::Env)))?,
            None => {
                let text = self.expand_before(&entry.value, position, depth.saturating_add(1));
                let source = if text == *entry.value {
                    Source::Env
                } else {
                    elsewhere("a $(VAR) reference")
                };
                (text, source)
            }
        };
        Some(Variable { value: Some(value), doubt: None })
    }

    fn expand_before(&self, text: &str, end: usize, depth: usize) -> String {
        if !self.unknowns.afford(text.len()) {
            return Unknowns::mark_over_limit();
        }
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            if !self.unknowns.afford(REFERENCE_BYTES) {
                return expanded + before + &Unknowns::mark_over_limit();
            }
            expanded.push_str(before);
            if let Some(reference) = after.strip_prefix('(') {
                let Some((name, tail)) = reference.split_once(')') else {
                    return format!("{expanded}${after}");
                };
                let is_name = text::is_kubernetes_name(name, 253);
                let value = is_name
                    .then(|| self.referenced(name, end, depth).into_expansion(self.unknowns));
                expanded.push_str(&value.flatten().unwrap_or_else(|| format!("$({name})")));
                rest = tail;
            } else {
                expanded.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        expanded.push_str(rest);
        expanded
    }

    /// Pays for work that is about to be done.
    fn pay(&self, bytes: usize) -> Result<(), Cause> {
        if self.unknowns.afford(bytes) { Ok(()) } else { Err(Unknowns::spent()) }
    }

    fn copy(&self, text: &str) -> Result<String, Cause> {
        self.pay(text.len()).map(|()| text.to_owned())
    }

    fn value_from(&self, source: &EnvSource) -> Result<Option<(String, Source)>, Cause> {
        self.pay(SOURCE_BYTES)?;
        if let Some(selector) = &source.config_map_key_ref {
            return match self.config_value(selector, &selector.key, &selector.key)? {
                None if selector.optional != Some(true) => {
                    let missing = Kind::CONFIG_MAP.cause(&selector.name, LookupError::NotFound);
                    let origin =
                        format!("key {} of {}", text::quoted(&selector.key), missing.origin());
                    Err(Cause::new(&origin, missing.advice()))
                }
                value => Ok(value),
            };
        }
        let text = match source {
            EnvSource { secret_key_ref: Some(secret), .. } => {
                Err(Cause::replaceable(&secret_named(secret)))
            }
            EnvSource { field_ref: Some(field), .. } => self.pod_field(&field.field_path),
            EnvSource { resource_field_ref: Some(field), .. } => self.resource_field(field),
            _ => Err(Cause::replaceable("a valueFrom source that the policy cannot read")),
        };
        Ok(Some((text?, elsewhere("the downward API"))))
    }

    fn config_value(
        &self,
        selector: &Selector,
        key: &str,
        purpose: &str,
    ) -> Result<Option<(String, Source)>, Cause> {
        self.pay(selector.name.len().saturating_add(key.len()))?;
        match self.cluster.config_keys(&selector.name, Some(purpose)) {
            Ok(data) => {
                let source =
                    || Source::Elsewhere(format!("ConfigMap {}", text::quoted(&selector.name)));
                data.text(key).map(|value| Ok((self.copy(value)?, source()))).transpose()
            }
            Err(LookupError::NotFound) if selector.optional == Some(true) => Ok(None),
            Err(error) => Err(Kind::CONFIG_MAP.cause(&selector.name, error)),
        }
    }

    fn pod_field(&self, path: &str) -> Result<String, Cause> {
        let metadata = &self.pod.metadata;
        let maps = [
            ("metadata.labels['", &metadata.labels),
            ("metadata.annotations['", &metadata.annotations),
        ];
        let entries = metadata.labels.0.len().saturating_add(metadata.annotations.0.len());
        self.pay(entries.saturating_add(1).saturating_mul(path.len()))?;
        let value = maps.into_iter().find_map(|(prefix, map)| {
            let key = path.strip_prefix(prefix)?.strip_suffix("']")?;
            map.get(key)
        });
        self.copy(
            value.ok_or_else(|| Cause::replaceable(&format!("the pod's {}", text::name(path))))?,
        )
    }

    fn resource_field(&self, field: &FieldSelector) -> Result<String, Cause> {
        let containers = &self.pod.spec.containers;
        let container = match &*field.container_name {
            "" => Some(self.container),
            name => {
                self.pay(containers.len().saturating_mul(name.len()))?;
                containers.iter().find(|container| container.name == name)
            }
        };
        let entries = container.map_or(0, |container| container.resources.entry_count());
        self.pay(entries.saturating_add(1).saturating_mul(field.resource.len()))?;
        let (side, resource) = field.resource.split_once('.').unwrap_or_default();
        let amount = container.and_then(|container| {
            let request = container.resources.requests.get(resource).filter(|_| side == "requests");
            request.or(container.resources.limits.get(resource))
        });
        self.pay(amount.map_or(0, str::len).saturating_add(field.divisor.len()))?;
        let amount = amount.and_then(|amount| Quantity::parse(amount).ok());
        self.follows_memory.update(|follows| follows || resource == "memory");
        let divisor =
            Quantity::parse(&field.divisor).ok().filter(|divisor| *divisor > Quantity::ZERO);
        match amount.filter(|amount| *amount > Quantity::ZERO) {
            Some(amount) => {
                Ok(amount.millis().div_ceil(divisor.map_or(1000, Quantity::millis)).to_string())
            }
            None => {
                let name = text::name(&field.resource);
                let origin = match side {
                    "limits" => format!("the node's size, as {name} is unset"),
                    _ => format!("{name}, which is unset"),
                };
                Err(Cause::new(&origin, "Give the container that resource."))
            }
        }
    }
}

fn elsewhere(place: &str) -> Source {
    Source::Elsewhere(place.to_owned())
}

pub(crate) fn secret_named(secret: &Selector) -> String {
    format!("Secret {}", text::quoted(&secret.name))
}
