//! A StatefulSet, whose template a queue counts once and then lets nobody change.

use super::context::{Context, parse};
use super::{ObjectKind, Read, leftovers, template};
use crate::sizing::model::case::Case;

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == "apps" && kind == "StatefulSet",
    read,
    leftovers: Some(|new, old| leftovers::find(new, old, true)),
    ..template::HOLDER
};

fn read(json: &str, context: &Context) -> Read {
    let stored = context.stored().and_then(Case::observed);
    let was_counted = stored.is_some_and(|pod| pod.context.queued_in.is_some());
    template::read(&parse(json)?, was_counted, context)
}
