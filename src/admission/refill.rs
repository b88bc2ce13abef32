//! What becomes of a template's filled values when the template is admitted again.

use super::draft::Draft;
use super::judge::Judged;
use super::patch::Patch;
use crate::finding::{Field, Remedy, Rule};
use crate::spark::resources::Dimension;
use crate::spark::subject::Subject;
use crate::text;
use crate::workload::annotations;
use crate::workload::filled::{Entry, Fillable, Filled};
use crate::workload::lookup::Cluster;
use crate::workload::pod::Template;

/// Equal for two templates that are sized alike, whatever the ConfigMaps that they name hold.
pub fn sizing(template: &Template) -> (Subject, Vec<String>) {
    let cluster = Cluster::blank();
    (template.read(&Filled::default(), &cluster), cluster.into_uses())
}

/// Naming another Secret changes no size that can be known, unless a filled variable overrides it.
pub fn is_sized_alike(old: &Draft<Template>, new: &Template) -> bool {
    let mut both = [sizing(&old.object), sizing(new)];
    if !old.filled.0.iter().any(|entry| matches!(entry.field, Field::Variable(_))) {
        both.iter_mut().for_each(|(subject, _)| subject.notes.hidden.clear());
    }
    let [old, new] = both;
    old == new
}

/// Where the manifest was only applied again, puts the old filled values back, so nothing rolls.
/// Either way `old` is left unfilled.
pub fn reapplied<'p>(
    unfilled: &'p mut Draft<Template>,
    old: &mut Draft<Template>,
) -> Option<Patch<'p>> {
    let position = |field: &Field| match field {
        Field::Variable(dimension) => Some((
            *dimension,
            old.object.container()?.env_position(Field::variable_name(*dimension))?,
        )),
        _ => None,
    };
    let variable_positions =
        old.filled.0.iter().filter_map(|entry| position(&entry.field)).collect();
    let old_values = old.unfill();
    if old_values.0.is_empty() || sizing(&old.object) != sizing(&unfilled.object) {
        return None;
    }
    unfilled.refill(old_values.0);
    let mut patch =
        Patch { variable_positions, annotations: Vec::new(), ..Patch::of_pod(unfilled) };
    let old_annotation =
        old.object.pod.metadata.annotations.get(annotations::FILLED).map(str::to_owned);
    patch.annotate(&unfilled.object.pod.metadata.annotations, annotations::FILLED, old_annotation);
    Some(patch)
}

/// Puts back the values that Kueue has counted, and those whose source is now hidden. Returns the
/// variables that stay out only because they would override such a source.
pub fn keep_what_cannot_follow(
    unfilled: &mut Draft<Template>,
    earlier: Filled,
    unfilled_old: Option<&Template>,
    read: &dyn Fn(&Draft<Template>) -> Subject,
) -> Vec<Field> {
    let mut removed = Vec::new();
    let Some(pod) = (!earlier.0.is_empty()).then(|| read(unfilled).pod).flatten() else {
        return removed;
    };

    for entry in earlier.0.iter().cloned() {
        let Some(dimension) =
            entry.field.dimension().filter(|_| is_vacant(&unfilled.object, &entry))
        else {
            continue;
        };
        let is_variable = matches!(entry.field, Field::Variable(_));
        // A default worker's variable and request make sense only together.
        let is_its_request =
            |other: &Entry| other.field == Field::Request(dimension) && other.replaced.is_none();
        let is_counted = pod.circumstances.counted_by.is_some()
            && (!is_variable
                || (earlier.0.iter().any(is_its_request) && pod.process.is_unset(dimension)));
        let is_stranded = pod.process.is_unknown(dimension)
            && unfilled_old.is_none_or(|old| has_same_resources(old, &unfilled.object, dimension));
        if is_stranded && is_variable && would_override(unfilled, &entry, dimension, read) {
            removed.push(entry.field);
        } else if is_counted || is_stranded {
            unfilled.refill([entry]);
        }
    }
    removed
}

fn has_same_resources(old: &Template, new: &Template, dimension: Dimension) -> bool {
    let fields = [Field::Request(dimension), Field::Limit(dimension)];
    fields.iter().all(|field| field.is_same(old.value(field), new.value(field)))
}

/// Whether the manifest leaves the field as it was before the policy wrote there.
fn is_vacant(template: &Template, entry: &Entry) -> bool {
    match entry.field {
        Field::Variable(dimension) => template.container().is_some_and(|container| {
            container.env_position(Field::variable_name(dimension)).is_none()
        }),
        _ => entry.field.is_same(template.value(&entry.field), entry.replaced.as_deref()),
    }
}

/// A variable beats `envFrom`, but loses to a flag or a spark-env.sh.
fn would_override(
    unfilled: &mut Draft<Template>,
    variable: &Entry,
    dimension: Dimension,
    read: &dyn Fn(&Draft<Template>) -> Subject,
) -> bool {
    unfilled.object.set(&variable.field, Some(&variable.value));
    let is_known = read(unfilled).pod.is_some_and(|pod| !pod.process.is_unknown(dimension));
    unfilled.object.set(&variable.field, None);
    is_known
}

pub fn report_removal(removed: &[Field], findings: &mut [Judged]) {
    let hidden = findings.iter_mut().find(|judged| judged.rule == Rule::SizeHidden);
    if let Some(judged) = hidden.filter(|_| !removed.is_empty()) {
        let names: Vec<String> = removed.iter().map(Field::to_string).collect();
        judged.finding.remedy = Remedy::Advice(format!(
            "The policy removed its {}, so as not to override that.",
            text::listed(&names)
        ));
    }
}
