//! Reads and writes a request's own JSON by address, so that every other field survives as it came.

use std::borrow::Cow;

use super::authorship::Name;
use super::embedded::{self, Place};
use super::json::{EagerPaths, Entries, Node};
use crate::properties;

const WHOLE: EagerPaths = EagerPaths(&[]);
const POD: EagerPaths =
    EagerPaths(&[("metadata", WHOLE), ("spec", EagerPaths(&[("containers", WHOLE)]))]);
const OBJECT: EagerPaths = EagerPaths(&[
    ("metadata", WHOLE),
    ("spec", EagerPaths(&[("containers", WHOLE), ("template", POD)])),
]);
const REQUEST: EagerPaths = EagerPaths(&[("object", POD)]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Key(&'static str),
    Index(usize),
    /// The first item with this `name`. Writing adds one if there is none.
    Named(&'static str),
}

/// What is found at the end of a path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Slot {
    Text(Cow<'static, str>),
    Number(&'static str),
    /// The value of the last `env` entry of this name, where it is written in place.
    Variable(&'static str),
    /// The `value` of such an entry that has a `valueFrom` too, which the API server refuses. An
    /// apply merges the one into an entry that had the other.
    Clashing(&'static str),
    /// A key in the properties file that this member holds. Its value is written on a new last
    /// line, under a comment that names the rule, and is never removed.
    Property {
        file: &'static str,
        key: &'static str,
        rule: &'static str,
    },
    /// A value in the JSON that this member holds as text.
    Embedded(&'static str, Place),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub path: Vec<Step>,
    pub slot: Slot,
}

/// `None` removes the value.
pub(crate) type Edit<'e> = (Address, Option<&'e str>);

/// An object that is opened only once something in it is asked for.
pub(crate) struct Document<'a> {
    text: &'a str,
    is_whole_request: bool,
    tree: Option<Node<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn of_object(json: &'a str) -> Self {
        Self { text: json, is_whole_request: false, tree: None }
    }

    /// The `object` of a request, for a reader that did not stop to note where that lies.
    pub(crate) fn in_request(request: &'a str) -> Self {
        Self { text: request, is_whole_request: true, tree: None }
    }

    /// The object's text, if that is at hand.
    pub(crate) fn json(&self) -> Option<&'a str> {
        (!self.is_whole_request).then_some(self.text)
    }

    fn tree(&mut self) -> Option<&mut Node<'a>> {
        if self.tree.is_none() && self.is_whole_request {
            let mut request = Node::parse(self.text, REQUEST)?;
            let object = request.at(&["object"])?;
            self.tree = Some(std::mem::replace(object, Node::Number(0)));
        } else if self.tree.is_none() {
            self.tree =
                Node::parse(self.text, OBJECT).or_else(|| serde_json::from_str(self.text).ok());
        }
        self.tree.as_mut()
    }

    pub(crate) fn get(&mut self, address: &Address) -> Option<String> {
        let parent = find(self.tree()?, &address.path)?;
        let text = match &address.slot {
            Slot::Text(key) => parent.member(key)?.text_at(&[]),
            Slot::Number(key) => parent.member(key)?.text_at(&[]).filter(|text| !text.is_empty()),
            Slot::Variable(name) => {
                let env = parent.unless_null()?.items()?;
                env.get(variable_position(env, name)?)?.clone().text_at(&["value"])
            }
            Slot::Clashing(name) => {
                let env = parent.unless_null()?.items()?;
                env.get(reference_position(env, name)?)?.clone().text_at(&["value"])
            }
            Slot::Property { file, key, .. } => {
                let file = parent.member(file)?;
                let lines = file.text_at(&[])?.0.into_owned();
                let value = properties::value(&lines, key);
                // Each write would otherwise unescape it again.
                *file = Node::String(lines);
                return value;
            }
            Slot::Embedded(key, place) => {
                return embedded::get(&parent.member(key)?.text_at(&[])?, place);
            }
        };
        text.map(|text| text.to_string())
    }

    /// Whether a variable has an entry, even one that takes its value from elsewhere.
    pub(crate) fn is_occupied(&mut self, address: &Address) -> bool {
        let Slot::Variable(name) = address.slot else { return self.get(address).is_some() };
        let env = self.tree().and_then(|tree| find(tree, &address.path)?.unless_null()?.items());
        env.is_some_and(|env| env.iter().any(|entry| is_named(entry, name)))
    }

    /// Where a variable stands in its list.
    pub(crate) fn position(&mut self, address: &Address) -> Option<usize> {
        let Slot::Variable(name) = address.slot else { return None };
        variable_position(find(self.tree()?, &address.path)?.unless_null()?.items()?, name)
    }

    /// The object's own metadata.
    pub(crate) fn metadata(&mut self) -> Option<Node<'a>> {
        self.tree()?.member("metadata").cloned()
    }

    /// The address in terms that also hold in another version of the object.
    pub(crate) fn names(&mut self, address: &Address) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        for (depth, step) in address.path.iter().enumerate() {
            names.push(match *step {
                Step::Key(key) => Name::Member(key.to_owned()),
                Step::Named(name) => Name::Item(name.to_owned()),
                Step::Index(_) => {
                    let item = find(self.tree()?, address.path.get(..=depth)?)?;
                    Name::Item(item.member("name")?.text_at(&[])?.to_string())
                }
            });
        }
        match &address.slot {
            Slot::Text(key) => names.push(Name::Member(key.to_string())),
            Slot::Number(key) | Slot::Property { file: key, .. } | Slot::Embedded(key, _) => {
                names.push(Name::Member((*key).to_owned()))
            }
            Slot::Variable(name) | Slot::Clashing(name) => {
                names.extend([Name::Item((*name).to_owned()), Name::Member("value".to_owned())]);
            }
        }
        Some(names)
    }

    /// A copy with the edits made, and then each variable in `positions` moved to its place.
    pub(crate) fn edited(
        &mut self,
        edits: &[Edit],
        positions: &[(Address, usize)],
    ) -> Option<Node<'a>> {
        let mut object = self.tree()?.clone();
        for (address, value) in edits {
            write(reach(&mut object, &address.path)?, &address.slot, *value)?;
        }
        reorder(&mut object, positions);
        Some(object)
    }
}

/// Leaves the tree as it reads.
fn find<'n, 'a>(node: &'n mut Node<'a>, path: &[Step]) -> Option<&'n mut Node<'a>> {
    path.iter().try_fold(node, |node, step| match step {
        Step::Key(key) => node.member(key),
        Step::Index(index) => node.unless_null()?.items()?.get_mut(*index),
        Step::Named(name) => {
            node.unless_null()?.items()?.iter_mut().find(|item| is_named(item, name))
        }
    })
}

/// Adds whatever is missing on the way.
fn reach<'n, 'a>(node: &'n mut Node<'a>, path: &[Step]) -> Option<&'n mut Node<'a>> {
    path.iter().try_fold(node, |node, step| match step {
        Step::Key(key) => node.at(&[key]),
        Step::Index(index) => node.items()?.get_mut(*index),
        Step::Named(name) => {
            let items = node.items()?;
            if !items.iter().any(|item| is_named(item, name)) {
                items.push(named(name, None));
            }
            items.iter_mut().find(|item| is_named(item, name))
        }
    })
}

fn write(parent: &mut Node, slot: &Slot, value: Option<&str>) -> Option<()> {
    let text = value.map(|value| Node::String(value.to_owned()));
    match slot {
        Slot::Text(key) => parent.entries()?.set(key, text),
        Slot::Number(key) => {
            parent.entries()?.set(key, value.and_then(|count| count.parse().ok()).map(Node::Number))
        }
        Slot::Variable(name) => {
            let env = parent.items()?;
            match (variable_position(env, name), text) {
                (Some(position), Some(text)) => {
                    env.get_mut(position)?.entries()?.set("value", Some(text))
                }
                (Some(position), None) => _ = env.remove(position),
                (None, Some(text)) => env.push(named(name, Some(text))),
                (None, None) => {}
            }
        }
        Slot::Clashing(name) => {
            let env = parent.items()?;
            let position = reference_position(env, name)?;
            env.get_mut(position)?.entries()?.set("value", text);
        }
        Slot::Property { file, key, rule } => {
            let mut lines = parent.member(file)?.text_at(&[])?.to_string();
            properties::append(&mut lines, &format!("spark-sizing: {rule}"), key, value?);
            parent.entries()?.set(file, Some(Node::String(lines)));
        }
        Slot::Embedded(key, place) => {
            let json = embedded::set(&parent.text_at(&[key])?, place, value)?;
            parent.entries()?.set(key, (json != "[]").then_some(Node::String(json)));
        }
    }
    Some(())
}

/// The variables are all in one list.
fn reorder(object: &mut Node, positions: &[(Address, usize)]) -> Option<()> {
    let env = find(object, &positions.first()?.0.path)?.items()?;
    let mut taken = Vec::new();
    for (address, wanted) in positions {
        let Slot::Variable(name) = address.slot else { continue };
        let Some(position) = variable_position(env, name) else { continue };
        let order = taken.partition_point(|(earlier, _)| earlier < wanted);
        taken.insert(order, (*wanted, env.remove(position)));
    }
    for (wanted, entry) in taken {
        env.insert(wanted.min(env.len()), entry);
    }
    Some(())
}

fn named<'a>(name: &str, value: Option<Node<'a>>) -> Node<'a> {
    let mut entries = Entries(vec![("name".into(), Node::String(name.to_owned()))]);
    entries.set("value", value);
    Node::Object(entries)
}

fn is_named(item: &Node, name: &str) -> bool {
    item.raw().is_none_or(|raw| raw.contains(name))
        && item.clone().text_at(&["name"]).is_some_and(|text| text == name)
}

/// The last entry of a name, and whether it is written in place.
fn last_entry(env: &[Node], name: &str) -> Option<(usize, bool)> {
    let position = env.iter().rposition(|entry| is_named(entry, name))?;
    Some((position, env.get(position)?.clone().at(&["valueFrom"])?.raw() == Some("null")))
}

fn variable_position(env: &[Node], name: &str) -> Option<usize> {
    last_entry(env, name).and_then(|(position, is_literal)| is_literal.then_some(position))
}

fn reference_position(env: &[Node], name: &str) -> Option<usize> {
    last_entry(env, name).and_then(|(position, is_literal)| (!is_literal).then_some(position))
}
