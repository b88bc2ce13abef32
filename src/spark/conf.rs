//! Spark's settings by key, each with the name and place under which the user gave it.

use std::collections::BTreeMap;

use super::properties;
use super::setting::{Notes, Setting, Source};
use crate::units::spark_size;
use crate::{limits, text};

const SIZING_PREFIXES: [&str; 4] =
    ["spark.driver.", "spark.executor.", "spark.dynamicAllocation.", "spark.memory."];

#[derive(Clone, Debug, Default)]
pub struct Conf(BTreeMap<String, Setting>);

impl Conf {
    /// Reads text in spark-defaults.conf format, which `title` names in a fault.
    pub fn parse(file: &str, title: &str, source: &Source, notes: &mut Notes) -> Option<Self> {
        if file.len() > limits::CONF_BYTES {
            let problem = format!("{title} is over the limit of {} bytes", limits::CONF_BYTES);
            notes.fault(problem, "Shorten it.");
            return None;
        }
        let mut conf = Self::default();
        for entry in properties::entries(file.trim_start_matches('\u{feff}')) {
            let (key, value) = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let key = text::quoted(&error.key);
                    let problem = format!("{title} has a malformed \\u escape under the key {key}");
                    notes
                        .fault(problem, "Write four hex digits after it, or double the backslash.");
                    return None;
                }
            };
            // Spark never sees the annotation, so nothing else would reveal such a slip.
            if *source == Source::Annotation && buries_a_setting(&key, &value) {
                let problem = format!(
                    "{title} is not in spark-defaults.conf format at {}",
                    text::quoted(&key)
                );
                notes.fault(problem, "Write one setting a line, such as spark.executor.memory=4g.");
                return None;
            }
            conf.set(&key, Setting::new(&key, spark_size::trim(&value), source.clone()));
        }
        Some(conf)
    }

    /// Spark ignores keys outside `spark.`.
    pub fn set(&mut self, key: &str, mut setting: Setting) {
        if !key.starts_with("spark.") {
            return;
        }
        if setting.text.as_ref().is_ok_and(|text| text.contains("${")) {
            setting.text = Err("a ${...} reference that Spark resolves as it runs".to_owned());
        }
        self.0.insert(key.to_owned(), setting);
    }

    /// Takes the keys that this conf lacks from `weaker`.
    pub fn fall_back_on(&mut self, mut weaker: Self) {
        weaker.0.extend(std::mem::take(&mut self.0));
        *self = weaker;
    }

    pub fn get(&self, key: &str) -> Option<Setting> {
        self.0.get(key).cloned()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.text.as_deref().ok()
    }

    /// The `NAME` of each key `<prefix>NAME<suffix>`.
    pub fn names_between<'a>(
        &'a self,
        prefix: &'a str,
        suffix: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter_map(move |key| key.strip_prefix(prefix)?.strip_suffix(suffix))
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
