//! Turns one object's text into that of its patched self, changing only the values that differ.
//!
//! yamlpatch finds the place for each new entry. It writes YAML 1.2, and cannot add inside brackets,
//! so the values are spelled here, in kubectl's dialect.

use std::error::Error;
use std::ops::Range;

use serde_json::{Map, Value};
use yamlpatch::{Op, Patch, Style, apply_yaml_patches};
use yamlpath::{Document, Route};

use crate::yaml;

/// Stands for a new value until that is spelled.
const PLACEHOLDER: &str = "spark-sizing-new-value";

type Edited<T = ()> = Result<T, Box<dyn Error>>;

struct Editor {
    document: Document,
    is_json: bool,
}

pub fn apply(text: String, old: &Value, new: &Value, is_json: bool) -> Result<String, String> {
    let edited = || {
        let mut editor = Editor { document: Document::new(text)?, is_json };
        editor.change(&Route::default(), old, new)?;
        Ok(editor.document.source().to_owned())
    };
    edited().map_err(|_: Box<dyn Error>| {
        "the object's layout cannot be kept, as when a fix changes what an alias brings in".into()
    })
}

impl Editor {
    fn change(&mut self, route: &Route, old: &Value, new: &Value) -> Edited {
        match (old, new) {
            _ if old == new => Ok(()),
            (Value::Object(old), Value::Object(new)) if !old.is_empty() && !new.is_empty() => {
                self.change_map(route, old, new)
            }
            (Value::Array(old), Value::Array(new)) if (1..=new.len()).contains(&old.len()) => {
                for (index, item) in new.iter().enumerate() {
                    match old.get(index) {
                        Some(old) => self.change(&route.with_key(index), old, item)?,
                        None => self.add(route, None, item, &[route.with_key(index - 1)])?,
                    }
                }
                Ok(())
            }
            _ => self.replace(route, new),
        }
    }

    fn change_map(
        &mut self,
        route: &Route,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) -> Edited {
        let at = |key: &String| route.with_key(key.clone());
        let members: Vec<_> = new.keys().chain([&"<<".to_owned()]).map(at).collect();
        for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            match old.get(key) {
                Some(old) if self.document.query_exists(&at(key)) => {
                    self.change(&at(key), old, value)?;
                }
                // A key that only a merge has given is overridden.
                _ => self.add(route, Some(key), value, &members)?,
            }
        }
        let mut removed = old.keys().filter(|key| !new.contains_key(*key));
        removed.try_for_each(|key| self.patch(&at(key), Op::Remove))
    }

    /// Adds to the end of a map or a list, whose last entry is one of `members`.
    fn add(
        &mut self,
        route: &Route,
        key: Option<&str>,
        value: &Value,
        members: &[Route],
    ) -> Edited {
        let key = key.map(|key| self.on_one_line(&key.into()));
        let (span, style) = self.node(route)?.ok_or("no such node")?;
        if matches!(style, Style::BlockMapping | Style::BlockSequence) {
            let operation = match key.clone() {
                Some(key) => Op::Add { key, value: PLACEHOLDER.into() },
                None => Op::Append { value: PLACEHOLDER.into() },
            };
            self.patch(route, operation)?;
            let start = self.document.source().find(PLACEHOLDER).ok_or("nothing was added")?;
            let (source, indent) = (self.document.source(), self.indent_at(start));
            let line = source[..start].rfind('\n').ok_or("no entry to follow")?;
            let end = start + PLACEHOLDER.len();
            // yamlpatch adds above any last lines that look like comments, even those of a script.
            let deeper = deeper_lines(&source[end..], indent);
            let text = [deeper, &source[line..start - 1], &in_block(value, key.is_some(), indent)];
            return self.splice(line..end + deeper.len(), &text.concat());
        }
        let spans = members.iter().filter_map(|member| self.node(member).ok().flatten());
        let last = spans.map(|(it, _)| it).filter(|it| span.contains(&it.start));
        let last = last.max_by_key(|it| it.end).ok_or("no entry to follow")?;
        let gap = match self.document.source()[span.start..last.start].contains('\n') {
            true => format!("\n{}", " ".repeat(self.indent_at(last.start))),
            false => " ".to_owned(),
        };
        let key = key.map(|key| key + ": ").unwrap_or_default();
        self.splice(last.end..last.end, &format!(",{gap}{key}{}", self.on_one_line(value)))
    }

    fn replace(&mut self, route: &Route, value: &Value) -> Edited {
        match (self.node(route)?, value.as_str()) {
            (Some((span, Style::MultilineLiteralScalar)), Some(text)) => {
                let literal = as_literal(&self.document.source()[span.clone()], text);
                let end = span.start + self.document.source()[span.clone()].trim_end().len();
                self.splice(span.start..end, &literal.unwrap_or_else(|| self.on_one_line(value)))
            }
            (Some((span, _)), _) => {
                let end = span.start + self.document.source()[span.clone()].trim_end().len();
                self.splice(span.start..end, &self.on_one_line(value))
            }
            // A key with no value.
            (None, _) => {
                let key_end = self.document.query_key_only(route)?.location.byte_span.1;
                let colon = self.document.source()[key_end..].find(':').ok_or("no colon")?;
                let at = key_end + colon + 1;
                self.splice(at..at, &format!(" {}", self.on_one_line(value)))
            }
        }
    }

    fn node(&self, route: &Route) -> Edited<Option<(Range<usize>, Style)>> {
        let feature = match route.is_empty() {
            true => Some(self.document.top_feature()?),
            false => self.document.query_exact(route)?,
        };
        Ok(feature.map(|feature| {
            let (start, end) = feature.location.byte_span;
            (start..end, Style::from_feature(&feature, &self.document))
        }))
    }

    fn indent_at(&self, offset: usize) -> usize {
        let line = self.document.source()[..offset].rsplit('\n').next().unwrap_or_default();
        line.len() - line.trim_start().len()
    }

    fn on_one_line(&self, value: &Value) -> String {
        if self.is_json { value.to_string() } else { yaml::on_one_line(value) }
    }

    fn patch(&mut self, route: &Route, operation: Op) -> Edited {
        let patch = Patch { route: route.clone(), operation };
        self.document = apply_yaml_patches(&self.document, &[patch])?;
        Ok(())
    }

    fn splice(&mut self, span: Range<usize>, text: &str) -> Edited {
        let mut source = self.document.source().to_owned();
        source.replace_range(span, text);
        self.document = Document::new(source)?;
        Ok(())
    }
}

/// The lines at the start of `text` that are indented by more than this.
fn deeper_lines(text: &str, indent: usize) -> &str {
    let is_deeper =
        |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
    let lines = &text[..text.split_inclusive('\n').take_while(is_deeper).map(str::len).sum()];
    let last = lines.trim_end().len();
    &lines[..last + lines[last..].find('\n').unwrap_or(0)]
}

/// What follows a key's colon or an item's dash, on a line with this indentation.
fn in_block(value: &Value, follows_key: bool, indent: usize) -> String {
    let entries: Vec<String> = match value {
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(key, value): (&String, _)| {
                yaml::on_one_line(&key.as_str().into()) + ":" + &in_block(value, true, indent + 2)
            };
            fields.iter().map(field).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("-{}", in_block(item, false, indent + 2))).collect()
        }
        _ => return format!(" {}", yaml::on_one_line(value)),
    };
    let line_start = format!("\n{}", " ".repeat(indent + 2));
    format!("{}{}", if follows_key { &line_start } else { " " }, entries.join(&line_start))
}

/// `text` under the header and at the indentation of the literal block `old`.
fn as_literal(old: &str, text: &str) -> Option<String> {
    let (header, body) = old.split_once('\n')?;
    let first = body.lines().find(|line| !line.trim().is_empty())?;
    let indent = &first[..first.len() - first.trim_start().len()];
    let (text, header) = match text.strip_suffix('\n') {
        Some(text) => (text, header.replacen("|-", "|", 1)),
        None if header.starts_with("|-") => (text, header.to_owned()),
        None => (text, header.replacen('|', "|-", 1)),
    };
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("\n{indent}{line}") };
    Some(header + &text.split('\n').map(line).collect::<String>())
}
