//! Takes a long list's items out of its document, some at a time. The last always stays, so what is
//! left is a short document of the same form.

use memchr::{memchr_iter, memmem};
use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::compact::Compact;
use super::documents::starts_with_bracket;
use super::spanned::Span;
use super::stretch::Stretch;
use super::yaml;

pub enum Items {
    /// Only a parser can tell where each ends, so they have been read.
    Json(Vec<(Span, Compact)>),
    /// Cut at their dashes. Parsing them shows whether those really began items.
    Yaml(Stretch),
}

pub struct LongList {
    /// The document, up to its first item.
    head: Stretch,
    /// What starts each item's line, in YAML.
    dash: Option<String>,
}

impl LongList {
    /// Takes the head off a text that starts with such a list.
    pub fn starting(text: &mut Stretch) -> Option<Self> {
        let (bytes, dash) = match starts_with_bracket(&text.text) {
            true => (json_head(&text.text)?, None),
            false => yaml_head(&text.text).map(|(bytes, dash)| (bytes, Some(dash)))?,
        };
        Some(Self { head: text.take(bytes), dash })
    }

    /// The whole items at the start of `text`, and the list if more may follow. If not, its head goes
    /// back in front of the text.
    pub fn cut(self, text: &mut Stretch, has_ended: bool) -> (Option<Items>, Option<Self>) {
        let (items, goes_on) = match &self.dash {
            Some(dash) => yaml_items(text, dash),
            None => json_items(text),
        };
        if goes_on && !has_ended {
            return (items, Some(self));
        }
        let gap = Some((self.head.text.len(), text.start));
        *text = Stretch::new(self.head.text + &text.text, self.head.start);
        text.gap = gap;
        (items, None)
    }
}

fn json_head(text: &str) -> Option<usize> {
    let after = |start: usize, token| {
        let rest = text[start..].trim_ascii_start().strip_prefix(token)?;
        Some(text.len() - rest.trim_ascii_start().len())
    };
    let of_map = || {
        let key = memmem::find(text.as_bytes(), br#""items""#)?;
        let end = after(after(after(key, r#""items""#)?, ":")?, "[")?;
        serde_json::from_str::<IgnoredAny>(&format!("{}]}}", &text[..end])).is_ok().then_some(end)
    };
    after(0, "[").or_else(of_map).filter(|end| text[*end..].starts_with('{'))
}

fn json_items(stretch: &mut Stretch) -> (Option<Items>, bool) {
    let (text, mut items, mut start) = (&stretch.text, Vec::new(), 0);
    let goes_on = loop {
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Compact>();
        let item = match values.next() {
            Some(Ok(item)) => item,
            other => break other.is_none_or(|it| it.is_err_and(|error| error.is_eof())),
        };
        let end = start + values.byte_offset();
        let rest = text[end..].trim_ascii_start();
        let next = rest.strip_prefix(',').map(str::trim_ascii_start);
        let Some(next) = next.filter(|next| next.starts_with('{')) else {
            break next.unwrap_or(rest).is_empty();
        };
        items.push((Span::within(stretch, start..end, true), item));
        start = text.len() - next.len();
    };
    stretch.take(start);
    ((!items.is_empty()).then_some(Items::Json(items)), goes_on)
}

fn yaml_head(text: &str) -> Option<(usize, String)> {
    let mut lines = whole_lines(text).skip_while(|(_, line)| line.trim_ascii_end() != "items:");
    let (start, first) = lines.nth(1)?;
    let dash = format!("{}- ", &first[..first.len() - first.trim_start_matches(' ').len()]);
    (first.starts_with(&dash) && yaml::is_one_map(&text[..start])).then_some((start, dash))
}

fn yaml_items(stretch: &mut Stretch, dash: &str) -> (Option<Items>, bool) {
    let (mut last_item, mut goes_on) = (0, true);
    for (start, line) in whole_lines(&stretch.text) {
        if line.starts_with(dash) {
            last_item = start;
        } else if !line.starts_with([' ', '#', '\r', '\n']) {
            goes_on = false;
            break;
        }
    }
    ((last_item > 0).then(|| Items::Yaml(stretch.take(last_item))), goes_on)
}

/// Each with its offset.
fn whole_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr_iter(b'\n', text.as_bytes()).scan(0, |start, end| {
        let start = std::mem::replace(start, end + 1);
        Some((start, &text[start..=end]))
    })
}
