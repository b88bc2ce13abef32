//! Profiles: other settings for some namespaces or jobs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::checks::{at_most, is_metadata_key};
use super::fields::{RawJson, Settings, TOP_LEVEL_ONLY};
use super::layers::{self, RuleOption, at};
use super::values::{Deadline, JobPattern, LabelValue, Pattern, ProfileName};
use crate::kubernetes::{Entries, Node};
use crate::{limits, text};

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields, expecting = "a map", rename_all = "camelCase")]
pub(crate) struct Profile {
    /// Unique among the profiles.
    pub name: ProfileName,
    /// Names of namespaces, in which `*` stands for any text. One of them must match.
    #[schemars(length(max = limits::SELECTOR_ITEMS))]
    pub namespaces: Option<Vec<Pattern>>,
    /// Labels that the Namespace must all have. They need `lookups`.
    pub namespace_labels: Option<BTreeMap<String, LabelValue>>,
    /// Names of jobs, in which `*` stands for any text. One of them must match. An author chooses a
    /// job's name, so it needs `namespaces` or `namespaceLabels`.
    #[schemars(length(min = 1, max = limits::SELECTOR_ITEMS))]
    pub jobs: Option<Vec<JobPattern>>,
    /// When the profile ends. A date holds to its end, in UTC.
    pub until: Option<Deadline>,
    /// What differs from the top level.
    pub settings: Option<RawJson>,
}

impl Profile {
    pub(super) fn read(RawJson(json): &RawJson) -> Result<Self, String> {
        match json.get() {
            json if json.starts_with('{') => layers::read(json),
            json => Err(at("", &format!("must be a map, not {}", text::name(json)))),
        }
    }

    pub(super) fn patterns(&self) -> &[Pattern] {
        self.namespaces.as_deref().unwrap_or_default()
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.namespace_labels.iter().flatten().map(|(key, value)| (&**key, &*value.0))
    }

    /// Its settings over the top level, which is the JSON without `profiles`.
    pub(super) fn merged(&self, top_level: Node, rules: &[RuleOption]) -> Result<Settings, String> {
        let mut own: Node = layers::read(self.settings.as_ref().map_or("{}", |it| it.0.get()))?;
        if let Some(key) = TOP_LEVEL_ONLY.iter().find(|key| own.member(key).is_some()) {
            return Err(at(key, "can be set only at the top level"));
        }
        layers::merged(vec![top_level, own], rules)
    }

    fn check_selectors(&self, lookups: bool) -> Result<(), String> {
        let (patterns, labels) = (self.patterns().len(), self.labels().count());
        at_most(limits::SELECTOR_ITEMS, patterns).map_err(|it| at("namespaces", &it))?;
        at_most(limits::SELECTOR_ITEMS, labels).map_err(|it| at("namespaceLabels", &it))?;
        if let Some(jobs) = &self.jobs {
            at_most(limits::SELECTOR_ITEMS, jobs.len()).map_err(|it| at("jobs", &it))?;
            jobs.first().ok_or_else(|| at("jobs", "must name a job; leave it out to mean all"))?;
        }
        match self.labels().find(|(key, _)| !is_metadata_key(key)) {
            Some((key, _)) => {
                Err(format!("namespaceLabels.{}: is not a label's key", text::name(key)))
            }
            None if patterns == 0 && labels == 0 => {
                Err(at("namespaces", "is required unless there are namespaceLabels"))
            }
            None if labels > 0 && !lookups => {
                Err(at("namespaceLabels", "needs lookups: true, to read the Namespace"))
            }
            None => Ok(()),
        }
    }
}

/// The JSON that `json` starts with, for a profile to go over.
pub(super) fn without_profiles(json: &str) -> Result<Node<'_>, String> {
    let mut top_level: Entries<Node> = layers::read(json)?;
    top_level.set("profiles", None);
    Ok(Node::Object(top_level))
}

/// The top level and every profile, with each merged result found valid, as a server starts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AllSettings {
    pub top_level: Settings,
    pub profiles: Vec<(Profile, Settings)>,
}

impl AllSettings {
    /// The error names the key's path and what is allowed there.
    pub(crate) fn read(json: &str, rules: &[RuleOption]) -> Result<Self, String> {
        let whole = serde_json::from_str(json).map_err(|_| at("", "must be a map"))?;
        let mut top_level = layers::merged(vec![whole], rules)?;
        let (under, mut profiles) = (without_profiles(json)?, Vec::<(Profile, Settings)>::new());
        for (index, unread) in std::mem::take(&mut top_level.profiles).iter().enumerate() {
            let place = format!("profiles[{index}]");
            let profile = Profile::read(unread).map_err(|fault| under_path(&place, &fault))?;
            profile.check_selectors(top_level.lookups).map_err(|it| under_path(&place, &it))?;
            let settings = (profile.merged(under.clone(), rules))
                .map_err(|fault| under_path(&format!("{place}.settings"), &fault))?;
            if let Some(first) = profiles.iter().position(|(other, _)| other.name == profile.name) {
                let name = text::quoted(&profile.name.0);
                return Err(format!("{place}.name: {name} also names profiles[{first}]"));
            }
            profiles.push((Profile { settings: None, ..profile }, settings));
        }
        Ok(Self { top_level, profiles })
    }
}

fn under_path(path: &str, fault: &str) -> String {
    fault.strip_prefix(&at("", "")).map_or_else(|| format!("{path}.{fault}"), |it| at(path, it))
}
