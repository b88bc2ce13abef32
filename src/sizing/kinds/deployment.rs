//! A Deployment or a DaemonSet, whose pods a queue counts one by one.

use super::{ObjectKind, leftovers, template};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == "apps" && matches!(kind, "Deployment" | "DaemonSet"),
    read: |json, context| template::read(json, false, context),
    leftovers: Some(|new, old| leftovers::find(new, old, false)),
    ..template::HOLDER
};
