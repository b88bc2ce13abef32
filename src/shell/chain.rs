//! Commands joined by `&&` and `||`, or in parentheses, whose assignments may not outlast them.

use std::mem;

use super::lexer::{Command, Joint, assignment};

/// A script that goes on after one of these has failed is broken anyway.
const SURE_COMMANDS: [&str; 4] = ["export", "cd", "set", "echo"];

/// Commands up to a `;` or the end of a line.
#[derive(Default)]
struct List {
    is_branch: bool,
    may_have_stopped: bool,
    /// Assigned for the rest of the list, but perhaps not for what follows it.
    provisional: Vec<String>,
}

struct Subshell {
    /// The list that it is part of.
    outer: List,
    assigned: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Chain {
    list: List,
    subshells: Vec<Subshell>,
}

impl Chain {
    /// Moves to `command`, and tells whether it is one side of a choice.
    pub(crate) fn reach(&mut self, command: &Command) -> bool {
        while self.subshells.len() < command.depth {
            self.subshells
                .push(Subshell { outer: mem::take(&mut self.list), assigned: Vec::new() });
        }
        self.list.is_branch || self.subshells.iter().any(|subshell| subshell.outer.is_branch)
    }

    /// Moves past `command`. Returns the variables whose values are in doubt from there on.
    pub(crate) fn pass(&mut self, command: &Command) -> Vec<String> {
        let first = command.words.first().map_or("", String::as_str);
        let assigned = command.words.iter().map(|word| assignment(word));
        let is_assignment = assigned.clone().all(|assigned| assigned.is_some());
        if is_assignment || first == "export" {
            let names = assigned.flatten().map(|(name, _)| name.to_owned());
            match self.subshells.last_mut() {
                _ if self.list.may_have_stopped => self.list.provisional.extend(names),
                Some(subshell) => subshell.assigned.extend(names),
                None => {}
            }
        }
        match command.joint {
            Joint::Or => self.list.is_branch = true,
            Joint::And => self.list.is_branch |= ["[", "[[", "test"].contains(&first),
            Joint::EndOfSubshell => return self.leave_subshell(),
            _ => return mem::take(&mut self.list).provisional,
        }
        self.list.may_have_stopped |= !(is_assignment || SURE_COMMANDS.contains(&first));
        Vec::new()
    }

    /// A pattern of `case` ends in a parenthesis too, with no subshell to leave.
    fn leave_subshell(&mut self) -> Vec<String> {
        let mut doubted = mem::take(&mut self.list).provisional;
        if let Some(Subshell { outer, assigned }) = self.subshells.pop() {
            self.list = List { may_have_stopped: true, ..outer };
            doubted.extend(assigned);
        }
        doubted
    }
}
