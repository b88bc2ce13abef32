//! Carries "this part cannot be read, and why" through expansion, and bounds that expansion.
//!
//! An unreadable part of a string is replaced by one private-use character that indexes its cause.
//! So `tcp://$(SECRET_HOST):7077` is still one word and still a URL, and a size that contains
//! such a mark can name what hides it.

use std::cell::{Cell, RefCell};

use crate::cause::Cause;
use crate::reading::{ConfValue, Source};
use crate::{limits, text};

const FIRST_MARK: u32 = 0xF_0000;
const MOST_CAUSES: usize = 1024;

pub(crate) struct Unknowns {
    /// Each with the variable that the pod does not set, if that is the cause.
    causes: RefCell<Vec<(Cause, Option<String>)>>,
    bytes_left: Cell<usize>,
    steps_left: Cell<usize>,
    file_bytes_left: Cell<usize>,
}

impl Default for Unknowns {
    fn default() -> Self {
        Self {
            causes: RefCell::default(),
            bytes_left: Cell::new(limits::EXPANSION_BYTES),
            steps_left: Cell::new(limits::SCRIPT_STEPS),
            file_bytes_left: Cell::new(limits::FILE_BYTES),
        }
    }
}

impl Unknowns {
    pub(crate) fn over_limit() -> String {
        format!(
            "text that expands past the limit of {} bytes or {} levels",
            limits::EXPANSION_BYTES,
            limits::NESTING
        )
    }

    /// As `over_limit`, with its advice.
    pub(crate) fn spent() -> Cause {
        Cause::new(&Self::over_limit(), "Shorten the script and its variables.")
    }

    /// Takes `bytes` from the budget. False once that is spent.
    pub(crate) fn afford(&self, bytes: usize) -> bool {
        self.bytes_left.update(|left| left.saturating_sub(bytes));
        self.bytes_left.get() > 0
    }

    /// Takes one command, word or expansion from the budget. False once that is spent.
    pub(crate) fn afford_step(&self) -> bool {
        self.steps_left.update(|left| left.saturating_sub(1));
        self.has_steps()
    }

    pub(crate) fn has_steps(&self) -> bool {
        self.steps_left.get() > 0
    }

    pub(crate) fn afford_file(&self, bytes: usize) -> bool {
        let left = self.file_bytes_left.get().checked_sub(bytes);
        self.file_bytes_left.set(left.unwrap_or(0));
        left.is_some()
    }

    /// The limit that has cut the reading short, if one has.
    pub(crate) fn exceeded(&self) -> Option<Cause> {
        if !self.afford(0) {
            return Some(Self::spent());
        }
        (!self.has_steps()).then(|| {
            let origin = format!("a script past the limit of {} words", limits::SCRIPT_STEPS);
            Cause::new(&origin, "Shorten the script.")
        })
    }

    /// Records nothing, since a script can ask for any number of these.
    pub(crate) fn mark_over_limit() -> String {
        mark_of(MOST_CAUSES)
    }

    pub(crate) fn mark(&self, cause: Cause) -> String {
        self.record(cause, None)
    }

    /// The image may set what the pod does not.
    pub(crate) fn mark_unset(&self, variable: &str) -> String {
        if self.causes.borrow().len() >= MOST_CAUSES {
            return Self::mark_over_limit();
        }
        let name = text::name(variable);
        let origin = format!("${name}, which the pod does not set");
        self.record(Cause::new(&origin, "Set that variable in env."), Some(name))
    }

    /// The variable that is the first unreadable part of `text`, if one is.
    pub(crate) fn unset_variable(&self, text: &str) -> Option<String> {
        self.causes.borrow().get(text.chars().find_map(mark_index)?)?.1.clone()
    }

    fn record(&self, cause: Cause, variable: Option<String>) -> String {
        let mut causes = self.causes.borrow_mut();
        let index = causes.len();
        if index < MOST_CAUSES {
            causes.push((cause, variable));
        }
        mark_of(index)
    }

    /// Why `text` cannot be read in full, if it cannot.
    pub(crate) fn cause(&self, text: &str) -> Option<Cause> {
        let causes = self.causes.borrow();
        let index = text.chars().find_map(mark_index)?;
        Some(causes.get(index).map_or_else(Self::spent, |(cause, _)| cause.clone()))
    }

    pub(crate) fn setting(&self, name: &str, text: &str, source: Source) -> ConfValue {
        ConfValue {
            name: name.to_owned(),
            text: self.cause(text).map_or_else(|| Ok(text.to_owned()), Err),
            source,
        }
    }
}

/// Whether a word could turn out to be anything, an option included.
pub(crate) fn starts_unknown(word: &str) -> bool {
    word.chars().next().and_then(mark_index).is_some()
}

pub(crate) fn is_wholly_unknown(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| mark_index(c).is_some())
}

fn mark_of(index: usize) -> String {
    char::from_u32(FIRST_MARK | index as u32).into_iter().collect()
}

fn mark_index(c: char) -> Option<usize> {
    let index = u32::from(c).checked_sub(FIRST_MARK)? as usize;
    (index <= MOST_CAUSES).then_some(index)
}
