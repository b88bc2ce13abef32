//! Tells which program a list of words runs.

use super::lexer::assignment;

/// The programs that a caller is looking for, and what it knows of the commands around them.
pub(crate) trait Sought {
    type Program: Copy;

    /// What `word` is, as a command with the arguments `tail`.
    fn sight<'w>(word: &'w str, tail: &'w [String]) -> Sighting<'w, Self::Program>;

    /// Why a command with these words and redirections may change any of the program's variables.
    fn doubt_from(words: &[String], redirections: &[String]) -> Option<&'static str>;

    /// Whether sourcing this file is known to set nothing that matters.
    fn is_harmless(path: &str) -> bool;
}

pub(crate) enum Sighting<'w, P> {
    /// `script` is the word itself, where that is a path.
    Starts {
        program: P,
        arguments: &'w [String],
        script: Option<&'w str>,
    },
    /// It goes on to run the rest of its command line.
    Wrapper,
    Other,
}

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ash", "zsh"];

/// Programs that go on to run the rest of their command line, with how many operands of their own
/// come first, and the letters of the options that take a value. Any other program that mentions
/// the one sought, such as `pgrep`, is not starting it.
const WRAPPERS: [(&str, usize, &str); 16] = [
    ("exec", 0, "a"),
    ("env", 0, "Cu"),
    ("nice", 0, "n"),
    ("nohup", 0, ""),
    ("runuser", 0, "gu"),
    ("setsid", 0, ""),
    ("sudo", 0, "gu"),
    ("time", 0, ""),
    ("tini", 0, "ep"),
    ("tini-static", 0, "ep"),
    ("dumb-init", 0, "r"),
    ("catatonit", 0, ""),
    ("gosu", 1, ""),
    ("su-exec", 1, ""),
    ("timeout", 1, ""),
    ("wait-for-it.sh", 1, "t"),
];

pub(crate) enum Invocation<'a, P> {
    Sought { program: P, arguments: &'a [String], script: Option<&'a str> },
    Script { script: &'a str, arguments: &'a [String] },
}

/// What `words` run, and the words before it, which may hold assignments.
pub(crate) fn find<S: Sought>(words: &[String]) -> Option<(&[String], Invocation<'_, S::Program>)> {
    let mut rest = words;
    let mut is_in_shell = false;
    let mut valued_options = "";
    loop {
        let prefix = words.get(..words.len().saturating_sub(rest.len()))?;
        let (word, tail) = rest.split_first()?;
        let name = file_name(word);
        let sighting = S::sight(word, tail);

        let mut operands = 0;
        if assignment(word).is_some() {
        } else if let Sighting::Starts { program, arguments, script } = sighting {
            return Some((prefix, Invocation::Sought { program, arguments, script }));
        } else if is_in_shell
            && word.starts_with('-')
            && !word.starts_with("--")
            && word.contains('c')
        {
            let tail = tail.strip_prefix(&["--".to_owned()]).unwrap_or(tail);
            let (script, arguments) = tail.split_first()?;
            return Some((prefix, Invocation::Script { script, arguments }));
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
