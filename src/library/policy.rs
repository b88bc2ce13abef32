//! A policy, and the two ways in: as Kubewarden calls it, and as a program does.

use std::fmt;

use crate::kubernetes::Cluster;
use crate::settings::AllSettings;
use crate::{engine, rules};

/// Answers Kubewarden's `validate` call, as the module does.
///
/// `payload` is `{"request": ..., "settings": ...}`, and the result is a `ValidationResponse` as
/// JSON. A payload that is no request is accepted.
pub fn validate(payload: &str, cluster: &dyn Cluster) -> String {
    serde_json::to_string(&engine::respond(payload, cluster)).unwrap_or_default()
}

/// The rules under a site's settings, with any profiles in them.
#[derive(Clone, Debug)]
pub struct Policy {
    /// Each review chooses from it, as the module does.
    pub(super) json: String,
    pub(super) settings: AllSettings,
}

impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        self.settings == other.settings
    }
}

impl Policy {
    /// Takes the settings as JSON. `{}` gives the defaults. Every profile is validated.
    pub fn new(settings: &str) -> Result<Self, InvalidSettings> {
        let json = settings.to_owned();
        let settings = AllSettings::read(&json, &rules::options()).map_err(InvalidSettings)?;
        Ok(Self { json, settings })
    }

    /// Whether it may patch an object: the setting `mutate`.
    pub fn mutates(&self) -> bool {
        self.settings.top_level.mutate
    }

    /// Whether it may patch a driver's ConfigMap or an operator's application: `mutate`, with
    /// `repairConf` at the top level or in any profile.
    pub fn repairs_conf(&self) -> bool {
        let AllSettings { top_level, profiles } = &self.settings;
        top_level.mutate
            && (top_level.repair_conf || profiles.iter().any(|(_, settings)| settings.repair_conf))
    }

    /// Whether it may patch an operator's application at all: the setting `patchApplications`.
    pub fn patches_applications(&self) -> bool {
        self.settings.top_level.patch_applications
    }

    /// Whether it asks its [`Cluster`] for other objects: the setting `lookups`.
    pub fn looks_up(&self) -> bool {
        self.settings.top_level.lookups
    }
}

/// Says which key is wrong, by its path, and what is allowed there.
#[derive(Clone, Debug, PartialEq)]
pub struct InvalidSettings(String);

impl fmt::Display for InvalidSettings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for InvalidSettings {}
