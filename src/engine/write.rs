//! Turns the draft of an admitted object into its patch.

use super::draft::Draft;
use super::judge::{Disposition, RuleResult};
use super::{hold, word};
use crate::kubernetes::Node;
use crate::model::{Lifecycle, Patching, Workload, annotations};

/// `None` where there is nothing to write.
pub(super) fn patched<'a>(
    draft: &mut Draft<'a, '_>,
    workload: &Workload,
    findings: &[RuleResult],
) -> Option<Node<'a>> {
    let target = workload.target.as_ref()?;
    match target.patching {
        Patching::Later | Patching::Never => None,
        Patching::Always => draft.patched(),
        Patching::Once if target.conf.is_some() => draft.has_edits().then(|| draft.patched())?,
        // Nobody sees the warnings that are sent to a controller or to Spark.
        Patching::Once => {
            draft.annotate(annotations::WARNINGS, word::summary(findings, Disposition::Warned));
            let hold = hold::wanted_by(findings);
            if hold.is_none() && !workload.remarks.has_stray_label {
                return draft.patched();
            }
            let mut pod = draft.whole()?;
            hold::write(&mut pod, hold).map(|()| pod)
        }
    }
}

/// Whether the draft has filled values that a mutating policy would derive again.
pub(super) fn holds_filled_template(draft: &Draft, workload: &Workload) -> bool {
    let is_followed = workload.target.as_ref().is_some_and(|it| it.patching == Patching::Always);
    is_followed
        && draft.is_filled()
        && workload.lifecycle == Lifecycle::New
        && workload.observed().is_some()
}
