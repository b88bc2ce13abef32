//! What the policy makes of one request.

use super::judge::RuleResult;
use crate::kubernetes::Node;
use crate::model::Workload;

/// The default is that of anything that is not Spark's: accepted, untouched, in silence.
#[derive(Debug, Default)]
pub(crate) struct Outcome<'a> {
    /// What was judged, after fixes. A SparkCluster has one for each of its templates.
    pub workloads: Vec<Workload>,
    pub findings: Vec<RuleResult>,
    pub patched: Option<Node<'a>>,
}
