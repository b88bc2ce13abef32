//! What the policy judges, reads and takes as settings, for the command and the published files.
//!
//! Unlike the items at the crate's root, these may change in any release.

use schemars::Schema;

use crate::integrations;
use crate::settings::{Profile, Settings, TOP_LEVEL_ONLY};

pub use crate::workload::catalogue::{Admitted, Condition, LookedUp, LookupPurpose, Patched};

/// Each kind that is judged, after the name of its integration. `built-in` is Kubernetes itself.
pub fn kinds() -> impl Iterator<Item = (&'static str, &'static Admitted)> {
    integrations::ALL.iter().flat_map(|it| it.kinds.iter().map(|kind| (it.name, &kind.admitted)))
}

/// Each kind that is looked up, after the name of its integration.
pub fn lookups() -> impl Iterator<Item = (&'static str, &'static LookedUp)> {
    integrations::ALL.iter().flat_map(|it| it.lookups.iter().map(|kind| (it.name, kind)))
}

/// The JSON schema of the settings, with each one's description and default.
pub fn settings_schema() -> Schema {
    schemars::schema_for!(Settings)
}

/// The JSON schema of one profile, whose `settings` it leaves open.
pub fn profile_schema() -> Schema {
    schemars::schema_for!(Profile)
}

/// The settings that no profile can have.
pub fn top_level_only() -> impl Iterator<Item = &'static str> {
    TOP_LEVEL_ONLY.into_iter()
}
