//! A value that a manifest states is that person's, even where it equals what was filled.

use crate::engine::draft::Draft;
use crate::kubernetes::{Manager, Node, Sender, authorship};
use crate::model::{Entry, Filled};

/// Strikes the stated values from the draft's record.
///
/// A manifest that holds the record too, as `check --fix` and `kubectl get` write it, itself says
/// that those values are the policy's.
pub(crate) fn release(draft: &mut Draft, sender: &Sender) {
    let Some(record_path) = draft.is_filled().then(|| draft.record_path()).flatten() else {
        return;
    };
    let Some(mut metadata) = draft.object_metadata() else { return };

    let last_applied = authorship::last_applied(&mut metadata).unwrap_or_default();
    let mut manifest = serde_json::from_str::<Node>(&last_applied).ok();
    let mut applied = |path: &[_]| authorship::value_in(manifest.as_mut()?, path);
    let disclaimed = applied(&record_path).as_deref().map(Filled::parse).unwrap_or_default();

    let mut appliers = Manager::appliers(&mut metadata);
    appliers.retain_mut(|applier| !applier.owns(&record_path));

    for entry in std::mem::take(&mut draft.filled).0 {
        let Entry { field, value, replaced } = &entry;
        let path = draft.path(field).unwrap_or_default();
        let is_in_manifest = field.is_same(applied(&path).as_deref(), Some(value))
            && !disclaimed.holds(field, Some(value));
        // An applier goes on owning a field whose value the policy replaced. Only in its own
        // request is the value there sure to be the one that it applied.
        let is_owned = appliers
            .iter_mut()
            .any(|applier| (applier.is(sender) || replaced.is_none()) && applier.owns(&path));
        if !is_in_manifest && !is_owned {
            draft.filled.0.push(entry);
        }
    }
}
