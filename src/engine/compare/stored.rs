//! The old object of an update.

use crate::engine::draft::Draft;
use crate::model::Workload;

/// The old object of an update.
pub(crate) struct Stored<'o, 'r> {
    pub workload: Workload,
    /// `None` where it says nothing of the new object's values.
    pub draft: Option<Draft<'o, 'r>>,
    /// The update replaces its pods, whatever the policy does.
    pub restarts: bool,
    pub is_resized: bool,
    /// The update leaves it reading the same ConfigMaps.
    pub keeps_sources: bool,
}
