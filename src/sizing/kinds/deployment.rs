//! A Deployment or a DaemonSet, whose pods a queue counts one by one.

use super::context::parse;
use super::{ObjectKind, template};

pub(crate) static KIND: ObjectKind = ObjectKind {
    is_named: |group, kind| group == "apps" && matches!(kind, "Deployment" | "DaemonSet"),
    read: |json, context| template::read(&parse(json)?, false, context),
    ..template::HOLDER
};
