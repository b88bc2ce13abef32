//! Turns one object's text into that of its patched self. Only the values that differ are written.

use std::ops::Range;

use serde_json::{Map, Value};

use super::layout::{Collection, Node, Shape, line_break, line_end, line_start};
use super::spelling;
use crate::yaml;

pub const UNKEPT: &str = "its layout has no place in which the change reads back as it should";

pub struct Edited {
    pub text: String,
    /// The anchors of what has changed.
    pub anchors: Vec<String>,
}

/// An offset in the text, and why the change cannot be made there.
pub type Refusal = (usize, String);

struct Editor<'t> {
    text: &'t str,
    is_json: bool,
    splices: Vec<(Range<usize>, String)>,
    anchors: Vec<String>,
}

type Added<'v> = Vec<(Option<&'v str>, &'v Value)>;

pub fn apply(text: &str, old: &Value, new: &Value, is_json: bool) -> Result<Edited, Refusal> {
    let layout = |text| Node::of(text, is_json).ok_or((0, UNKEPT.to_owned()));
    let root = layout(text)?;
    let mut editor = Editor { text, is_json, splices: Vec::new(), anchors: Vec::new() };
    editor.change(&root, old, new)?;
    // Of two in one place, the inner one was made first and comes first.
    editor.splices.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (span, new) in editor.splices {
        edited += &text[copied..span.start.max(copied)];
        edited += &new.replace('\n', line_break(text, span.start));
        copied = copied.max(span.end);
    }
    edited += &text[copied..];

    let kept = layout(&edited)?.comments(&edited);
    let mut kept = kept.iter().map(|(_, comment)| comment);
    // A `#` in a key is taken for a comment too, with the value after it.
    let is_comment = |(offset, _): &(usize, &str)| {
        text[..*offset].chars().next_back().is_none_or(char::is_whitespace)
    };
    match root
        .comments(text)
        .into_iter()
        .filter(is_comment)
        .find(|(_, old)| !kept.any(|it| it == old))
    {
        Some((offset, _)) => {
            Err((offset, "this comment would go with a value that the change removes".into()))
        }
        None => Ok(Edited { text: edited, anchors: editor.anchors }),
    }
}

impl Editor<'_> {
    fn change(&mut self, node: &Node, old: &Value, new: &Value) -> Result<(), Refusal> {
        if old == new {
            return Ok(());
        }
        self.anchors.extend(node.anchor.clone());
        // Only brackets can be left empty.
        let stays = |it: &Collection, is_empty: bool| it.is_in_brackets || !is_empty;
        match (&node.shape, old, new) {
            (Shape::Alias(name), ..) => {
                Err((node.span.start, format!("the change is to what the alias *{name} brings in")))
            }
            (Shape::Collection(map), Value::Object(old), Value::Object(new))
                if stays(map, new.is_empty()) =>
            {
                self.change_map(map, old, new)
            }
            (Shape::Collection(list), Value::Array(old), Value::Array(new))
                if stays(list, new.is_empty()) =>
            {
                self.change_list(list, old, new)
            }
            _ => {
                self.replace(node, new);
                Ok(())
            }
        }
    }

    fn change_map(
        &mut self,
        map: &Collection,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) -> Result<(), Refusal> {
        let place_of =
            |key: &str| map.members.iter().rposition(|it| it.key.as_deref() == Some(key));
        let mut added = Added::new();
        for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            match place_of(key).zip(old.get(key)) {
                Some((place, old)) => self.change(&map.members[place].value, old, value)?,
                // A key that only a merge has given is overridden.
                None => added.push((Some(key), value)),
            }
        }
        if old.keys().any(|key| !new.contains_key(key) && place_of(key).is_none()) {
            return Err((map.inside, "the change removes a key that a merge brings in".into()));
        }
        let is_gone = |key: &String| old.contains_key(key) && !new.contains_key(key);
        let gone: Vec<_> =
            map.members.iter().map(|it| it.key.as_ref().is_some_and(is_gone)).collect();
        self.rearrange(map, &gone, map.members.len(), added);
        Ok(())
    }

    fn change_list(
        &mut self,
        list: &Collection,
        old: &[Value],
        new: &[Value],
    ) -> Result<(), Refusal> {
        let is_same = |(old, new): &(&Value, &Value)| old == new;
        let first = old.iter().zip(new).take_while(is_same).count();
        let last =
            old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(is_same).count();
        let (old_end, new_end) = (old.len() - last, new.len() - last);
        let paired = old_end.min(new_end);
        for index in first..paired {
            self.change(&list.members[index].value, &old[index], &new[index])?;
        }
        let gone: Vec<_> = (0..old.len()).map(|index| (paired..old_end).contains(&index)).collect();
        self.rearrange(
            list,
            &gone,
            paired,
            new[paired..new_end].iter().map(|it| (None, it)).collect(),
        );
        Ok(())
    }

    /// Removes the members that are `gone`, and puts new ones after the first `before`.
    fn rearrange(&mut self, collection: &Collection, gone: &[bool], before: usize, added: Added) {
        let (members, first_kept) = (&collection.members, gone.iter().position(|gone| !gone));
        let previous = (0..before).rfind(|place| !gone[*place]).map(|place| &members[place]);
        let start = members.first().map_or(collection.inside, |first| first.start);
        let (texts, between) = self.spelled(collection, &added);
        if !added.is_empty() {
            let (at, text) = match (previous, collection.is_in_brackets) {
                (Some(previous), true) => {
                    (previous.value.span.end, between.clone() + &texts.join(&between))
                }
                (Some(previous), false) => (
                    self.end_of_own_lines(previous.value.span.end, collection),
                    between.clone() + &texts.join(&between),
                ),
                (None, is_in_brackets) => {
                    let at = if is_in_brackets { start } else { collection.inside };
                    (at, texts.join(&between) + first_kept.map_or("", |_| &between))
                }
            };
            self.splices.push((at..at, text));
        }
        for (place, member) in members.iter().enumerate().filter(|(place, _)| gone[*place]) {
            let (start, end) = (member.start, member.value.span.end);
            let span = match first_kept {
                Some(kept) if place < kept => start..members[place + 1].start,
                Some(_) if !collection.is_in_brackets => {
                    let before = &self.text[..line_start(self.text, start)];
                    before.len() - 1 - usize::from(before.ends_with("\r\n"))..end
                }
                _ if place > 0 => members[place - 1].value.span.end..end,
                _ => start..end,
            };
            self.splices.push((span, String::new()));
        }
    }

    /// The new members, and what stands between two of the collection's.
    fn spelled(&self, collection: &Collection, added: &Added) -> (Vec<String>, String) {
        let column_of = |offset| self.text[line_start(self.text, offset)..offset].chars().count();
        if !collection.is_in_brackets {
            let column = column_of(collection.inside);
            let texts = added.iter().map(|(key, value)| spelling::member(*key, value, column));
            return (texts.collect(), format!("\n{}", " ".repeat(column)));
        }
        let text = |(key, value): &(Option<&str>, &Value)| {
            let key = key.map(|key| self.on_one_line(&key.into()) + ": ");
            key.unwrap_or_default() + &self.on_one_line(value)
        };
        let before_last = collection
            .members
            .last()
            .map(|it| &self.text[line_start(self.text, it.start)..it.start]);
        let indent = before_last.filter(|before| before.trim().is_empty());
        (
            added.iter().map(text).collect(),
            indent.map_or(", ".into(), |indent| format!(",\n{indent}")),
        )
    }

    /// The comments below a member that are indented further are its own.
    fn end_of_own_lines(&self, offset: usize, collection: &Collection) -> usize {
        let column = collection.inside - line_start(self.text, collection.inside);
        let mut end = line_end(self.text, offset);
        let mut next = end;
        for line in self.text[end..].split_inclusive(['\n', '\r']) {
            let content = line.trim_start_matches(' ');
            if content.starts_with('#') && line.len() - content.len() > column {
                end = line_end(self.text, next);
            } else if !content.trim().is_empty() {
                break;
            }
            next += line.len();
        }
        end
    }

    fn replace(&mut self, node: &Node, value: &Value) {
        let anchor = node.anchor.as_ref().map(|name| format!("&{name} ")).unwrap_or_default();
        let text = match &node.shape {
            Shape::BlockScalar(header) => {
                let line = &self.text[header.clone()];
                let (indicator, comment) =
                    line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
                let body = &self.text[header.end..node.span.end];
                match value.as_str().and_then(|text| spelling::literal(indicator, body, text)) {
                    Some((indicator, lines)) => format!("{indicator}{comment}{lines}"),
                    None => self.on_one_line(value) + comment,
                }
            }
            // A list that is not indented under its key is the only value that may stand there.
            Shape::Collection(it)
                if !it.is_in_brackets && it.members.iter().all(|it| it.key.is_none()) =>
            {
                format!("  {}", self.on_one_line(value))
            }
            _ => spelling::quoted_like(&self.text[node.span.clone()], value)
                .unwrap_or_else(|| self.on_one_line(value)),
        };
        let space = if node.span.is_empty() { " " } else { "" };
        self.splices.push((node.span.clone(), format!("{space}{anchor}{text}")));
    }

    fn on_one_line(&self, value: &Value) -> String {
        if self.is_json { value.to_string() } else { yaml::on_one_line(value) }
    }
}
