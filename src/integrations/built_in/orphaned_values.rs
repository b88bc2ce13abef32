//! Where the filled values are in a template that is no longer recognised as Spark's.

use crate::kubernetes::{Container, PodObject, Step, json};
use crate::model::{Entry, Field, Filled, OrphanedValues, PatchTarget, Patching};
use crate::reading::Notes;
use crate::workload::Peers;
use crate::workload::pod_spec::recognise;

/// `None` where the old template has no filled value, or the new one lacks its container.
pub(super) fn find(
    new: &str,
    old: &str,
    is_counted_once: bool,
    peers: &Peers,
) -> Option<OrphanedValues> {
    // The views of a large object are too large to hold two.
    let (name, old, was_queued) = {
        let object: PodObject = json::read(old)?;
        let template = object.spec.template.as_ref()?;
        let index = filled_container(template)?;
        let name = template.spec.containers.get(index)?.name.to_string();
        (name, target(template, index), peers.holding(&object).is_some())
    };
    let object: PodObject = json::read(new)?;
    let metadata = &object.metadata;
    let template =
        object.spec.template.as_ref().filter(|_| metadata.deletion_timestamp.is_none())?;
    let index = template.spec.containers.iter().position(|container| container.name == &*name)?;
    let is_counted = is_counted_once && was_queued && peers.holding(&object).is_some();
    Some(OrphanedValues { new: target(template, index), old, is_counted })
}

fn target(template: &PodObject, container: usize) -> PatchTarget {
    let container = Some(Step::Index(container));
    PatchTarget { container, ..PatchTarget::new(TEMPLATE, Patching::Always, &template.metadata) }
}

/// The record names no container, so it is Spark's, or else the only one that has all its values.
fn filled_container(template: &PodObject) -> Option<usize> {
    let Filled(entries) =
        Some(Filled::recorded(&template.metadata)).filter(|it| !it.0.is_empty())?;
    if let Some(recognised) = recognise::recognise(template, &mut Notes::default()) {
        return Some(recognised.container);
    }
    let containers = template.spec.containers.iter().enumerate();
    let mut holders = containers.filter(|(_, it)| entries.iter().all(|entry| holds(it, entry)));
    let (index, _) = holders.next()?;
    holders.next().is_none().then_some(index)
}

fn holds(container: &Container, Entry { field, value, .. }: &Entry) -> bool {
    let actual = match field {
        Field::Variable(dimension) => container.literal_env(Field::variable_name(*dimension)),
        Field::Request(dimension) => container.resources.requests.get(dimension.key()),
        Field::Limit(dimension) => container.resources.limits.get(dimension.key()),
        _ => None,
    };
    field.is_same(actual, Some(value))
}

pub(crate) const TEMPLATE: &[&str] = &["spec", "template"];
