//! `$NAME`, `${NAME:-default}`, `$1`, `$@` and double quotes. Any other expansion is an unknown.

use std::iter::Peekable;
use std::str::Chars;

use super::arguments::{self, Arguments, WORD_BREAK};
use super::variables::Variables;
use crate::cause::Cause;
use crate::kubernetes::Unknowns;
use crate::limits;
use crate::reading::Source;

pub(crate) struct Expander<'e, 's, 'v> {
    chars: &'e mut Peekable<Chars<'s>>,
    variables: &'e mut Variables<'v>,
    arguments: &'e Arguments,
    depth: usize,
}

impl<'e, 's, 'v> Expander<'e, 's, 'v> {
    pub(crate) fn new(
        chars: &'e mut Peekable<Chars<'s>>,
        variables: &'e mut Variables<'v>,
        arguments: &'e Arguments,
    ) -> Self {
        Self { chars, variables, arguments, depth: 0 }
    }

    /// The expansion that `opener`, a `$` or a backquote, has begun.
    pub(crate) fn after(&mut self, opener: char) -> String {
        if !self.variables.env.unknowns.afford_step() {
            return String::new();
        }
        if opener == '`' {
            self.chars.find(|c| *c == '`');
            return self.expression();
        }
        match self.chars.next_if(|c| "({@*#?!$-".contains(*c) || c.is_ascii_digit()) {
            Some('(') => self.command_output(),
            Some('{') => self.braced(),
            Some(sign @ ('@' | '*')) => self.all_arguments(sign),
            Some(digit @ '0'..='9') => {
                let name = digit.to_string();
                self.value(&name).unwrap_or_default()
            }
            Some(_) => self.expression(),
            None => match self.name() {
                name if name.is_empty() => "$".to_owned(),
                name => self.variables.expansion(&name).unwrap_or_else(|| self.undefined(&name)),
            },
        }
    }

    /// The expanded text up to `closer`.
    pub(crate) fn until(&mut self, closer: char) -> String {
        if self.depth >= limits::NESTING {
            return Unknowns::mark_over_limit();
        }
        self.depth = self.depth.saturating_add(1);
        let mut text = String::new();
        while let Some(c) = self.chars.next().filter(|c| *c != closer) {
            match c {
                '$' | '`' => text.push_str(&self.after(c)),
                '"' => text.push_str(&self.until('"')),
                '\'' if closer == '}' => {
                    text.extend(self.chars.by_ref().take_while(|c| *c != '\''))
                }
                '\\' => match self.chars.next_if(|c| "$`\"\\\n".contains(*c)) {
                    Some('\n') => {}
                    escaped => text.push(escaped.unwrap_or('\\')),
                },
                _ => text.push(c),
            }
        }
        self.depth = self.depth.saturating_sub(1);
        text
    }

    /// Skips to the parenthesis that closes the one just read.
    pub(crate) fn command_output(&mut self) -> String {
        let mut open = 1_usize;
        while let Some(c) = self.chars.next() {
            match c {
                '(' => open = open.saturating_add(1),
                ')' if open == 1 => break,
                ')' => open = open.saturating_sub(1),
                '\\' => _ = self.chars.next(),
                '\'' | '"' => _ = self.chars.find(|closer| *closer == c),
                _ => {}
            }
        }
        self.expression()
    }

    fn braced(&mut self) -> String {
        if let Some(sign) = self.chars.next_if(|c| "@*".contains(*c)) {
            let is_plain = self.until('}').is_empty();
            return if is_plain { self.all_arguments(sign) } else { self.expression() };
        }
        let name = self.name();
        let empty_is_unset = self.chars.next_if_eq(&':').is_some();
        let operator = self.chars.next_if(|c| "-=?".contains(*c));
        let operand = self.until('}');
        let is_plain = !empty_is_unset && operand.is_empty();
        if name.is_empty() || (operator.is_none() && !is_plain) {
            return self.expression();
        }
        let value = self.value(&name).filter(|value| !(empty_is_unset && value.is_empty()));
        value.unwrap_or_else(|| match operator {
            Some('-') => operand,
            Some('=') => {
                self.variables.set(
                    &name,
                    &operand,
                    Source::Elsewhere("a shell default".to_owned()),
                    true,
                );
                operand
            }
            _ if name.parse::<usize>().is_ok() => String::new(),
            _ => self.undefined(&name),
        })
    }

    /// Of a variable or a numbered parameter, if it is set.
    fn value(&self, name: &str) -> Option<String> {
        let Ok(number) = name.parse() else { return self.variables.expansion(name) };
        let value = self.arguments.numbered(number, self.variables.env.unknowns);
        value.unwrap_or_else(|| Some(self.expression()))
    }

    fn all_arguments(&self, sign: char) -> String {
        let separator = if sign == '@' { WORD_BREAK } else { ' ' };
        match self.arguments.rest() {
            Some(words) => arguments::joined(words, separator, self.variables.env.unknowns),
            None => self.expression(),
        }
    }

    fn name(&mut self) -> String {
        std::iter::from_fn(|| self.chars.next_if(|c| c.is_ascii_alphanumeric() || *c == '_'))
            .collect()
    }

    fn undefined(&self, name: &str) -> String {
        self.variables.env.unknowns.mark_unset(name)
    }

    fn expression(&self) -> String {
        self.variables.env.unknowns.mark(Cause::replaceable("a shell expression"))
    }
}
