//! An object whose fields have the wrong types: denied if it is Spark's, and untouched if not.

use super::fix::unenforced;
use super::judge;
use super::outcome::Outcome;
use super::request::Request;
use crate::kubernetes::Node;
use crate::model::Workload;
use crate::reading::Notes;
use crate::rules::support::Trigger;
use crate::workload::{ObjectKind, RequestContext};

pub(crate) fn review<'a>(
    kind: &ObjectKind,
    request: &Request,
    cause: &str,
    context: &RequestContext,
) -> Result<Outcome<'a>, String> {
    let node = |json| serde_json::from_str::<Node>(json?).ok();
    let Some(mut object) = node(request.object_json()) else { return Ok(Outcome::default()) };
    let is_left_alone =
        node(request.old_object).is_some_and(|mut old| is_left_alone(kind, &mut object, &mut old));
    if is_left_alone || !(kind.is_sparks)(&mut object, &context.peers) {
        return Ok(Outcome::default());
    }
    let mut notes = Notes::default();
    notes.fault(
        format!("this {} is malformed: {cause}", request.kind_name()),
        "Correct that field.",
    );
    let workload = Workload::of_notes(notes);
    let settings = context.parsed()?;
    let mut findings = judge::judge(&workload, &[Trigger::Sizes], settings);
    if !settings.enforce {
        unenforced::soften(&mut findings);
    }
    Ok(Outcome { workloads: vec![workload], findings, patched: None })
}

fn is_left_alone(kind: &ObjectKind, new: &mut Node, old: &mut Node) -> bool {
    new.text_at(&["metadata", "deletionTimestamp"]).is_some_and(|time| !time.is_empty())
        || (kind.has_started)(old)
        || new.at(kind.sized_by).and_then(|node| node.raw())
            == old.at(kind.sized_by).and_then(|node| node.raw())
}
