//! The settings, as serde types that hold only valid values, and the choice of a request's profile.

mod checks;
mod choice;
mod fields;
mod layers;
mod profile;
mod queries;
mod values;

pub(crate) use choice::{Choice, Labels, Origin, Subject};
pub(crate) use fields::{Action, Reserve, Settings, TOP_LEVEL_ONLY};
pub(crate) use layers::RuleOption;
pub(crate) use profile::{AllSettings, Profile};
