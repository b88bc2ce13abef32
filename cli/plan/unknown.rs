//! The parts of a line that only a shell or a template engine could fill in.

/// Each unknown part stands in its word as one character, from here on. Nobody types these.
const FIRST_MARK: u32 = 0x10_0000;
/// Spark's own form of a reference, which the policy never guesses at.
const REFERENCE: &str = "${unknown}";
/// Each opens and closes a template's expression or statement.
const TEMPLATES: [(&str, &str); 3] = [("${{", "}}"), ("{{", "}}"), ("{%", "%}")];

#[derive(Clone, Default)]
pub struct Unknowns(Vec<Unknown>);

#[derive(Clone)]
struct Unknown {
    text: String,
    /// Without any default or argument, which may be a secret.
    name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// Quotes and backslashes are still in it.
    Shell,
    Words,
    /// Airflow has put stars in place of what it takes for secrets.
    Log,
}

impl Unknowns {
    /// The text with a mark for each unknown part, and without a shell's comments.
    pub fn marked(&mut self, mut text: &str, syntax: Syntax) -> String {
        let (mut marked, mut quote) = (String::new(), None);
        while let Some(c) = text.chars().next() {
            let starts_a_word = marked.chars().next_back().is_none_or(char::is_whitespace);
            if syntax == Syntax::Shell && c == '#' && quote.is_none() && starts_a_word {
                text = &text[text.find('\n').unwrap_or(text.len())..];
                continue;
            }
            let unknown = match syntax {
                Syntax::Log => stars(text),
                _ => template(text).or_else(|| expansion(text).filter(|_| quote != Some('\''))),
            };
            let is_escape = syntax == Syntax::Shell && c == '\\' && quote != Some('\'');
            let bytes = match unknown {
                Some((bytes, name)) => {
                    marked.extend(char::from_u32(FIRST_MARK + self.0.len() as u32));
                    self.0.push(Unknown { text: text[..bytes].replace('\0', " "), name });
                    text = &text[bytes..];
                    continue;
                }
                None => text.chars().take(1 + usize::from(is_escape)).map(char::len_utf8).sum(),
            };
            if syntax == Syntax::Shell
                && matches!(c, '\'' | '"')
                && quote.is_none_or(|open| open == c)
            {
                quote = quote.xor(Some(c));
            }
            marked += &text[..bytes];
            text = &text[bytes..];
        }
        marked
    }

    fn of(&self, c: char) -> Option<&Unknown> {
        self.0.get(u32::from(c).checked_sub(FIRST_MARK)? as usize)
    }

    /// That of the first unknown part of a word.
    pub fn name_in(&self, word: &str) -> Option<&str> {
        word.chars().find_map(|c| self.of(c)).map(|unknown| &*unknown.name)
    }

    /// The word up to its first unknown part.
    pub fn known_start<'w>(&self, word: &'w str) -> &'w str {
        word.split(|c| self.of(c).is_some()).next().unwrap_or_default()
    }

    pub fn is_all_of(&self, word: &str) -> bool {
        !word.is_empty() && word.chars().all(|c| self.of(c).is_some())
    }

    pub fn shown(&self, word: &str) -> String {
        self.filled(word, |unknown| &unknown.name)
    }

    pub fn as_written(&self, word: &str) -> String {
        self.filled(word, |unknown| &unknown.text)
    }

    pub fn for_the_policy(&self, word: &str) -> String {
        self.filled(word, |_| REFERENCE)
    }

    fn filled(&self, word: &str, text: fn(&Unknown) -> &str) -> String {
        word.chars().map(|c| self.of(c).map_or(c.into(), |it| text(it).to_owned())).collect()
    }

    /// Why a size cannot be planned, if `word` has an unknown part.
    pub fn refuse(&self, what: &str, word: &str) -> Result<(), String> {
        self.name_in(word).map_or(Ok(()), |name| {
            Err(format!(
                "{what} depends on {name}, which is not expanded; write its value in the line"
            ))
        })
    }
}

/// Each of these gives the bytes that an unknown part at the start of a text takes, and its name.
type Found = Option<(usize, String)>;

fn stars(text: &str) -> Found {
    let bytes = text.len() - text.trim_start_matches('*').len();
    (bytes >= 3).then(|| (bytes, "***".to_owned()))
}

fn template(text: &str) -> Found {
    let (open, close) = TEMPLATES.into_iter().find(|(open, _)| text.starts_with(open))?;
    let inside = &text[open.len()..][..text[open.len()..].find(close)?];
    let name = leading(inside.trim_start_matches([' ', '\0', '-']), "._-");
    Some((open.len() + inside.len() + close.len(), format!("{open} {name} {close}")))
}

fn expansion(text: &str) -> Found {
    if let Some(rest) = text.strip_prefix('`') {
        return Some((rest.find('`')? + 2, format!("`{} ...`", leading(rest, "./_-"))));
    }
    let rest = text.strip_prefix('$')?;
    match rest.chars().next()? {
        '(' => Some((
            1 + bracketed(rest, '(', ')')?,
            format!("$({} ...)", leading(&rest[1..], "./_-")),
        )),
        '{' => {
            let name = leading(&rest[1..], "_@");
            let after = &rest[1 + name.len()..];
            // Spark resolves `${env:HOME}` and `${spark.a}` itself.
            let is_sparks = after.starts_with('.')
                || after.strip_prefix(':').is_some_and(|it| it.starts_with(char::is_alphabetic));
            Some((1 + bracketed(rest, '{', '}')?, format!("${name}"))).filter(|_| !is_sparks)
        }
        c @ ('@' | '*' | '0'..='9') => Some((2, format!("${c}"))),
        _ => Some(leading(rest, "_"))
            .filter(|name| !name.is_empty())
            .map(|name| (1 + name.len(), format!("${name}"))),
    }
}

/// Up to the first character that is no letter, digit or one of `others`.
pub fn leading<'t>(text: &'t str, others: &str) -> &'t str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !others.contains(c))
        .next()
        .unwrap_or_default()
}

fn bracketed(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.map(|end| end + 1)
}
