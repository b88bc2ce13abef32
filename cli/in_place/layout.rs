//! Where each value of one object stands in its text, by the parser that kubectl also uses.

use std::fmt;
use std::ops::Range;

use libyaml_safer::{Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::input::json::bytes_of;
use crate::input::scalar;

pub struct Node {
    /// From its anchor or tag to its last character.
    pub span: Range<usize>,
    pub anchor: Option<String>,
    pub shape: Shape,
}

pub enum Shape {
    Scalar,
    /// After `|` or `>`. The range is that header, and the comment on its line.
    BlockScalar(Range<usize>),
    Alias(String),
    Collection(Collection),
}

pub struct Collection {
    pub members: Vec<Member>,
    pub is_in_brackets: bool,
    /// In brackets the place after the opening one, and else that of the first key or dash.
    pub inside: usize,
}

pub struct Member {
    /// `None` in a list.
    pub key: Option<String>,
    /// That of its key, or else of its value.
    pub start: usize,
    pub value: Node,
}

impl Node {
    pub fn of(text: &str, is_json: bool) -> Option<Self> {
        if is_json {
            return of_json(serde_json::from_str(text).ok()?, text);
        }
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());
        let events = &mut std::iter::from_fn(|| parser.parse().ok());
        of_yaml(events.nth(2)?, events, text)
    }

    /// Each comment in its text, with its offset.
    pub fn comments<'t>(&self, text: &'t str) -> Vec<(usize, &'t str)> {
        let mut scalars = Vec::new();
        self.add_scalars(&mut scalars);
        scalars.push(text.len()..text.len());
        let (mut comments, mut start) = (Vec::new(), 0);
        for scalar in scalars {
            let mut offset = start;
            for line in text[start..scalar.start.max(start)].split_inclusive(['\n', '\r']) {
                comments.extend(line.find('#').map(|at| (offset + at, line[at..].trim_end())));
                offset += line.len();
            }
            start = scalar.end;
        }
        comments
    }

    fn add_scalars(&self, scalars: &mut Vec<Range<usize>>) {
        match &self.shape {
            Shape::BlockScalar(header) => scalars.push(header.end..self.span.end),
            Shape::Collection(collection) => {
                collection.members.iter().for_each(|member| member.value.add_scalars(scalars));
            }
            _ => scalars.push(self.span.clone()),
        }
    }
}

fn of_yaml(event: Event, events: &mut impl Iterator<Item = Event>, text: &str) -> Option<Node> {
    let (start, end) = (event.start_mark.index as usize, event.end_mark.index as usize);
    let (anchor, is_map, is_in_brackets) = match event.data {
        EventData::Alias { anchor } => {
            return Some(Node { span: start..end, anchor: None, shape: Shape::Alias(anchor) });
        }
        EventData::Scalar { anchor, style: ScalarStyle::Literal | ScalarStyle::Folded, .. } => {
            return block_scalar(start..end, anchor, text);
        }
        EventData::Scalar { anchor, .. } => {
            return Some(Node { span: start..end, anchor, shape: Shape::Scalar });
        }
        EventData::MappingStart { anchor, style, .. } => {
            (anchor, true, style == MappingStyle::Flow)
        }
        EventData::SequenceStart { anchor, style, .. } => {
            (anchor, false, style == SequenceStyle::Flow)
        }
        _ => return None,
    };
    // A list that is not indented under its key starts after its first dash.
    let is_past_dash = !is_map && !is_in_brackets && text[..end].ends_with('-');
    let (inside, mut members) = (end - usize::from(is_past_dash), Vec::new());
    let last = loop {
        let event = events.next()?;
        let start = event.start_mark.index as usize;
        let key = match &event.data {
            EventData::MappingEnd | EventData::SequenceEnd => break event,
            _ if !is_map => None,
            EventData::Scalar { tag, value, style, .. } => {
                let typed = scalar::value(tag.clone(), value.clone(), *style == ScalarStyle::Plain);
                Some(typed.and_then(scalar::key).unwrap_or_default())
            }
            _ => Some(String::new()),
        };
        let event = if is_map { events.next()? } else { event };
        members.push(Member { key, start, value: of_yaml(event, events, text)? });
    };
    let end = match is_in_brackets {
        true => last.end_mark.index as usize,
        false => members.last()?.value.span.end,
    };
    let shape = Shape::Collection(Collection { members, is_in_brackets, inside });
    Some(Node { span: start..end, anchor, shape })
}

/// The blank lines after it are its own only if its header has a `+`.
fn block_scalar(span: Range<usize>, anchor: Option<String>, text: &str) -> Option<Node> {
    let start = span.start + text[span.clone()].find(['|', '>'])?;
    let header = start..line_end(text, start);
    let keeps_blank_lines = text[header.clone()].split([' ', '\t']).next()?.contains('+');
    let own = &text[..span.end];
    let end = match own.strip_suffix("\r\n").or(own.strip_suffix(['\n', '\r'])) {
        Some(own) if keeps_blank_lines => own.len(),
        _ => line_end(text, own.trim_end_matches(['\n', '\r']).len()),
    };
    Some(Node { span: span.start..end.max(header.end), anchor, shape: Shape::BlockScalar(header) })
}

/// YAML's parser refuses some JSON, such as an escaped emoji.
fn of_json(raw: &RawValue, text: &str) -> Option<Node> {
    let members: Vec<(Option<&RawValue>, &RawValue)> = match raw.get().as_bytes()[0] {
        b'{' => serde_json::Deserializer::from_str(raw.get()).deserialize_map(RawMembers).ok()?,
        b'[' => serde_json::from_str::<Vec<_>>(raw.get())
            .ok()?
            .into_iter()
            .map(|it| (None, it))
            .collect(),
        _ => return Some(Node { span: bytes_of(raw, text), anchor: None, shape: Shape::Scalar }),
    };
    let member = |(key, value): (Option<&RawValue>, _)| {
        let start = bytes_of(key.unwrap_or(value), text).start;
        let key = key.and_then(|key| serde_json::from_str(key.get()).ok());
        Some(Member { key, start, value: of_json(value, text)? })
    };
    let (span, members) =
        (bytes_of(raw, text), members.into_iter().map(member).collect::<Option<_>>()?);
    let shape =
        Shape::Collection(Collection { members, is_in_brackets: true, inside: span.start + 1 });
    Some(Node { span, anchor: None, shape })
}

struct RawMembers;

impl<'de> Visitor<'de> for RawMembers {
    type Value = Vec<(Option<&'de RawValue>, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry().transpose());
        members.map(|member| member.map(|(key, value)| (Some(key), value))).collect()
    }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

/// The one that ends the line with `offset`, or else the text's first.
pub fn line_break(text: &str, offset: usize) -> &'static str {
    let after = |offset| {
        let rest = &text[line_end(text, offset)..];
        ["\r\n", "\n", "\r"].into_iter().find(|it| rest.starts_with(it))
    };
    after(offset).or_else(|| after(0)).unwrap_or("\n")
}
