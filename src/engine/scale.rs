//! Judges a change through `/scale` as the same update of its workload, by the cluster ceilings alone.

use super::outcome::Outcome;
use super::request::Request;
use crate::kubernetes::{Kind, Node, Text, json};
use crate::rules::ceiling;
use crate::workload::{Judged, ObjectKind, RequestContext};

pub(super) fn review<'a>(
    kind: &ObjectKind,
    request: &Request,
    context: &mut RequestContext,
) -> Result<Outcome<'a>, String> {
    let text = |json, path: &[&str]| json::read::<Text>(json::raw_at(json?, path)?);
    let replicas = |json| text(json, &["spec", "replicas"]).and_then(|it| it.parse().ok());
    let [wanted, before]: [u64; 2] =
        [request.object_json(), request.old_object].map(|json| replicas(json).unwrap_or(0));
    if wanted <= before {
        return Ok(Outcome::default());
    }
    let choice = context.choice()?;
    if choice.settings.cluster_ceilings().is_empty() && choice.possible.is_empty() {
        return Ok(Outcome::default());
    }
    let scaled = Kind { api_version: kind.admitted.api_version, kind: kind.admitted.kind };
    let name = text(request.object_json(), &["metadata", "name"]).unwrap_or_default();
    let stored = context.cluster().ok().and_then(|cluster| cluster.fetch(scaled, &name).ok());
    let with = |replicas| {
        let mut workload: Node = serde_json::from_str(stored.as_ref()?).ok()?;
        *workload.at(&["spec", "replicas"])? = Node::Number(replicas);
        serde_json::to_string(&workload).ok()
    };
    let Some((new, old)) = with(wanted).zip(with(before)) else { return Ok(Outcome::default()) };
    let mut update = request.as_update(scaled, &new, &old);
    let Some(kind) = update.judged_kind() else { return Ok(Outcome::default()) };
    context.judged = Some(Judged { kind, text: new.clone().into(), is_in_request: false });
    context.assume(None);
    let mut findings = super::review_parts(kind, &mut update, context)?.findings;
    findings.retain(|judged| *judged.rule == ceiling::RULE);
    Ok(Outcome { findings, ..Outcome::default() })
}
