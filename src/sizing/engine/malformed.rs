//! An object whose fields have the wrong types: denied if it is Spark's, and untouched if not.

use super::request::Request;
use super::{Environment, Outcome, judge, unenforced};
use crate::sizing::kinds::ObjectKind;
use crate::sizing::kubernetes::json::Node;
use crate::sizing::model::case::Case;
use crate::sizing::reading::Notes;
use crate::sizing::rules::Judges;

pub(crate) fn review<'a>(
    kind: &ObjectKind,
    request: &Request,
    cause: &str,
    around: &Environment,
) -> Result<Outcome<'a>, String> {
    let node = |json| serde_json::from_str::<Node>(json?).ok();
    let Some(mut object) = node(request.object_json()) else { return Ok(Outcome::default()) };
    let is_left_alone =
        node(request.old_object).is_some_and(|mut old| is_left_alone(kind, &mut object, &mut old));
    if is_left_alone || !(kind.is_sparks)(&mut object) {
        return Ok(Outcome::default());
    }
    let mut notes = Notes::default();
    notes.fault(
        format!("this {} is malformed: {cause}", request.kind_name()),
        "Correct that field.",
    );
    let case = Case::of_notes(notes);
    let settings = around.parsed()?;
    let mut findings = judge::judge(&case, &[Judges::Sizes], settings);
    if !settings.enforce {
        unenforced::soften(&mut findings);
    }
    Ok(Outcome { cases: vec![case], findings, patched: None })
}

fn is_left_alone(kind: &ObjectKind, new: &mut Node, old: &mut Node) -> bool {
    new.text_at(&["metadata", "deletionTimestamp"]).is_some_and(|time| !time.is_empty())
        || (kind.has_started)(old)
        || new.at(kind.sized_by).and_then(|node| node.raw())
            == old.at(kind.sized_by).and_then(|node| node.raw())
}
