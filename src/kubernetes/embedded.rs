//! A JSON list of named items, held as text in an annotation. Whatever is not written survives.
//!
//! Go reads such text, and takes a member's name in any letter case.

use super::json::{Entries, Node};

/// `member` of the item called `item`: a number, or with `key` one text in a map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub item: String,
    pub member: &'static str,
    pub key: Option<String>,
}

/// `None` for text that is no list. Empty text is an empty one.
pub(crate) fn items(text: &str) -> Option<Vec<Node<'_>>> {
    serde_json::from_str(if text.is_empty() { "[]" } else { text }).ok()
}

pub(crate) fn member<'n, 'a>(item: &'n mut Node<'a>, name: &str) -> Option<&'n mut Node<'a>> {
    let members = item.unless_null()?.entries()?.0.iter_mut();
    members.rev().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn position(items: &mut [Node], name: &str) -> Option<usize> {
    let name_of =
        |item: &Node| member(&mut item.clone(), "name")?.text_at(&[]).map(|it| it == name);
    items.iter().position(|item| name_of(item) == Some(true))
}

pub(crate) fn get(text: &str, place: &Place) -> Option<String> {
    let mut items = items(text)?;
    let index = position(&mut items, &place.item)?;
    let value = member(items.get_mut(index)?, place.member)?;
    let value = match &place.key {
        Some(key) => value.member(key)?,
        None => value,
    };
    value.text_at(&[]).map(|text| text.to_string()).filter(|text| !text.is_empty())
}

/// The text with this value written, or with `None` removed. An item comes with its first value,
/// and goes with its last.
pub(crate) fn set(text: &str, place: &Place, value: Option<&str>) -> Option<String> {
    let mut items = items(text)?;
    let index = position(&mut items, &place.item).unwrap_or(items.len());
    if index == items.len() {
        items.push(Node::Object(Entries(vec![("name".into(), Node::String(place.item.clone()))])));
    }
    let members = items.get_mut(index)?.entries()?;
    let spelling = members.0.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case(place.member));
    let name = spelling.map_or(place.member, |(key, _)| key).to_owned();
    let written = match &place.key {
        None => value.and_then(|count| count.parse().ok()).map(Node::Number),
        Some(key) => {
            let mut map = members.value(&name).cloned().unwrap_or(Node::Object(Entries::default()));
            map.entries()?.set(key, value.map(|text| Node::String(text.to_owned())));
            (!map.entries()?.0.is_empty()).then_some(map)
        }
    };
    members.set(&name, written);
    if members.0.len() == 1 {
        items.remove(index);
    }
    serde_json::to_string(&items).ok()
}
