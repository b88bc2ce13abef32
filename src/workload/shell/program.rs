//! Tells which program a list of words runs.

use super::lexer::assignment;
use crate::spark::role::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    Daemon(Role),
    ConnectServer,
    Submit,
}

impl Program {
    pub fn role(self) -> Role {
        match self {
            Self::Daemon(role) => role,
            Self::ConnectServer | Self::Submit => Role::Driver,
        }
    }
}

const SCRIPTS: [(&str, Program); 7] = [
    ("start-worker.sh", Program::Daemon(Role::Worker)),
    ("start-slave.sh", Program::Daemon(Role::Worker)),
    ("start-master.sh", Program::Daemon(Role::Master)),
    ("start-history-server.sh", Program::Daemon(Role::HistoryServer)),
    ("start-connect-server.sh", Program::ConnectServer),
    ("start-thriftserver.sh", Program::Submit),
    ("spark-submit", Program::Submit),
];

const CLASSES: [(&str, Role); 3] = [
    ("org.apache.spark.deploy.worker.Worker", Role::Worker),
    ("org.apache.spark.deploy.master.Master", Role::Master),
    ("org.apache.spark.deploy.history.HistoryServer", Role::HistoryServer),
];

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ash", "zsh"];

/// Programs that go on to run the rest of their command line, with how many operands of their own
/// come first, and the letters of the options that take a value. Any other program that mentions
/// Spark, such as `pgrep`, is not starting it.
const WRAPPERS: [(&str, usize, &str); 17] = [
    ("spark-class", 0, ""),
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

pub enum Invocation<'a> {
    Spark { program: Program, arguments: &'a [String], script: Option<&'a str> },
    Script { script: &'a str, arguments: &'a [String] },
}

/// What `words` run, and the words before it, which may hold assignments.
pub fn find(words: &[String]) -> Option<(&[String], Invocation<'_>)> {
    let mut rest = words;
    let mut is_in_shell = false;
    let mut valued_options = "";
    loop {
        let prefix = words.get(..words.len().saturating_sub(rest.len()))?;
        let (word, tail) = rest.split_first()?;
        let name = file_name(word);
        let spark = |program, arguments, script| {
            Some((prefix, Invocation::Spark { program, arguments, script }))
        };
        let class = |word: &String| {
            CLASSES.iter().find(|(class, _)| class == word).map(|(_, role)| Program::Daemon(*role))
        };

        let mut operands = 0;
        if assignment(word).is_some() {
        } else if let Some((_, program)) = SCRIPTS.iter().find(|(script, _)| *script == name) {
            return spark(*program, tail, Some(word));
        } else if let Some(program) = class(word) {
            return spark(program, tail, None);
        } else if let ("spark-daemon.sh", [verb, word, _instance, arguments @ ..]) = (name, tail) {
            return spark(class(word).filter(|_| verb == "start")?, arguments, None);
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
        } else if !name.contains("entrypoint") {
            (_, operands, valued_options) =
                *WRAPPERS.iter().find(|(wrapper, ..)| *wrapper == name)?;
        }
        rest = tail.get(operands..)?;
    }
}

/// The scripts that Spark's own launchers source, which set no size themselves.
pub fn is_sparks_own_setup(path: &str) -> bool {
    ["load-spark-env.sh", "spark-config.sh"].contains(&file_name(path))
}

/// Whether a command may put a spark-env.sh in place without naming it.
pub fn copies_into_conf_directory(words: &[String]) -> bool {
    let [program, sources @ .., target] = words else { return false };
    ["cp", "ln", "rsync"].contains(&file_name(program))
        && file_name(target.trim_end_matches(['/', '.'])) == "conf"
        && sources.iter().any(|source| source.ends_with(['*', '/', '.']))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
