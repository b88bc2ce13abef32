//! The pods that a fix changes, and why a namespace would refuse them.

use crate::kubernetes::Footprint;

/// The pods that a fix changes, as they are without it.
#[derive(Default)]
pub(crate) struct Affected {
    pub unfixed: Footprint,
    /// `None` where it cannot be known.
    pub count: Option<u64>,
    /// A new pod must fit beside all the old ones.
    pub surges: bool,
    /// The pods that they replace, whose share of a quota comes free, and how many of each.
    pub replaced: Vec<(Footprint, u64)>,
}

/// Why the API server would refuse a pod.
#[derive(Clone)]
pub(crate) struct Objection {
    /// It names the bound, and both figures.
    pub reason: String,
    pub wanted: String,
    pub allowed: String,
}
