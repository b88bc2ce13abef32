//! A StatefulSet, whose template a queue counts once and then lets nobody change.

use super::{ObjectKind, leftovers, template};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == "apps" && kind == "StatefulSet",
    read: |json, context| template::read(json, true, context),
    leftovers: Some(|new, old| leftovers::find(new, old, true)),
    ..template::HOLDER
};
