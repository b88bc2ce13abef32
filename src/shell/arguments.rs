//! A script's positional parameters: `$0`, `$1`, `$@` and the commands that change them.

use crate::kubernetes::Unknowns;
use crate::kubernetes::env::REFERENCE_BYTES;

/// Stands between the words of `"$@"`. No argument can hold it.
pub(super) const WORD_BREAK: char = '\0';

pub(super) struct Arguments {
    /// From `$0` on. Empty where the caller passed none, or the file is sourced.
    words: Vec<String>,
    shifted: usize,
    /// False after a change that may not have run.
    is_known: bool,
    /// A function's parameters are its caller's choice.
    pub is_in_function: bool,
}

impl Arguments {
    pub(super) fn new(words: Vec<String>) -> Self {
        Self { words, shifted: 0, is_known: true, is_in_function: false }
    }

    /// From `$1` on, where they are known.
    pub(super) fn rest(&self) -> Option<&[String]> {
        let rest = self.words.get(self.shifted.saturating_add(1)..).unwrap_or_default();
        (self.is_known && (rest.is_empty() || !self.is_in_function)).then_some(rest)
    }

    /// The inner `None` is a parameter that is known to be unset.
    pub(super) fn numbered(&self, number: usize, unknowns: &Unknowns) -> Option<Option<String>> {
        let name = self.words.first().filter(|_| !self.is_in_function)?;
        let word = match number.checked_sub(1) {
            Some(index) => self.rest()?.get(index),
            None => Some(name),
        };
        Some(word.map(|word| joined(std::slice::from_ref(word), ' ', unknowns)))
    }

    pub(super) fn shift(&mut self, operands: &[String], is_conditional: bool) {
        match operands.first().map_or(Ok(1), |count| count.parse()) {
            Ok(count) if !is_conditional && self.rest().is_some_and(|rest| count <= rest.len()) => {
                self.shifted = self.shifted.saturating_add(count)
            }
            _ => self.is_known &= self.is_in_function || self.rest().is_some_and(<[_]>::is_empty),
        }
    }

    /// As `set --` does.
    pub(super) fn replace(&mut self, words: &[String], is_conditional: bool) {
        if !self.is_in_function {
            self.words.resize(1, "sh".to_owned());
            self.words.extend_from_slice(words);
            (self.shifted, self.is_known) = (0, !is_conditional);
        }
    }
}

pub(super) fn joined(words: &[String], separator: char, unknowns: &Unknowns) -> String {
    if !words.iter().all(|word| unknowns.afford(word.len().saturating_add(REFERENCE_BYTES))) {
        return Unknowns::mark_over_limit();
    }
    words.join(separator.encode_utf8(&mut [0; 4]))
}
