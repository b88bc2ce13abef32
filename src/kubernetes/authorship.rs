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

/// One entry of `managedFields`.
pub(crate) struct Manager<'a> {
    name: Option<String>,
    has_applied: bool,
    fields: Node<'a>,
}

impl<'a> Manager<'a> {
    pub(crate) fn all(metadata: &mut Node<'a>) -> Vec<Self> {
        let manager = |entry: &mut Node<'a>| {
            let has_applied = text_of(entry, "operation").is_some_and(|it| it == "Apply");
            let name = text_of(entry, "manager");
            Some(Self { name, has_applied, fields: entry.member("fieldsV1")?.clone() })
        };
        let entries = metadata.member("managedFields").and_then(Node::items);
        entries.into_iter().flatten().filter_map(manager).collect()
    }

    /// Those that have applied a manifest server-side. One that only updates owns whatever it
    /// changed, and so also what a webhook once wrote and `kubectl rollout undo` brought back.
    pub(crate) fn appliers(metadata: &mut Node<'a>) -> Vec<Self> {
        Self::all(metadata).into_iter().filter(|manager| manager.has_applied).collect()
    }

    pub(crate) fn is(&self, sender: &Sender) -> bool {
        self.name.is_some() && self.name == sender.field_manager()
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
