//! Commands joined by `&&` and `||`, or in parentheses, whose assignments may not outlast them.

use super::lexer::{Command, Joint, assignment};

/// A script that goes on after one of these has failed is broken anyway.
const SURE_COMMANDS: [&str; 4] = ["export", "cd", "set", "echo"];

#[derive(Default)]
pub(crate) struct Chain {
    is_branch: bool,
    may_have_stopped: bool,
    /// Assigned for the rest of the chain, but perhaps not for what follows it.
    provisional: Vec<String>,
}

impl Chain {
    /// Whether the next command is one side of a choice.
    pub(crate) fn is_branch(&self) -> bool {
        self.is_branch
    }

    /// Moves past `command`. At the chain's end, returns the variables whose values are in doubt.
    pub(crate) fn pass(&mut self, command: &Command) -> Vec<String> {
        let first = command.words.first().map_or("", String::as_str);
        let assigned = command.words.iter().map(|word| assignment(word));
        let is_assignment = assigned.clone().all(|assigned| assigned.is_some());
        if (self.may_have_stopped || command.is_in_subshell) && (is_assignment || first == "export")
        {
            self.provisional.extend(assigned.flatten().map(|(name, _)| name.to_owned()));
        }
        match command.joint {
            Joint::Plain if command.is_in_subshell => return Vec::new(),
            Joint::Plain | Joint::EndOfSubshell => return std::mem::take(self).provisional,
            Joint::Or => self.is_branch = true,
            Joint::And => self.is_branch |= ["[", "[[", "test"].contains(&first),
        }
        self.may_have_stopped |= !(is_assignment || SURE_COMMANDS.contains(&first));
        Vec::new()
    }
}
