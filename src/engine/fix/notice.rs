//! Tells a job's author of a cap. `spark-submit` prints no warning, and an operator passes none on.

use crate::engine::draft::Draft;
use crate::engine::judge::RuleResult;
use crate::model::{Change, ConfKey, ConfPlace, Field, Workload};

/// Writes the notices of the cap among the fixes that were `made`, if there is one.
pub(super) fn write(draft: &mut Draft, workload: &Workload, made: &[RuleResult]) {
    let is_cap = |it: &&Change| it.field.conf_key().is_some_and(ConfKey::is_maximum);
    let cap = made
        .iter()
        .rev()
        .find_map(|fix| Some((fix.rule.id, fix.finding.changes().iter().find(is_cap)?)));
    let Some((rule, Change { value: most, .. })) = cap else { return };
    // A conf that a program has reviewed is its author's own file, where a notice would go stale.
    let is_file = matches!(workload.conf_place(), Some(ConfPlace::Properties { .. }))
        && draft.reader.context.caller.is_none()
        && draft.object_metadata().is_none_or(|mut it| it.member("ownerReferences").is_none());
    if is_file {
        return;
    }
    let value = format!("spark-sizing capped this job at {most} executors (rule {rule})");
    for field in ConfKey::NOTICES.map(Field::Conf) {
        draft.write(&Change { field, value: value.clone() }, rule);
    }
}
