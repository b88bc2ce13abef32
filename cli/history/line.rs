//! One line of policy-server's log, in its text or its JSON format, after any of kubectl's prefixes.

use anstream::adapter::strip_str;
use chrono::DateTime;
use serde::{Deserialize, Serialize};
use spark_sizing_policy::LOG_MESSAGE;

/// In both formats, the server's name for what any policy logs.
const TARGET: &str = "policy_log";
/// The span around all that is logged while a policy judges a request.
const SPAN: &str = "validation";

pub enum Line {
    /// With its time, in seconds since 1970.
    Ours(i64, Box<Record>),
    /// It is a policy's, and may be ours, but a part of it is missing.
    Cut,
    Other,
}

/// In the order of the report.
#[derive(Clone, Copy, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Denied,
    Capped,
    Held,
    Fixed,
    Warned,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub namespace: String,
    pub job: Option<String>,
    pub run: Option<String>,
    pub rule: String,
    pub action: Action,
    pub if_enforced: Option<Action>,
    #[serde(flatten)]
    pub details: Details,
}

/// What one line says beyond who and what.
#[derive(Deserialize, Serialize)]
pub struct Details {
    pub kind: String,
    pub profile: Option<String>,
    pub actual: Option<String>,
    pub required: Option<String>,
    pub changes: Vec<Change>,
}

#[derive(Deserialize, Serialize)]
pub struct Change {
    pub field: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Deserialize)]
struct Event {
    timestamp: String,
    target: String,
    fields: Fields,
}

#[derive(Deserialize)]
struct Fields {
    message: String,
    #[serde(default)]
    data: String,
}

pub fn read(bytes: &[u8]) -> Line {
    let text = String::from_utf8_lossy(bytes);
    if ![LOG_MESSAGE, SPAN, TARGET].iter().any(|sign| text.contains(sign)) {
        return Line::Other;
    }
    // Before it is kubectl's `[pod/NAME/CONTAINER]` or time, and in the text format a span's name.
    match text.find('{').and_then(|start| text.get(start..)).filter(|it| it.starts_with("{\"")) {
        Some(json) => from_json(json),
        None => from_text(&strip_str(&text).collect::<String>()),
    }
}

fn from_json(json: &str) -> Line {
    match serde_json::from_str(json) {
        Ok(Event { timestamp, target, fields })
            if target == TARGET && fields.message == LOG_MESSAGE =>
        {
            ours(seconds(&timestamp), &fields.data)
        }
        Err(error) if !error.is_data() && json.contains(LOG_MESSAGE) => Line::Cut,
        _ => Line::Other,
    }
}

/// The spans come first, and hold names that users chose. So the event is found from the end.
fn from_text(text: &str) -> Line {
    let Some((spans, event)) = text.rsplit_once(&format!(" {TARGET}: ")) else {
        let ends_in_a_span = text.contains(&format!("{SPAN}{{")) && !text.contains("}: ");
        return if ends_in_a_span || text.contains(LOG_MESSAGE) { Line::Cut } else { Line::Other };
    };
    match event.strip_prefix(LOG_MESSAGE) {
        Some(rest) => {
            let time = spans.split_ascii_whitespace().take(3).filter_map(seconds).last();
            ours(time, rest.strip_prefix(" data=").unwrap_or_default())
        }
        None if LOG_MESSAGE.starts_with(event.trim_end()) => Line::Cut,
        None => Line::Other,
    }
}

fn ours(time: Option<i64>, data: &str) -> Line {
    time.zip(serde_json::from_str(data).ok()).map_or(Line::Cut, |(time, it)| Line::Ours(time, it))
}

/// Of a time in RFC 3339's form, since 1970.
pub fn seconds(text: &str) -> Option<i64> {
    Some(DateTime::parse_from_rfc3339(text).ok()?.timestamp())
}
