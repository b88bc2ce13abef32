//! Splits a script into simple commands, and those into expanded words.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

use super::expansion::Expander;
use super::variables::Variables;

/// How a command is joined to the next.
#[derive(Clone, Copy, Default)]
pub(crate) enum Joint {
    #[default]
    Plain,
    And,
    Or,
    /// A closing parenthesis, before which there may be no command.
    EndOfSubshell,
}

#[derive(Default)]
pub(crate) struct Command {
    pub words: Vec<String>,
    pub redirections: Vec<String>,
    pub joint: Joint,
    pub is_in_subshell: bool,
}

#[derive(Default)]
enum Purpose {
    #[default]
    Word,
    Redirection,
    HereDocumentEnd,
}

pub(crate) struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    has_arguments: bool,
    command: Command,
    /// `Some` from its first character or quote, so that `""` is a word.
    word: Option<String>,
    purpose: Purpose,
    here_document_ends: Vec<String>,
    is_in_subshell: bool,
}

/// The name and value of `NAME=value` or `NAME+=value`.
pub(crate) fn assignment(word: &str) -> Option<(&str, &str)> {
    let length = word
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_+".contains(byte))
        .take(256)
        .count();
    let (name, rest) = word.split_at_checked(length)?;
    Some((name, rest.strip_prefix('=')?)).filter(|_| !name.is_empty())
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(script: &'a str, has_arguments: bool) -> Self {
        Self {
            chars: script.chars().peekable(),
            has_arguments,
            command: Command::default(),
            word: None,
            purpose: Purpose::Word,
            here_document_ends: Vec::new(),
            is_in_subshell: false,
        }
    }

    /// Words are expanded as they are read, so call this only after running the previous command.
    pub(crate) fn next_command(&mut self, variables: &mut Variables) -> Option<Command> {
        while let Some(c) = self.chars.next() {
            let Some(joint) = self.read(c, variables) else { continue };
            self.end_word();
            if c == '\n' {
                self.skip_here_documents();
            }
            let is_in_subshell = self.is_in_subshell;
            self.is_in_subshell = c == '(' || (is_in_subshell && c != ')');
            if !self.command.words.is_empty() || c == ')' {
                return Some(Command { joint, is_in_subshell, ..mem::take(&mut self.command) });
            }
        }
        self.end_word();
        (!self.command.words.is_empty()).then(|| mem::take(&mut self.command))
    }

    /// Reads what starts with `c`. `Some` if that ends the command.
    fn read(&mut self, c: char, variables: &mut Variables) -> Option<Joint> {
        let is_assignment = || self.word.as_deref().and_then(assignment).is_some();
        match c {
            '(' if is_assignment() => {
                let array = self.expander(variables).command_output();
                self.word().push_str(&array);
            }
            '$' | '`' => {
                let is_split = !is_assignment();
                let text = self.expander(variables).after(c);
                for c in text.chars() {
                    if is_split && matches!(c, ' ' | '\t' | '\n') {
                        self.end_word()
                    } else {
                        self.word().push(c)
                    }
                }
            }
            '"' => {
                let passes_no_arguments =
                    !self.has_arguments && self.chars.clone().take(3).eq("$@\"".chars());
                let text = self.expander(variables).until('"');
                if !passes_no_arguments {
                    self.word().push_str(&text);
                }
            }
            '\'' => {
                let quoted = self.chars.by_ref().take_while(|c| *c != '\'');
                self.word.get_or_insert_default().extend(quoted);
            }
            '\\' => match self.chars.next() {
                Some('\n') | None => {}
                Some(escaped) => self.word().push(escaped),
            },
            '#' if self.word.is_none() => while self.chars.next_if(|c| *c != '\n').is_some() {},
            ' ' | '\t' => self.end_word(),
            '<' | '>' => self.redirect(c),
            '&' if self.chars.peek() == Some(&'>') => self.end_word(),
            '&' if self.chars.next_if_eq(&'&').is_some() => return Some(Joint::And),
            '|' if self.chars.next_if_eq(&'|').is_some() => return Some(Joint::Or),
            ')' => return Some(Joint::EndOfSubshell),
            '\n' | ';' | '&' | '|' | '(' => return Some(Joint::Plain),
            _ => self.word().push(c),
        }
        None
    }

    fn expander<'e, 'v>(&'e mut self, variables: &'e mut Variables<'v>) -> Expander<'e, 'a, 'v> {
        Expander::new(&mut self.chars, variables, self.has_arguments)
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match mem::take(&mut self.purpose) {
            Purpose::Word => self.command.words.push(word),
            Purpose::Redirection => self.command.redirections.push(word),
            Purpose::HereDocumentEnd => self.here_document_ends.push(word),
        }
    }

    fn redirect(&mut self, first: char) {
        let is_descriptor = |word: &mut String| word.bytes().all(|byte| byte.is_ascii_digit());
        self.word.take_if(is_descriptor);
        self.end_word();
        let mut operator = String::from(first);
        operator.extend(std::iter::from_fn(|| self.chars.next_if(|c| "<>&|-".contains(*c))));
        self.purpose = match operator.as_str() {
            "<<" | "<<-" => Purpose::HereDocumentEnd,
            "<&-" | ">&-" => Purpose::Word,
            _ => Purpose::Redirection,
        };
    }

    fn skip_here_documents(&mut self) {
        for end in mem::take(&mut self.here_document_ends) {
            while self.chars.peek().is_some() {
                let line: String = self.chars.by_ref().take_while(|c| *c != '\n').collect();
                if line.trim_start_matches('\t') == end {
                    break;
                }
            }
        }
    }
}
