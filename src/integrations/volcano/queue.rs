//! The Queue that a group ends up in, and the most that it can ever give.

use crate::kubernetes::json::records;
use crate::kubernetes::lookup::parsed;
use crate::kubernetes::{Entries, Kind, LookupError, Lookups, Maxima, Metadata};
use crate::model::{FailedLookup, QueueBound, QueueName};
use crate::text;
use crate::units::Quantity;
use crate::workload::pod_group::DEFAULT_QUEUE;

pub(super) const KIND: Kind = Kind { api_version: "scheduling.volcano.sh/v1beta1", kind: "Queue" };

records! {
    /// A Queue or a Namespace.
    struct View<'a> {
        metadata: Metadata<'a>,
        spec: Spec<'a>,
    }

    struct Spec<'a> {
        capability: Entries<'a>,
    }
}

pub(super) fn capability(
    queue: &QueueName,
    local: &Lookups,
    global: &Lookups,
) -> Result<QueueBound, FailedLookup> {
    let moved = moved_to(queue, local.namespace(), global);
    let name = moved.as_ref().ok().and_then(Option::as_ref).unwrap_or(&queue.name);
    let fetched = global.object(KIND, name);
    let view: View = parsed(&fetched).map_err(|error| FailedLookup(KIND, name.clone(), error))?;
    let mut total = Maxima::read(view.spec.capability.iter());
    // Volcano takes zero as no bound.
    total.0.retain(|(_, most)| *most > Quantity::ZERO);
    let title = format!("the capability of Queue {}", text::quoted(name));
    Ok(QueueBound { title, total, one_set: Maxima::default(), is_sure: moved.is_ok() })
}

/// After this policy, Volcano's webhook moves a new group from the default queue to its Namespace's.
fn moved_to(
    queue: &QueueName,
    namespace: &str,
    global: &Lookups,
) -> Result<Option<String>, LookupError> {
    if !queue.may_move || queue.name != DEFAULT_QUEUE {
        return Ok(None);
    }
    match parsed::<View>(&global.object(Kind::NAMESPACE, namespace)) {
        Ok(view) => {
            Ok(view.metadata.annotations.get("scheduling.volcano.sh/queue-name").map(str::to_owned))
        }
        Err(LookupError::NotFound) => Ok(None),
        Err(error) => Err(error),
    }
}
