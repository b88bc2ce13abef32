//! Who sent a request, and which of its object's values a manifest states.
//!
//! An object does not show whether a value was applied or only left standing. Two things do: the
//! manifest that a client-side apply saves in an annotation, and the fields that a server-side apply
//! owns in `managedFields`.

use super::json::{Entries, Node};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Parts of the request's envelope, left as JSON since few requests need them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sender<'a> {
    pub user_info: Option<&'a str>,
    pub options: Option<&'a str>,
}

impl Sender<'_> {
    /// The API server always names a user. Kubewarden's audit scanner, which sends stored objects
    /// as if they were being created, names none.
    pub(crate) fn is_audit(&self) -> bool {
        text_in(self.user_info, "username").is_none()
    }

    fn field_manager(&self) -> Option<String> {
        text_in(self.options, "fieldManager")
    }
}

fn text_in(json: Option<&str>, key: &str) -> Option<String> {
    let mut node: Node = serde_json::from_str(json?).ok()?;
    text_of(&mut node, key).filter(|text| !text.is_empty())
}

fn text_of(node: &mut Node, key: &str) -> Option<String> {
    Some(node.member(key)?.text_at(&[])?.to_string())
}

/// One step to a value. Unlike a position, a name finds an item in a manifest too.
pub(crate) enum Name {
    Member(String),
    Item(String),
}

/// The text of the manifest that was last applied client-side.
pub(crate) fn last_applied(metadata: &mut Node) -> Option<String> {
    text_of(metadata.member("annotations")?, LAST_APPLIED)
}

pub(crate) fn value_in(manifest: &mut Node, path: &[Name]) -> Option<String> {
    let found = path.iter().try_fold(manifest, |node, name| match name {
        Name::Member(key) => node.member(key),
        Name::Item(name) => node.items()?.iter_mut().rev().find_map(|item| {
            let is_it = text_of(item, "name").as_ref() == Some(name);
            is_it.then_some(item)
        }),
    });
    Some(found?.text_at(&[])?.to_string())
}

/// A manager that has applied a manifest server-side.
pub(crate) struct Applier<'a> {
    /// Whether this request is its own.
    pub is_sender: bool,
    fields: Node<'a>,
}

impl<'a> Applier<'a> {
    /// A manager that only updates is left out. It owns whatever it changed, and so also what a
    /// webhook once wrote and `kubectl rollout undo` brought back.
    pub(crate) fn all(metadata: &mut Node<'a>, sender: &Sender) -> Vec<Self> {
        let applier = |entry: &mut Node<'a>| {
            text_of(entry, "operation").filter(|operation| operation == "Apply")?;
            let is_sender = Some(text_of(entry, "manager")?) == sender.field_manager();
            Some(Self { is_sender, fields: entry.member("fieldsV1")?.clone() })
        };
        let entries = metadata.member("managedFields").and_then(Node::items);
        entries.into_iter().flatten().filter_map(applier).collect()
    }

    pub(crate) fn owns(&mut self, path: &[Name]) -> bool {
        let key = |name: &Name| match name {
            Name::Member(key) => Some(format!("f:{key}")),
            Name::Item(name) => {
                let item = Entries(vec![("name".into(), Node::String(name.clone()))]);
                Some(format!("k:{}", serde_json::to_string(&item).ok()?))
            }
        };
        path.iter().try_fold(&mut self.fields, |node, name| node.member(&key(name)?)).is_some()
    }
}
