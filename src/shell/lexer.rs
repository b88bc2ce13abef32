//! Splits a script into simple commands, and those into expanded words.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

use super::arguments::{Arguments, WORD_BREAK};
use super::expansion::Expander;
use super::variables::Variables;
use crate::kubernetes::Unknowns;
use crate::limits;

/// How a command is joined to the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Joint {
    #[default]
    Plain,
    And,
    Or,
    Pipe,
    Background,
    /// A closing parenthesis, before which there may be no command.
    EndOfSubshell,
}

#[derive(Default)]
pub(crate) struct Command {
    pub words: Vec<String>,
    pub redirections: Vec<String>,
    pub joint: Joint,
    /// How many parentheses are open around it.
    pub depth: usize,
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
    unknowns: &'a Unknowns,
    pub(super) arguments: Arguments,
    command: Command,
    /// `Some` from its first character or quote, so that `""` is a word.
    word: Option<String>,
    /// Settled at the word's first equals sign.
    is_assignment: Option<bool>,
    purpose: Purpose,
    here_document_ends: Vec<String>,
    depth: usize,
    /// The next joint is a subshell's, and so counts even with no words before it.
    follows_subshell: bool,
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
    pub(crate) fn new(script: &'a str, arguments: Vec<String>, unknowns: &'a Unknowns) -> Self {
        Self {
            chars: script.chars().peekable(),
            unknowns,
            arguments: Arguments::new(arguments),
            is_assignment: None,
            command: Command::default(),
            word: None,
            purpose: Purpose::Word,
            here_document_ends: Vec::new(),
            depth: 0,
            follows_subshell: false,
        }
    }

    /// Words are expanded as they are read, so call this only after running the previous command.
    /// It ends early once the budget of steps is spent.
    pub(crate) fn next_command(&mut self, variables: &mut Variables) -> Option<Command> {
        while let Some(c) = self.chars.next().filter(|_| self.unknowns.has_steps()) {
            let Some(joint) = self.read(c, variables) else { continue };
            self.end_word();
            if c == '\n' {
                self.skip_here_documents();
            }
            let depth = self.depth;
            match c {
                '(' => self.depth = depth.saturating_add(1).min(limits::NESTING),
                ')' => self.depth = depth.saturating_sub(1),
                _ => {}
            }
            let follows_subshell = mem::replace(&mut self.follows_subshell, c == ')');
            if !self.command.words.is_empty() || c == ')' || follows_subshell {
                return self.end_command(joint, depth);
            }
        }
        self.end_word();
        (!self.command.words.is_empty()).then(|| self.end_command(Joint::Plain, self.depth))?
    }

    /// Whether a block comes next, as it does after the `()` of a function.
    pub(crate) fn is_before_brace(&self) -> bool {
        self.chars.clone().find(|c| !c.is_ascii_whitespace()) == Some('{')
    }

    fn end_command(&mut self, joint: Joint, depth: usize) -> Option<Command> {
        self.unknowns.afford_step().then(|| Command {
            joint,
            depth,
            ..mem::take(&mut self.command)
        })
    }

    /// Reads what starts with `c`. `Some` if that ends the command.
    fn read(&mut self, c: char, variables: &mut Variables) -> Option<Joint> {
        match c {
            '(' if self.is_assignment == Some(true) && self.unknowns.afford_step() => {
                let array = self.expander(variables).command_output();
                self.word().push_str(&array);
            }
            '$' | '`' => {
                let text = self.expander(variables).after(c);
                self.push_unquoted(&text);
            }
            '"' => {
                let is_next = |text: &str| self.chars.clone().take(text.len()).eq(text.chars());
                let passes_no_arguments = self.chars.clone().next() == Some('$')
                    && self.arguments.rest().is_some_and(<[_]>::is_empty)
                    && (is_next("$@\"") || is_next("${@}\""));
                let text = self.expander(variables).until('"');
                if !passes_no_arguments {
                    self.push_quoted(&text);
                }
            }
            '=' => {
                self.word().push(c);
                let word = self.word.as_deref();
                self.is_assignment.get_or_insert_with(|| word.and_then(assignment).is_some());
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
            '&' => return Some(Joint::Background),
            '|' => return Some(Joint::Pipe),
            '\n' | ';' | '(' => return Some(Joint::Plain),
            _ => self.word().push(c),
        }
        None
    }

    fn expander<'e, 'v>(&'e mut self, variables: &'e mut Variables<'v>) -> Expander<'e, 'a, 'v> {
        Expander::new(&mut self.chars, variables, &self.arguments)
    }

    fn push_unquoted(&mut self, text: &str) {
        if self.is_assignment == Some(true) {
            return self.push_quoted(text);
        }
        for c in text.chars() {
            match c {
                ' ' | '\t' | '\n' | WORD_BREAK => self.end_word(),
                _ if self.unknowns.has_steps() => self.word().push(c),
                _ => return,
            }
        }
    }

    fn push_quoted(&mut self, text: &str) {
        for (position, part) in text.split(WORD_BREAK).enumerate() {
            match position {
                0 => {}
                _ if self.is_assignment == Some(true) => self.word().push(' '),
                _ if self.unknowns.has_steps() => self.end_word(),
                _ => return,
            }
            self.word().push_str(part);
        }
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        self.is_assignment = None;
        let Some(word) = self.word.take().filter(|_| self.unknowns.afford_step()) else { return };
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
        self.unknowns.afford_step();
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
