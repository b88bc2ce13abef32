//! Finds the settings for one request.

use std::cell::LazyCell;

use wildmatch::WildMatch;

use super::fields::Settings;
use super::layers::{self, RuleOption};
use super::profile::{self, Profile};
use crate::kubernetes::LookupError;
use crate::model::job_name;

pub(crate) type Labels = Vec<(String, String)>;

/// Whose a request is. Each function is called at most once, and only if the choice depends on it.
pub(crate) struct Subject<'s> {
    pub namespace: &'s str,
    pub labels: &'s dyn Fn() -> Result<Labels, LookupError>,
    /// `None` where the object shows no name.
    pub job: &'s dyn Fn(&Settings) -> Option<String>,
    pub now: &'s dyn Fn() -> i64,
    /// When the object's job began. `None` where that may have been at any time.
    pub began: &'s dyn Fn(&Settings) -> Option<i64>,
    /// One of an earlier choice's [`Choice::possible`], which is now taken to apply.
    pub assumed: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    TopLevel,
    Profile(String),
    /// The top level, not enforced, since the Namespace could not be read.
    Fallback(LookupError),
}

impl Origin {
    pub(crate) fn profile(&self) -> Option<&str> {
        match self {
            Self::Profile(name) => Some(name),
            _ => None,
        }
    }
}

pub(crate) struct Choice {
    pub settings: Settings,
    pub origin: Origin,
    /// The places of earlier profiles that may be the job's own, for all that the object shows.
    pub possible: Vec<usize>,
}

impl Choice {
    /// `json` starts with the settings. The error is a fault in them.
    pub(crate) fn of(json: &str, subject: &Subject, rules: &[RuleOption]) -> Result<Self, String> {
        let mut settings = layers::top_level(json, rules)?;
        let (profiles, mut possible) = (std::mem::take(&mut settings.profiles), Vec::new());
        let (labels, job) =
            (LazyCell::new(subject.labels), LazyCell::new(|| (subject.job)(&settings)));
        let (now, began) =
            (LazyCell::new(subject.now), LazyCell::new(|| (subject.began)(&settings)));
        for (place, unread) in profiles.iter().enumerate() {
            let profile = Profile::read(unread)?;
            let mut patterns = profile.patterns().iter().map(|it| WildMatch::new(&it.0));
            if patterns.len() > 0 && !patterns.any(|pattern| pattern.matches(subject.namespace)) {
                continue;
            }
            let is_its_job = profile.jobs.as_ref().map_or(Some(true), |patterns| {
                let mut patterns = patterns.iter().map(|it| job_name::as_pattern(&it.0));
                job.as_ref().map(|name| patterns.any(|it| WildMatch::new(&it).matches(name)))
            });
            let is_in_time = || match &profile.until {
                Some(until) if *now > until.0 => began.map(|began| began <= until.0),
                _ => Some(true),
            };
            if is_its_job == Some(false) || is_in_time() == Some(false) {
                continue;
            }
            if profile.labels().next().is_some() {
                match &*labels {
                    Ok(labels) if has_all(labels, &profile) => {}
                    Ok(_) => continue,
                    Err(cause) => {
                        let settings = Settings { enforce: false, ..settings.clone() };
                        return Ok(Self { settings, origin: Origin::Fallback(*cause), possible });
                    }
                }
            }
            if is_its_job.and(is_in_time()).is_none() && subject.assumed != Some(place) {
                possible.push(place);
                continue;
            }
            let settings = profile.merged(profile::without_profiles(json)?, rules)?;
            return Ok(Self { settings, origin: Origin::Profile(profile.name.0), possible });
        }
        Ok(Self { settings, origin: Origin::TopLevel, possible })
    }
}

fn has_all(labels: &Labels, profile: &Profile) -> bool {
    profile.labels().all(|wanted| labels.iter().any(|(key, value)| (&**key, &**value) == wanted))
}
