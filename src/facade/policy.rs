//! A policy, and the two ways in: as Kubewarden calls it, and as a program does.

use std::fmt;

use super::cluster::{Asking, Cluster};
use crate::sizing::engine::{self, response::Response};
use crate::sizing::rules;
use crate::sizing::settings::Settings;

/// Answers Kubewarden's `validate` call, as the module does.
///
/// `payload` is `{"request": ..., "settings": ...}`, and the result is a `ValidationResponse` as
/// JSON. A payload that is no request is accepted.
pub fn validate(payload: &str, cluster: &dyn Cluster) -> String {
    let response = Response::to(engine::review_payload(payload, &Asking(cluster)));
    serde_json::to_string(&response).unwrap_or_default()
}

/// The rules under one set of settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub(super) settings: Settings,
}

impl Policy {
    /// Takes the settings as JSON. `{}` gives the defaults.
    pub fn new(settings: &str) -> Result<Self, InvalidSettings> {
        rules::parse_settings(settings).map(|settings| Self { settings }).map_err(InvalidSettings)
    }

    /// Whether it may patch an object: the setting `mutate`.
    pub fn mutates(&self) -> bool {
        self.settings.mutate
    }

    /// Whether it asks its [`Cluster`] for other objects: the setting `lookups`.
    pub fn looks_up(&self) -> bool {
        self.settings.lookups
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
