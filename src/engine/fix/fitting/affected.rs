//! The pods that a fix to an object would change, and those that they would replace.

use crate::engine::draft::Draft;
use crate::kubernetes::{Footprint, Rollout, json};
use crate::model::{Pod, Workload};
use crate::rules::support::Affected;

pub(crate) fn by_fix(draft: &mut Draft, workload: &Workload, pod: &Pod) -> Affected {
    let root = workload.target.as_ref().map(|target| target.root).unwrap_or_default();
    let footprint =
        |json| Footprint::read(json::raw_at(json, root).unwrap_or_default(), &pod.container);
    let json = draft.json().unwrap_or_default();
    let (unfixed, rollout) = (footprint(&json), Rollout::of(&json));
    let count = match workload.replicas_total() {
        _ if workload.is_replica() => None,
        _ if rollout.follows_nodes() => rollout.nodes(),
        replicas => Some(replicas.map_or(1, |(most, _)| most.max(1))),
    };

    // An object in a dump is already counted in its quota.
    let is_dumped = draft.reader.sender.is_audit() && rollout.is_stored();
    let old = draft.reader.old_object.or(is_dumped.then_some(&json));
    let replaced = old.map(|old| {
        let (updated, older) = Rollout::of(old).pods();
        let present = footprint(old);
        // An earlier template is not shown, and may have had none of the filled values.
        let earlier = present.with_main(present.main.least(unfixed.main));
        vec![(present, updated), (earlier, older)]
    });
    let surges = old.is_some() && rollout.surges();
    Affected { unfixed, count, surges, replaced: replaced.unwrap_or_default() }
}
