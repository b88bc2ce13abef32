//! Where the filled values are in a template that is no longer recognised as Spark's.

use super::pod_spec::recognise;
use super::template::TEMPLATE;
use crate::sizing::kubernetes::document::Step;
use crate::sizing::kubernetes::json;
use crate::sizing::kubernetes::view::{Container, Workload};
use crate::sizing::model::field::Field;
use crate::sizing::model::filled::{Entry, Filled};
use crate::sizing::model::site::{Patching, Site};
use crate::sizing::reading::Notes;
use crate::sizing::schedulers;

pub(crate) struct Leftovers {
    pub new: Site,
    pub old: Site,
    /// A queue has counted the template's requests, and refuses any change to them.
    pub is_counted: bool,
}

/// `None` where the old template has no filled value, or the new one lacks its container.
pub(super) fn find(new: &str, old: &str, is_counted_once: bool) -> Option<Leftovers> {
    // The views of a large object are too large to hold two.
    let (name, old, was_queued) = {
        let object: Workload = json::read(old)?;
        let template = object.spec.template.as_ref()?;
        let index = filled_container(template)?;
        let name = template.spec.containers.get(index)?.name.to_string();
        (name, site(template, index), schedulers::holding(&object).is_some())
    };
    let object: Workload = json::read(new)?;
    let metadata = &object.metadata;
    let template =
        object.spec.template.as_ref().filter(|_| metadata.deletion_timestamp.is_none())?;
    let index = template.spec.containers.iter().position(|container| container.name == &*name)?;
    let is_counted = is_counted_once && was_queued && schedulers::holding(&object).is_some();
    Some(Leftovers { new: site(template, index), old, is_counted })
}

fn site(template: &Workload, container: usize) -> Site {
    let container = Some(Step::Index(container));
    Site { container, ..Site::new(TEMPLATE, Patching::Always, &template.metadata) }
}

/// The record names no container, so it is Spark's, or else the only one that has all its values.
fn filled_container(template: &Workload) -> Option<usize> {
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
