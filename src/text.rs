//! Makes users' text safe to repeat in a message.

use crate::limits;

const ELLIPSIS: &str = "...";

/// At most `limit` bytes of `text`, with `?` for anything that could steer a terminal or a log.
pub(crate) fn printable(text: &str, limit: usize) -> String {
    let is_cut = text.len() > limit;
    let room = if is_cut { limit.saturating_sub(ELLIPSIS.len()) } else { limit };
    let kept = text.get(..text.floor_char_boundary(room)).unwrap_or_default();

    let mut shown = match kept.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        true => kept.to_owned(),
        false => kept.chars().map(|c| if is_safe(c) { c } else { '?' }).collect(),
    };
    if is_cut {
        shown.push_str(ELLIPSIS);
    }
    shown
}

fn is_safe(c: char) -> bool {
    let is_accent = ('\u{300}'..='\u{36f}').contains(&c);
    c.is_ascii_graphic() || c.is_alphanumeric() || is_accent || c.escape_debug().len() == 1
}

pub(crate) fn name(text: &str) -> String {
    printable(text, limits::NAME_BYTES)
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", name(text))
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed(items: &[String]) -> String {
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Whether `text` could be one part of a Kubernetes name, such as either side of `nvidia.com/gpu`.
pub(crate) fn is_kubernetes_name(text: &str, longest: usize) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    (1..=longest).contains(&text.len()) && text.bytes().all(is_allowed)
}

/// Whether `text` could be a UID or an application's id of this length.
pub(crate) fn is_hex_id(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
