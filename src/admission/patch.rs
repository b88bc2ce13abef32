//! Writes edits into the request's own JSON, so that every other field survives as it came.

use super::draft::Draft;
use crate::finding::Field;
use crate::json::{Entries, Node, Outline};
use crate::spark::resources::Dimension;
use crate::workload::annotations;
use crate::workload::filled::{Fillable, Filled};
use crate::workload::pod::Template;

const WHOLE: Outline = Outline(&[]);
const POD: Outline = Outline(&[("metadata", WHOLE), ("spec", Outline(&[("containers", WHOLE)]))]);
const HOLDER: Outline = Outline(&[("spec", Outline(&[("template", POD)]))]);
const OF_POD: Outline = Outline(&[("request", Outline(&[("object", POD)]))]);
const OF_TEMPLATE: Outline = Outline(&[("request", Outline(&[("object", HOLDER)]))]);

#[derive(Default)]
pub struct Patch<'p> {
    /// From the object to the pod or group that is edited.
    pub root: &'p [&'p str],
    pub container: usize,
    pub edits: Vec<(&'p Field, Option<&'p str>)>,
    /// `None` removes one.
    pub annotations: Vec<(&'static str, Option<String>)>,
    /// Where the old template had its variables. Their order is part of a template's revision.
    pub variable_positions: Vec<(Dimension, usize)>,
}

impl<'p> Patch<'p> {
    /// The draft's edits, and the record of what is filled if that is out of date.
    pub fn of<T: Fillable>(draft: &'p Draft<T>) -> Self {
        let mut patch = Self { edits: draft.edits(), ..Self::default() };
        let has_lost_an_entry =
            Filled::recorded(draft.object.metadata()).0.len() > draft.filled.0.len();
        if !patch.edits.is_empty() || has_lost_an_entry {
            patch.annotate(
                &draft.object.metadata().annotations,
                annotations::FILLED,
                draft.filled.annotation(),
            );
        }
        patch
    }

    pub fn of_pod(draft: &'p Draft<Template>) -> Self {
        let root: &[&str] = if draft.object.is_template { &["spec", "template"] } else { &[] };
        Self { root, container: draft.object.recognised.container, ..Self::of(draft) }
    }

    /// Adds an annotation to write, unless the object already has it so.
    pub fn annotate(&mut self, current: &Entries, key: &'static str, value: Option<String>) {
        if current.get(key) != value.as_deref() {
            self.annotations.push((key, value));
        }
    }

    /// The whole patched object, or `None` where there is nothing to write.
    pub fn apply(self, payload: &str) -> Option<Node<'_>> {
        if self.edits.is_empty() && self.annotations.is_empty() {
            return None;
        }
        let mut review =
            Node::parse(payload, if self.root.is_empty() { OF_POD } else { OF_TEMPLATE })?;
        let mut object = std::mem::replace(review.at(&["request", "object"])?, Node::Number(0));
        let root = object.at(self.root)?;
        for (field, value) in &self.edits {
            self.write(root, field, *value)?;
        }
        self.restore_variable_order(root);
        for (key, value) in self.annotations {
            root.at(&["metadata", "annotations"])?.entries()?.set(key, value.map(Node::String));
        }
        Some(object)
    }

    fn write(&self, root: &mut Node, field: &Field, value: Option<&str>) -> Option<()> {
        let text = value.map(|value| Node::String(value.to_owned()));
        match field {
            Field::Request(dimension) => self
                .container(root)?
                .at(&["resources", "requests"])?
                .entries()?
                .set(dimension.key(), text),
            Field::Limit(dimension) => self
                .container(root)?
                .at(&["resources", "limits"])?
                .entries()?
                .set(dimension.key(), text),
            Field::MinResource(name) => {
                root.at(&["spec", "minResources"])?.entries()?.set(name, text)
            }
            Field::MinMember => root
                .at(&["spec"])?
                .entries()?
                .set("minMember", value.and_then(|count| count.parse().ok()).map(Node::Number)),
            Field::Variable(dimension) => {
                let env = self.env(root)?;
                match (position(env, *dimension), text) {
                    (Some(position), Some(text)) => {
                        env.get_mut(position)?.entries()?.set("value", Some(text))
                    }
                    (Some(position), None) => _ = env.remove(position),
                    (None, text) => {
                        let name = Node::String(Field::variable_name(*dimension).to_owned());
                        env.push(Node::Object(Entries(vec![
                            ("name".into(), name),
                            ("value".into(), text?),
                        ])));
                    }
                }
            }
        }
        Some(())
    }

    fn restore_variable_order(&self, root: &mut Node) -> Option<()> {
        if self.variable_positions.is_empty() {
            return None;
        }
        let env = self.env(root)?;
        let mut take = |(dimension, wanted): &(Dimension, usize)| {
            Some((*wanted, env.remove(position(env, *dimension)?)))
        };
        let mut taken: Vec<_> = self.variable_positions.iter().filter_map(&mut take).collect();
        if taken.first().map(|(wanted, _)| *wanted) > taken.last().map(|(wanted, _)| *wanted) {
            taken.reverse();
        }
        for (wanted, entry) in taken {
            env.insert(wanted.min(env.len()), entry);
        }
        Some(())
    }

    fn container<'n, 'a>(&self, root: &'n mut Node<'a>) -> Option<&'n mut Node<'a>> {
        root.at(&["spec", "containers"])?.items()?.get_mut(self.container)
    }

    fn env<'n, 'a>(&self, root: &'n mut Node<'a>) -> Option<&'n mut Vec<Node<'a>>> {
        self.container(root)?.at(&["env"])?.items()
    }
}

/// The last entry for this dimension's variable that holds its value in place.
fn position(env: &[Node], dimension: Dimension) -> Option<usize> {
    let name = Field::variable_name(dimension);
    let is_candidate = |entry: &Node| entry.raw().is_none_or(|raw| raw.contains(name));
    let position = env.iter().rposition(|entry| {
        is_candidate(entry) && entry.clone().text_at(&["name"]).is_some_and(|text| text == name)
    })?;
    (env.get(position)?.clone().at(&["valueFrom"])?.raw() == Some("null")).then_some(position)
}
