//! Profiles, read strictly. That happens once, as a server starts; choice.rs serves the requests.

use super::section::Section;
use super::{KEYS, RuleOption, Settings};
use crate::sizing::{limits, text};

pub(super) const PROFILES: &str = "profiles";
const NAME: &str = "name";
const NAMESPACES: &str = "namespaces";
const LABELS: &str = "namespaceLabels";
const SETTINGS: &str = "settings";

/// What a policy may do is granted to all of it, by its resource.
const TOP_LEVEL_ONLY: [&str; 4] = ["mutate", "lookups", "monitor", PROFILES];
/// The longest name of a namespace, and the longest value of a label.
const LABEL_BYTES: usize = 63;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profile {
    name: String,
    namespaces: Vec<String>,
    labels: Vec<(String, String)>,
    /// Merged with the top level's.
    pub settings: Settings,
}

/// Everything that a site has set, with every merged result found valid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AllSettings {
    pub top_level: Settings,
    pub profiles: Vec<Profile>,
}

impl AllSettings {
    /// The error names the key's path and what is allowed there.
    pub(crate) fn read(json: &str, rules: &[RuleOption]) -> Result<Self, String> {
        let root = Section::root(json, KEYS)?;
        let top_level = Settings::read(&root, rules)?;
        let keys = [NAME, NAMESPACES, LABELS, SETTINGS];
        let mut profiles: Vec<Profile> = Vec::new();
        for section in root.sections(PROFILES, limits::PROFILES, &keys)? {
            let profile = Profile::read(&section, &root, rules)?;
            if let Some(first) = profiles.iter().position(|other| other.name == profile.name) {
                let name = text::quoted(&profile.name);
                return Err(section.fault(NAME, &format!("{name} also names profiles[{first}]")));
            }
            profiles.push(profile);
        }
        Ok(Self { top_level, profiles })
    }
}

impl Profile {
    fn read(section: &Section, root: &Section, rules: &[RuleOption]) -> Result<Self, String> {
        let name = section
            .string(NAME, "up to 63 letters, digits, dashes, dots and underscores", |name| {
                text::is_kubernetes_name(name, LABEL_BYTES)
            })?
            .ok_or_else(|| section.fault(NAME, "is required"))?;
        let namespaces = section.strings(
            NAMESPACES,
            limits::SELECTOR_ITEMS,
            "a namespace's name as a string, in which * stands for any text",
            is_pattern,
        )?;
        let labels = section.labels(LABELS, limits::SELECTOR_ITEMS, |value| {
            value.is_empty() || text::is_kubernetes_name(value, LABEL_BYTES)
        })?;
        if namespaces.is_empty() && labels.is_empty() {
            return Err(section.fault(NAMESPACES, "is required unless there are namespaceLabels"));
        }
        let settings = merged(section.any_section(SETTINGS)?, root, rules)?;
        if !labels.is_empty() && !settings.lookups {
            return Err(section.fault(LABELS, "needs lookups: true, to read the Namespace"));
        }
        Ok(Self { name, namespaces, labels, settings })
    }
}

/// A profile's settings, over the top level's.
pub(super) fn merged(
    own: Section,
    root: &Section,
    rules: &[RuleOption],
) -> Result<Settings, String> {
    if let Some(key) = TOP_LEVEL_ONLY.iter().find(|key| own.states(key)) {
        return Err(own.fault(key, "can be set only at the top level"));
    }
    let keys: Vec<&str> =
        KEYS.iter().copied().filter(|key| !TOP_LEVEL_ONLY.contains(key)).collect();
    Settings::read(&own.allowing(&keys)?.over(root), rules)
}

fn is_pattern(pattern: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*');
    (1..=LABEL_BYTES).contains(&pattern.len()) && pattern.bytes().all(is_allowed)
}
