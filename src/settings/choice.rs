//! Finds the settings for one request.

use std::cell::LazyCell;

use wildmatch::WildMatch;

use super::fields::Settings;
use super::layers::{self, RuleOption};
use super::profile::{self, Profile};
use crate::kubernetes::LookupError;

pub(crate) type Labels = Vec<(String, String)>;

/// The namespace of a request.
pub(crate) struct Namespace<'n> {
    pub name: &'n str,
    /// Called at most once, and only if the choice depends on the answer.
    pub labels: &'n dyn Fn() -> Result<Labels, LookupError>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    TopLevel,
    Profile(String),
    /// The top level, not enforced, since the Namespace could not be read.
    Fallback(LookupError),
}

pub(crate) struct Choice {
    pub settings: Settings,
    pub origin: Origin,
}

impl Choice {
    /// `json` starts with the settings. The error is a fault in them.
    pub(crate) fn of(
        json: &str,
        namespace: &Namespace,
        rules: &[RuleOption],
    ) -> Result<Self, String> {
        let mut settings = layers::top_level(json, rules)?;
        let labels = LazyCell::new(namespace.labels);
        for unread in std::mem::take(&mut settings.profiles) {
            let profile = Profile::read(&unread)?;
            let mut patterns = profile.patterns().iter().map(|it| WildMatch::new(&it.0));
            if patterns.len() > 0 && !patterns.any(|pattern| pattern.matches(namespace.name)) {
                continue;
            }
            if profile.labels().next().is_some() {
                match &*labels {
                    Ok(labels) if has_all(labels, &profile) => {}
                    Ok(_) => continue,
                    Err(cause) => {
                        let settings = Settings { enforce: false, ..settings };
                        return Ok(Self { settings, origin: Origin::Fallback(*cause) });
                    }
                }
            }
            let settings = profile.merged(profile::without_profiles(json)?, rules)?;
            return Ok(Self { settings, origin: Origin::Profile(profile.name.0) });
        }
        Ok(Self { settings, origin: Origin::TopLevel })
    }
}

fn has_all(labels: &Labels, profile: &Profile) -> bool {
    profile.labels().all(|wanted| labels.iter().any(|(key, value)| (&**key, &**value) == wanted))
}
