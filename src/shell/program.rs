//! Tells which program a list of words runs.

use super::lexer::assignment;
use super::switch_user;
use crate::cause::Cause;

/// The programs that a caller is looking for, and what it knows of the commands around them.
pub(crate) trait Sought {
    type Program: Copy;

    /// What `word` is, as a command with the arguments `tail`.
    fn sight<'w>(word: &'w str, tail: &'w [String]) -> Sighting<'w, Self::Program>;

    /// Why a command with these words and redirections may change any of the program's variables.
    fn doubt_from(words: &[String], redirections: &[String]) -> Option<Cause>;

    /// Whether sourcing this file is known to set nothing that matters.
    fn is_harmless(path: &str) -> bool;
}

pub(crate) struct Sighted<'w, P> {
    pub program: P,
    pub arguments: &'w [String],
    /// The word itself, where that is a path.
    pub script: Option<&'w str>,
    /// The options of the runtime, where the command runs that directly.
    pub runtime_options: Option<&'w [String]>,
}

pub(crate) enum Sighting<'w, P> {
    Starts(Sighted<'w, P>),
    /// It goes on to run the rest of its command line.
    Wrapper,
    Other,
}

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ash", "zsh"];

/// Programs that go on to run the rest of their command line, with how many operands of their own
/// come first, and the letters of the options that take a value. Any other program that mentions
/// the one sought, such as `pgrep`, is not starting it.
const WRAPPERS: [(&str, usize, &str); 22] = [
    ("exec", 0, "a"),
    ("env", 0, "Cu"),
    ("nice", 0, "n"),
    ("nohup", 0, ""),
    ("ionice", 0, "cn"),
    ("setpriv", 0, ""),
    ("stdbuf", 0, "eio"),
    ("chpst", 0, "uU"),
    ("setsid", 0, ""),
    ("sudo", 0, "gu"),
    ("time", 0, ""),
    ("tini", 0, "ep"),
    ("tini-static", 0, "ep"),
    ("dumb-init", 0, "r"),
    ("catatonit", 0, ""),
    ("gosu", 1, ""),
    ("chroot", 1, ""),
    ("setuidgid", 1, ""),
    ("taskset", 1, ""),
    ("su-exec", 1, ""),
    ("timeout", 1, ""),
    ("wait-for-it.sh", 1, "t"),
];

pub(crate) enum Invocation<'a, P> {
    Sought(Sighted<'a, P>),
    Script { script: &'a str, arguments: &'a [String] },
}

pub(crate) struct Found<'a, P> {
    pub invocation: Invocation<'a, P>,
    /// The words before it whose assignments reach it.
    pub prefix: &'a [String],
    /// A login shell comes between, and drops the environment.
    pub is_after_login: bool,
}

/// What `words` run.
pub(crate) fn find<S: Sought>(mut words: &[String]) -> Option<Found<'_, S::Program>> {
    let mut rest = words;
    let (mut is_in_shell, mut is_after_login) = (false, false);
    let mut valued_options = "";
    loop {
        let prefix = words.get(..words.len().saturating_sub(rest.len()))?;
        let (word, tail) = rest.split_first()?;
        let name = file_name(word);
        let sighting = S::sight(word, tail);

        let mut operands = 0;
        if assignment(word).is_some() {
        } else if let Sighting::Starts(sighted) = sighting {
            return Some(Found { invocation: Invocation::Sought(sighted), prefix, is_after_login });
        } else if switch_user::NAMES.contains(&name) {
            let switch = switch_user::parse(tail);
            is_after_login |= switch.is_login;
            if let Some(script) = switch.script {
                let invocation = Invocation::Script { script, arguments: switch.rest };
                let prefix = if switch.is_login { &[] } else { prefix };
                return Some(Found { invocation, prefix, is_after_login });
            }
            if switch.is_login {
                words = switch.rest;
            }
            operands = tail.len().saturating_sub(switch.rest.len());
        } else if is_in_shell
            && word.starts_with('-')
            && !word.starts_with("--")
            && word.contains('c')
        {
            let tail = tail.strip_prefix(&["--".to_owned()]).unwrap_or(tail);
            let (script, arguments) = tail.split_first()?;
            let invocation = Invocation::Script { script, arguments };
            return Some(Found { invocation, prefix, is_after_login });
        } else if word.starts_with('-') {
            operands =
                (!word.starts_with("--") && word.ends_with(|c| valued_options.contains(c))).into();
        } else if SHELLS.contains(&name) {
            (is_in_shell, valued_options) = (true, "o");
        } else if matches!(sighting, Sighting::Wrapper) {
            valued_options = "";
        } else if !name.contains("entrypoint") {
            (_, operands, valued_options) =
                *WRAPPERS.iter().find(|(wrapper, ..)| *wrapper == name)?;
        }
        rest = tail.get(operands..)?;
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
