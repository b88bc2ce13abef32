//! The `/scale` subresource, which shows no template. The engine judges it as an update of its workload.

use super::pod;
use crate::workload::signs;
use crate::workload::{Admitted, Condition, ObjectKind, Patched};

const ADMITTED: Admitted = Admitted {
    api_version: "apps/v1",
    kind: "StatefulSet",
    resource: "statefulsets/scale",
    operations: &["UPDATE"],
    patched: Patched::Never,
    conditions: &[&CONDITION],
    ..pod::ADMITTED
};

pub(super) static OF_STATEFUL_SET: ObjectKind = ObjectKind::new(ADMITTED, |_, _| Ok(None));
pub(super) static OF_DEPLOYMENT: ObjectKind = ObjectKind::new(
    Admitted { kind: "Deployment", resource: "deployments/scale", ..ADMITTED },
    |_, _| Ok(None),
);

/// A Scale shows only its workload's name and selector.
static CONDITION: Condition = Condition {
    name: "no-scale-but-a-possible-sparks-growth",
    expression: || {
        let labels = signs::role_labels().filter(|label| !label.contains("spark"));
        let words: Vec<_> = ["spark", "worker"].into_iter().chain(labels).collect();
        format!(
            "request.kind.kind != 'Scale' \
             || (object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0) \
             && [object.metadata.name, object.?status.?selector.orValue('')] \
             .exists(text, text.matches('(?i){}')))",
            words.join("|")
        )
    },
};
