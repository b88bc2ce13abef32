//! Finds the settings for one request, in one pass over their JSON.
//!
//! Every request starts a fresh instance, and a site may have hundreds of profiles. So selectors
//! are tried as they go by, and only the profile that applies is built. profile.rs has refused
//! whatever is wrong in the others before any request is sent.

use super::cursor::Cursor;
use super::profile::{self, PROFILES};
use super::section::Section;
use super::{KEYS, RuleOption, Settings, glob};
use crate::sizing::kubernetes::json::{Entries, Node, Text};
use crate::sizing::kubernetes::lookup::LookupError;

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
        Self::in_one_pass(json, namespace, rules).ok_or_else(|| {
            let json =
                Cursor::new(json).parse::<Node>().and_then(|node| node.raw()).unwrap_or_default();
            profile::AllSettings::read(json, rules).err().unwrap_or_default()
        })
    }

    fn in_one_pass(json: &str, namespace: &Namespace, rules: &[RuleOption]) -> Option<Self> {
        let mut search = Search { namespace, labels: None };
        let (mut entries, mut found) = (Vec::new(), None);
        Cursor::new(json).members(|key, cursor| {
            if key == PROFILES.as_bytes() {
                found = search.first_match(cursor)?;
            } else {
                entries.push((Text::from(str::from_utf8(key).ok()?), cursor.parse()?));
            }
            Some(())
        })?;
        let root = Section::of(Entries(entries)).allowing(KEYS).ok()?;
        let top_level = || Settings::read(&root, rules).ok();
        Some(match found {
            None => Self { settings: top_level()?, origin: Origin::TopLevel },
            Some(Found::Unreadable(cause)) => Self {
                settings: Settings { enforce: false, ..top_level()? },
                origin: Origin::Fallback(cause),
            },
            Some(Found::Profile(name, mut settings)) => {
                let own = Section::of(settings.parse()?);
                let settings = profile::merged(own, &root, rules).ok()?;
                Self { settings, origin: Origin::Profile(name) }
            }
        })
    }
}

enum Found<'a> {
    /// Its name and its settings.
    Profile(String, Cursor<'a>),
    Unreadable(LookupError),
}

/// Its methods give `None` for settings that are not valid.
struct Search<'s> {
    namespace: &'s Namespace<'s>,
    /// The Namespace's, once they have been looked up.
    labels: Option<Result<Labels, LookupError>>,
}

impl Search<'_> {
    fn first_match<'a>(&mut self, profiles: &mut Cursor<'a>) -> Option<Option<Found<'a>>> {
        let mut found = None;
        profiles.items(|profile| {
            match found {
                Some(_) => _ = profile.skip()?,
                None => found = self.try_profile(profile)?,
            }
            Some(())
        })?;
        Some(found)
    }

    fn try_profile<'a>(&mut self, profile: &mut Cursor<'a>) -> Option<Option<Found<'a>>> {
        let (mut name, mut is_named, mut labels, mut settings) =
            (None, None, None, Cursor::new("{}"));
        profile.members(|key, cursor| {
            match key {
                b"name" => name = Some(cursor.string()?),
                b"namespaces" => is_named = self.is_named(cursor)?,
                // They wait for the names, which may come later and make a look-up needless.
                b"namespaceLabels" => labels = Some(cursor.skip()?),
                b"settings" => settings = cursor.skip()?,
                _ => return None,
            }
            Some(())
        })?;
        if is_named == Some(false) {
            return Some(None);
        }
        let is_labelled = labels.map_or(Some(None), |mut labels| self.is_labelled(&mut labels))?;
        Some(match is_labelled.or(is_named.map(Ok))? {
            Ok(true) => Some(Found::Profile(String::from_utf8(name?.into_owned()).ok()?, settings)),
            Ok(false) => None,
            Err(cause) => Some(Found::Unreadable(cause)),
        })
    }

    /// Whether any of the patterns matches, if there are any.
    fn is_named(&self, patterns: &mut Cursor) -> Option<Option<bool>> {
        let mut any = None;
        patterns.items(|pattern| {
            let pattern = pattern.string()?;
            any =
                Some(any == Some(true) || glob::matches(&pattern, self.namespace.name.as_bytes()));
            Some(())
        })?;
        Some(any)
    }

    /// Whether the Namespace has all of the labels, if there are any.
    fn is_labelled(&mut self, wanted: &mut Cursor) -> Option<Option<Result<bool, LookupError>>> {
        let mut all = None;
        wanted.members(|key, cursor| {
            let value = cursor.string()?;
            if matches!(all, None | Some(Ok(true))) {
                let labels = self.labels.get_or_insert_with(self.namespace.labels).as_ref();
                let is_it = |label: &(String, String)| {
                    label.1.as_bytes() == &*value && label.0.as_bytes() == key
                };
                all = Some(labels.map(|labels| labels.iter().any(is_it)).map_err(|cause| *cause));
            }
            Some(())
        })?;
        Some(all)
    }
}
