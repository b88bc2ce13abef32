//! What the policy would do to a stored workload's next pods.

use std::collections::{HashMap, HashSet};

use spark_sizing_policy::{Status, Verdict};

use crate::admission::{Admission, admit};
use crate::input::item::Item;
use crate::offline::Offline;
use crate::policy::Policies;
use crate::problem::shown;
use crate::report::{Consequence, Report, Restart};

/// A stored template is not admitted again when a pod is replaced, so only its pod is judged.
pub fn of(
    item: &Item,
    own: &Verdict,
    policies: &Policies,
    offline: &Offline,
) -> Option<Box<Consequence>> {
    let is_running =
        item.is_stored() && !item.has_ended() && item.outline()["spec"]["replicas"] != 0;
    if !is_running || ["ConfigMap", "PodGroup"].contains(&item.kind()) {
        return None;
    }
    let replica = item.next_replica().map(|pod| admit(&pod, policies, offline));
    let verdict = match &replica {
        Some(Admission::Judged(verdict, _)) => verdict,
        Some(_) => return None,
        None => own,
    };
    let status = verdict.status();
    let findings = verdict.findings().filter(|finding| finding.status() == status);
    (status >= Status::Fixed).then(|| Consequence { status, findings: findings.collect() }.into())
}

/// One for each workload, with its gravest consequence.
pub fn gather(report: &Report) -> Vec<Restart> {
    let objects = &report.objects;
    let present: HashSet<_> =
        objects.iter().filter_map(|object| object.keys.own.as_ref()).collect();
    let (mut restarts, mut places) = (Vec::<Restart>::new(), HashMap::new());
    for (index, object) in objects.iter().enumerate() {
        let Some(consequence) = &object.restart else { continue };
        let application = &report.applications[object.application];
        let workload = match (object.kind.as_str(), object.keys.holder()) {
            ("Pod", Some(holder)) if present.contains(holder) => continue,
            ("Pod", Some([_, kind, name])) => shown(format_args!("{kind} {name}")),
            ("Pod", None) if application.members.len() > 1 => {
                format!("pods of {}", application.name)
            }
            (kind, _) => format!("{kind} {}", object.name),
        };
        let place = *places.entry((object.application, workload.clone())).or_insert(restarts.len());
        let restart = Restart { workload, status: consequence.status, object: index };
        match restarts.get_mut(place) {
            Some(known) if known.status < restart.status => *known = restart,
            Some(_) => {}
            None => restarts.push(restart),
        }
    }
    restarts.sort_by_key(|restart| std::cmp::Reverse(restart.status));
    restarts
}
