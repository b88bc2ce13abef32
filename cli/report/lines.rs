//! Finds the line that a finding is about: that of the first setting or field that it names.

use libyaml_safer::{EventData, Parser};
use spark_sizing_policy::Finding;

use crate::input::entry::Entry;

/// They repeat what the object says elsewhere.
const COPIES: [&str; 5] = [
    "managedFields",
    "last-applied-configuration",
    "spark-sizing/filled",
    "spark-sizing/warnings",
    "oldObject",
];

/// A key, or one line of a value.
struct Spot {
    line: usize,
    /// The keys that lead to it, each after a dot.
    path: String,
    /// Empty for a key.
    text: String,
    /// The line on which its container starts.
    container: Option<usize>,
}

pub struct Lines {
    first: usize,
    spots: Vec<Spot>,
    is_conf: bool,
}

/// A map or a list that is open.
struct Open {
    line: usize,
    path: String,
    /// `None` in a list, and in a map before each key.
    key: Option<String>,
    is_map: bool,
}

impl Lines {
    pub fn of(entry: &Entry) -> Self {
        let mut spots = Vec::new();
        if entry.is_conf {
            add_value(&mut spots, entry.text(), 1, "", None);
        } else {
            spots = spots_in(&entry.standing_alone().1, entry.span.line);
            spots.retain(|spot| !COPIES.iter().any(|copy| spot.path.contains(copy)));
        }
        Self { first: entry.span.line, spots, is_conf: entry.is_conf }
    }

    /// Failing a setting or a field, the line of its container, or of the object.
    pub fn of_finding(&self, finding: &Finding) -> usize {
        let is_its_name = |spot: &&Spot| {
            spot.path.ends_with(".containers.name")
                && finding.container().is_some_and(|name| has_word(&spot.text, name))
        };
        let container = self.spots.iter().find(is_its_name).and_then(|spot| spot.container);
        let is_near =
            |spot: &&Spot| spot.container.zip(container).is_none_or(|(it, own)| it == own);
        let message = finding.message();
        let words = message.split(|c| !is_in_word(c)).map(|word| word.trim_matches('.'));
        let line_of = |word: &str| {
            let names_it = |spot: &&Spot| match spot.text.is_empty() {
                true => spot.path.strip_suffix(word).is_some_and(|start| start.ends_with('.')),
                false => has_word(&spot.text, word),
            };
            let mut spots = self.spots.iter().filter(is_near).filter(names_it);
            // In a conf the last line wins.
            if self.is_conf { spots.next_back() } else { spots.next() }.map(|spot| spot.line)
        };
        words.filter(|word| is_code(word)).find_map(line_of).or(container).unwrap_or(self.first)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-/".contains(c)
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c| !is_in_word(c)).any(|other| other == word)
}

/// Such as `spark.executor.memory`, `SPARK_WORKER_CORES`, `minResources` or `--cores`.
fn is_code(word: &str) -> bool {
    let starts_lower = word.starts_with(|c: char| c.is_ascii_lowercase());
    word.starts_with("--")
        || word.starts_with("SPARK_")
        || (starts_lower && word.contains(|c: char| c.is_ascii_uppercase() || "./".contains(c)))
}

fn add_value(spots: &mut Vec<Spot>, raw: &str, line: usize, path: &str, container: Option<usize>) {
    for (offset, text) in raw.lines().enumerate() {
        if !text.is_empty() && !text.trim_start().starts_with(['#', '!']) {
            // JSON writes a conf on one line.
            let text = text.replace("\\n", " ");
            spots.push(Spot { line: line + offset, path: path.to_owned(), text, container });
        }
    }
}

/// JSON is YAML too. What the parser cannot read has no spots.
fn spots_in(text: &str, first_line: usize) -> Vec<Spot> {
    let mut parser = Parser::new();
    parser.set_input(text.as_bytes());
    let (mut spots, mut open) = (Vec::new(), Vec::<Open>::new());
    while let Ok(event) = parser.parse() {
        let line = first_line + event.start_mark.line as usize;
        let is_container = |it: &&Open| it.is_map && it.path.to_lowercase().ends_with("containers");
        let container = open.iter().find(is_container).map(|it| it.line);
        let path = match (&event.data, open.last_mut()) {
            (EventData::StreamEnd, _) => break,
            (EventData::MappingEnd | EventData::SequenceEnd, _) => {
                open.pop();
                continue;
            }
            (
                EventData::Scalar { value, .. },
                Some(Open { is_map: true, key: key @ None, path, .. }),
            ) => {
                let path = format!("{path}.{value}");
                *key = Some(path.clone());
                spots.push(Spot { line, path, text: String::new(), container });
                continue;
            }
            (_, Some(parent)) => parent.key.take().unwrap_or_else(|| parent.path.clone()),
            (_, None) => String::new(),
        };
        match event.data {
            EventData::MappingStart { .. } => {
                open.push(Open { line, path, key: None, is_map: true })
            }
            EventData::SequenceStart { .. } => {
                open.push(Open { line, path, key: None, is_map: false })
            }
            EventData::Scalar { .. } => {
                let raw = text.get(event.start_mark.index as usize..event.end_mark.index as usize);
                add_value(&mut spots, raw.unwrap_or_default(), line, &path, container);
            }
            _ => {}
        }
    }
    spots
}
