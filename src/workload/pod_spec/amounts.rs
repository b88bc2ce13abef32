//! Reads the Spark container's request and limit.

use crate::kubernetes::{Container, Dimension, Entries, PodObject, Requirements, requests};
use crate::model::{Amount, Field, Filled, RequestAndLimit};
use crate::reading::Notes;
use crate::text;
use crate::units::Quantity;

/// Koordinator moves a container's CPU and memory to names that start so, with CPU in millicores.
const RENAMINGS: [&str; 2] = ["kubernetes.io/batch-", "kubernetes.io/mid-"];

pub(crate) fn read(
    pod: &PodObject,
    container: &Container,
    dimension: Dimension,
    filled: &Filled,
    notes: &mut Notes,
) -> RequestAndLimit {
    let usual = under_usual_name(pod, container, dimension, filled, notes);
    let is_stated = usual.is_unreadable || usual.requested().is_some_and(|it| !it.is_defaulted);
    let renamed = |renaming| renamed(&container.resources, renaming, dimension);
    if is_stated { usual } else { RENAMINGS.into_iter().find_map(renamed).unwrap_or(usual) }
}

fn renamed(
    resources: &Requirements,
    renaming: &'static str,
    dimension: Dimension,
) -> Option<RequestAndLimit> {
    let amount = |entries: &Entries| {
        let is_it = |(name, _): &(&str, &str)| name.strip_prefix(renaming) == Some(dimension.key());
        let stated = Quantity::parse(entries.iter().find(is_it)?.1).ok()?;
        let value = match dimension {
            Dimension::Cpu => Quantity::from_millis(stated.ceil_units().into()),
            Dimension::Memory => stated,
        };
        Some(Amount::of(dimension, value))
    };
    let (request, limit) = (amount(&resources.requests), amount(&resources.limits));
    Some(RequestAndLimit { request, limit, renaming: Some(renaming), ..Default::default() })
        .filter(|amounts| !amounts.is_empty())
}

fn under_usual_name(
    pod: &PodObject,
    container: &Container,
    dimension: Dimension,
    filled: &Filled,
    notes: &mut Notes,
) -> RequestAndLimit {
    let key = dimension.key();
    let states = |resources: &&Requirements| resources.states(key);
    let pod_level = pod.spec.resources.as_ref().filter(states);
    // A container with nothing of its own lives within the pod's.
    let resources =
        Some(&container.resources).filter(states).or(pod_level).unwrap_or(&container.resources);
    let mut is_unreadable = false;
    let mut amount = |entries: &Entries, side: &str, field: Field| {
        let text = entries.get(key)?;
        let value = requests::quantity(&field, text, notes);
        is_unreadable |= value.is_none();
        Some(Amount {
            value: value?,
            text: text::name(text),
            is_defaulted: requests::is_defaulted(pod, container, key, side),
            is_filled: filled.holds(&field, Some(text)),
            setting: None,
        })
    };
    let request = amount(&resources.requests, "request", Field::Request(dimension));
    let limit = amount(&resources.limits, "limit", Field::Limit(dimension));
    if is_unreadable {
        return RequestAndLimit::unreadable();
    }
    RequestAndLimit { request, limit, is_bound_by_pod: pod_level.is_some(), ..Default::default() }
}
