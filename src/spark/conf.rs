//! Spark's settings by key, each with the name and place under which the user gave it.

use crate::cause::Cause;
use crate::reading::{ConfValue, Notes, Source};
use crate::units::spark_size;
use crate::{limits, properties, text};

const SIZING_PREFIXES: [&str; 4] =
    ["spark.driver.", "spark.executor.", "spark.dynamicAllocation.", "spark.memory."];

/// The last entry of a key wins. Few keys are ever asked for, so a scan beats building a tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conf(Vec<(String, ConfValue)>);

impl Conf {
    /// Reads text in spark-defaults.conf format, which `title` names in a fault.
    pub(crate) fn parse(
        file: &str,
        title: &str,
        source: &Source,
        notes: &mut Notes,
    ) -> Option<Self> {
        if file.len() > limits::CONF_BYTES {
            let problem = format!("{title} is over the limit of {} bytes", limits::CONF_BYTES);
            notes.fault(problem, "Shorten it.");
            return None;
        }
        let mut conf = Self::default();
        for (entry, continued_key) in
            properties::entries_with_first_lines(file.trim_start_matches('\u{feff}'))
        {
            let (key, value) = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let key = text::quoted(continued_key.as_ref().unwrap_or(&error.key));
                    let problem = format!("{title} has a malformed \\u escape under the key {key}");
                    notes
                        .fault(problem, "Write four hex digits after it, or double the backslash.");
                    return None;
                }
            };
            let name = continued_key.as_ref().unwrap_or(&key);
            // Spark never sees the annotation, so nothing else would reveal such a slip.
            if *source == Source::Annotation && buries_a_setting(&key, &value) {
                let problem = format!(
                    "{title} is not in spark-defaults.conf format at {}",
                    text::quoted(name)
                );
                notes.fault(problem, "Write one setting a line, such as spark.executor.memory=4g.");
                return None;
            }
            let source = if continued_key.is_some() { source.continued() } else { source.clone() };
            conf.set(&key, ConfValue::new(name, spark_size::trim(&value), source));
        }
        Some(conf)
    }

    /// Spark ignores keys outside `spark.`.
    pub(crate) fn set(&mut self, key: &str, mut setting: ConfValue) {
        if !key.starts_with("spark.") {
            return;
        }
        let has_reference = |text: &String| {
            memchr::memchr(b'$', text.as_bytes()).is_some()
                && telling_part(key, text).contains("${")
        };
        if setting.text.as_ref().is_ok_and(has_reference) {
            setting.text =
                Err(Cause::replaceable("a ${...} reference that Spark resolves as it runs"));
        }
        self.0.push((key.to_owned(), setting));
    }

    /// Takes the keys that this conf lacks from `weaker`.
    pub(crate) fn fall_back_on(&mut self, mut weaker: Self) {
        weaker.0.append(&mut self.0);
        *self = weaker;
    }

    fn find(&self, key: &str) -> Option<&ConfValue> {
        self.0
            .iter()
            .rfind(|(name, _)| name.len() == key.len() && after(key, name).is_some())
            .map(|(_, setting)| setting)
    }

    pub(crate) fn get(&self, key: &str) -> Option<ConfValue> {
        self.find(key).cloned()
    }

    /// Each entry of a key, the weakest first.
    pub(crate) fn all<'c>(&'c self, key: &'c str) -> impl Iterator<Item = &'c ConfValue> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, setting)| setting)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.find(key)?.text.as_deref().ok()
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|(name, _)| name != key);
    }

    /// False where the key is unset, and `None` where it cannot be read.
    pub(crate) fn switch(&self, key: &str) -> Option<bool> {
        match self.find(key) {
            Some(setting) => {
                setting.text.as_ref().ok()?.trim_ascii().to_ascii_lowercase().parse().ok()
            }
            None => Some(false),
        }
    }

    /// What follows `prefix` in each key that has it, with its value if that can be read.
    pub(crate) fn under<'c>(
        &'c self,
        prefix: &str,
    ) -> impl Iterator<Item = (&'c str, Option<&'c str>)> {
        let entries = self.0.iter();
        entries.filter_map(move |(key, setting)| {
            Some((after(prefix, key)?, setting.text.as_deref().ok()))
        })
    }

    /// The `NAME` of each key `<prefix>NAME<suffix>`, or `None` and a fault if there are too many.
    pub(crate) fn names_between(
        &self,
        prefix: &str,
        suffix: &str,
        notes: &mut Notes,
    ) -> Option<Vec<&str>> {
        let mut names = Vec::new();
        for name in self.0.iter().filter_map(|(key, _)| after(prefix, key)?.strip_suffix(suffix)) {
            if names.contains(&name) {
                continue;
            }
            if names.len() == limits::RESOURCE_KINDS {
                let problem = format!(
                    "{prefix}*{suffix} is over the limit of {} keys",
                    limits::RESOURCE_KINDS
                );
                notes.fault(problem, "Remove some.");
                return None;
            }
            names.push(name);
        }
        Some(names)
    }
}

/// Spark's keys start alike, so the prefix's last word is tried before its first byte.
fn after<'k>(prefix: &str, key: &'k str) -> Option<&'k str> {
    let (start, rest) = key.split_at_checked(prefix.len())?;
    let last_word = |text: &str| text.as_bytes().last_chunk().copied().map(u64::from_le_bytes);
    (last_word(start) == last_word(prefix) && start == prefix).then_some(rest)
}

/// Of a master's URL only the scheme matters, so its host may be unknown.
pub(crate) fn telling_part<'a>(key: &str, value: &'a str) -> &'a str {
    if key.ends_with(".master") {
        value.split_inclusive("://").next().unwrap_or(value)
    } else {
        value
    }
}

/// A pasted command line, JSON, or lines that YAML has folded into one.
fn buries_a_setting(key: &str, value: &str) -> bool {
    let is_setting = |word: &str| SIZING_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    if key.starts_with("spark.") {
        value.split_ascii_whitespace().skip(1).any(is_setting)
    } else {
        key.starts_with("--") || key.contains("spark.") || value.starts_with("spark.")
    }
}
