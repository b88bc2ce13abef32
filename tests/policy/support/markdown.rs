//! The parts of a Markdown page that tests run.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// The text inside each element that `is_it` accepts.
fn contents(page: &str, is_it: impl Fn(&Tag) -> bool) -> Vec<String> {
    let mut events = Parser::new_ext(page, Options::ENABLE_TABLES);
    let mut found = Vec::new();
    while let Some(event) = events.next() {
        if let Event::Start(tag) = event
            && is_it(&tag)
        {
            found.push(text_until(&mut events, tag.to_end()));
        }
    }
    found
}

fn text_until(events: &mut Parser, end: TagEnd) -> String {
    let inside = events.take_while(|event| *event != Event::End(end));
    let text = |event| match event {
        Event::Text(text) | Event::Code(text) => text.into_string(),
        Event::End(TagEnd::TableCell) => "\t".to_owned(),
        Event::End(TagEnd::TableHead | TagEnd::TableRow) => "\n".to_owned(),
        _ => String::new(),
    };
    inside.map(text).collect()
}

pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    contents(page, |tag| *tag == Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
}

pub fn headings(page: &str) -> Vec<String> {
    contents(page, |tag| matches!(tag, Tag::Heading { .. }))
}

/// The cells of each row in the table with this first heading.
pub fn table(page: &str, heading: &str) -> Vec<Vec<String>> {
    let tables = contents(page, |tag| matches!(tag, Tag::Table(_)));
    let table = tables.iter().find(|it| it.starts_with(&format!("{heading}\t"))).expect(heading);
    let cells = |row: &str| row.split_terminator('\t').map(str::to_owned).collect();
    table.lines().skip(1).map(cells).collect()
}

pub fn links(page: &str) -> Vec<String> {
    let link = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    Parser::new_ext(page, Options::ENABLE_TABLES).filter_map(link).collect()
}
