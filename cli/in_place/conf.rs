//! Writes new values into a file in spark-defaults.conf format.

use std::collections::HashMap;

use spark_sizing_policy::{conf_entries, conf_with};

use super::edit::UNKEPT;
use super::layout::line_break;

/// `patched` is the text with lines added. A key that the text has gets its new value where it
/// stands, since a second line would override whatever its owner next writes there.
pub fn edited(text: &str, patched: &str) -> Result<String, String> {
    let added = patched.strip_prefix(text).and_then(|added| conf_entries(added).ok());
    let mut edited = text.to_owned();
    for (key, value) in added.ok_or(UNKEPT)? {
        edited =
            conf_with(&edited, &key, &value).unwrap_or_else(|| appended(&edited, &key, &value));
    }
    let settings = |text| conf_entries(text).map(HashMap::<_, _>::from_iter);
    (settings(&edited) == settings(patched)).then_some(edited).ok_or(UNKEPT.to_owned())
}

fn appended(text: &str, key: &str, value: &str) -> String {
    let line_break = line_break(text, 0);
    let is_ended = text.is_empty() || text.ends_with(['\n', '\r']);
    // A blank line ends a last one that a backslash would carry on.
    let goes_on = text.trim_end_matches(['\n', '\r']).ends_with('\\');
    let before = line_break.repeat(usize::from(!is_ended) + usize::from(goes_on));
    format!("{text}{before}{key}={value}{line_break}")
}
