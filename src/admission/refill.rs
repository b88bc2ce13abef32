//! What becomes of a template's filled values when the template is admitted again.

use super::draft::Draft;
use super::judge::{Disposition, Judged, fix_and_judge};
use super::patch::Patch;
use crate::finding::{Field, Gravity, Remedy, Rule};
use crate::settings::Settings;
use crate::spark::pod::SparkPod;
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
    unfilled_old: Option<&Draft<Template>>,
    read: &dyn Fn(&Draft<Template>) -> Subject,
) -> Vec<Field> {
    let mut earlier = earlier.0;
    earlier.retain(|entry| is_vacant(&unfilled.object, entry));
    let is_variable = |entry: &Entry| matches!(entry.field, Field::Variable(_));
    // The downward API may read a filled limit, and is not hidden for lack of it.
    let resources: Vec<Entry> =
        earlier.iter().filter(|entry| !is_variable(entry)).cloned().collect();
    let mut removed = Vec::new();
    let Some(pod) = (!earlier.is_empty()).then(|| read_with(unfilled, &resources, read)).flatten()
    else {
        return removed;
    };
    // A variable beats `envFrom`, but loses to a flag or a spark-env.sh.
    let is_any_hidden =
        Dimension::BOTH.into_iter().any(|dimension| pod.process.is_unknown(dimension));
    let with_variables = is_any_hidden.then(|| read_with(unfilled, &earlier, read)).flatten();

    let mut kept = Vec::new();
    for entry in earlier {
        let Some(dimension) = entry.field.dimension() else { continue };
        let is_counted = pod.circumstances.counted_by.is_some()
            && goes_with_request(&entry.field, dimension, &resources, &pod);
        let is_stranded = pod.process.is_unknown(dimension)
            && unfilled_old
                .is_none_or(|old| has_same_resources(&old.object, &unfilled.object, dimension));
        let would_override = is_variable(&entry)
            && with_variables.as_ref().is_some_and(|pod| !pod.process.is_unknown(dimension));
        if is_stranded && would_override {
            removed.push(entry.field);
        } else if is_counted || is_stranded {
            kept.push(entry);
        }
    }
    unfilled.refill(kept);
    removed
}

/// For `mutate: false`: a denial for each filled value that would now be derived differently.
pub fn out_of_date(
    mut draft: Draft<Template>,
    mut old: Option<Draft<Template>>,
    read: &dyn Fn(&Draft<Template>) -> Subject,
    settings: &Settings,
) -> Vec<Judged> {
    let own = draft.unfill();
    old.iter_mut().for_each(|old| _ = old.unfill());
    keep_what_cannot_follow(&mut draft, own, old.as_ref(), read);
    let mut mutating = settings.clone();
    mutating.mutate = true;
    let (_, findings) = fix_and_judge(&mut draft, read, &mutating);
    let is_stale = |judged: &Judged| {
        judged.disposition.is_fix() && judged.finding.gravity != Gravity::Advisory
    };
    let stale = findings.into_iter().filter(is_stale);
    stale.map(|judged| Judged { disposition: Disposition::Denied, ..judged }).collect()
}

/// Whether a field is the request, or must stay as it is for as long as the request does.
fn goes_with_request(
    field: &Field,
    dimension: Dimension,
    filled: &[Entry],
    pod: &SparkPod,
) -> bool {
    let request = filled.iter().find(|entry| entry.field == Field::Request(dimension));
    match field {
        // A default worker's size.
        Field::Variable(_) => {
            request.is_some_and(|request| request.replaced.is_none())
                && pod.process.is_unset(dimension)
        }
        Field::Limit(_) => request.is_some() || pod.books(dimension).request.is_none(),
        _ => true,
    }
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

/// The pod as it would read with these values in their vacant fields.
fn read_with(
    unfilled: &mut Draft<Template>,
    entries: &[Entry],
    read: &dyn Fn(&Draft<Template>) -> Subject,
) -> Option<SparkPod> {
    entries.iter().for_each(|entry| unfilled.object.set(&entry.field, Some(&entry.value)));
    let pod = read(unfilled).pod;
    entries.iter().for_each(|entry| unfilled.object.set(&entry.field, entry.replaced.as_deref()));
    pod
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
