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
/// come first. Any other program that mentions Spark, such as `pgrep`, is not starting it.
const WRAPPERS: [(&str, usize); 15] = [
    ("spark-class", 0),
    ("exec", 0),
    ("env", 0),
    ("nohup", 0),
    ("setsid", 0),
    ("sudo", 0),
    ("time", 0),
    ("tini", 0),
    ("tini-static", 0),
    ("dumb-init", 0),
    ("catatonit", 0),
    ("gosu", 1),
    ("su-exec", 1),
    ("timeout", 1),
    ("wait-for-it.sh", 1),
];

pub enum Invocation<'a> {
    Spark { program: Program, arguments: &'a [String], is_scripted: bool },
    Script { script: &'a str, arguments: &'a [String] },
}

/// What `words` run, and the words before it, which may hold assignments.
pub fn find(words: &[String]) -> Option<(&[String], Invocation<'_>)> {
    let mut rest = words;
    let mut is_in_shell = false;
    loop {
        let prefix = words.get(..words.len().saturating_sub(rest.len()))?;
        let (word, tail) = rest.split_first()?;
        let name = file_name(word);
        let spark = |program, arguments, is_scripted| {
            Some((prefix, Invocation::Spark { program, arguments, is_scripted }))
        };
        let class = |word: &String| {
            CLASSES.iter().find(|(class, _)| class == word).map(|(_, role)| Program::Daemon(*role))
        };

        let mut operands = 0;
        if assignment(word).is_some() {
        } else if let Some((_, program)) = SCRIPTS.iter().find(|(script, _)| *script == name) {
            return spark(*program, tail, true);
        } else if let Some(program) = class(word) {
            return spark(program, tail, false);
        } else if let ("spark-daemon.sh", [verb, word, _instance, arguments @ ..]) = (name, tail) {
            return spark(class(word).filter(|_| verb == "start")?, arguments, false);
        } else if is_in_shell
            && word.starts_with('-')
            && !word.starts_with("--")
            && word.contains('c')
        {
            let tail = tail.strip_prefix(&["--".to_owned()]).unwrap_or(tail);
            let (script, arguments) = tail.split_first()?;
            return Some((prefix, Invocation::Script { script, arguments }));
        } else if word.starts_with('-') {
            operands = (is_in_shell && word.ends_with('o')).into();
        } else if SHELLS.contains(&name) {
            is_in_shell = true;
        } else if !name.contains("entrypoint") {
            (_, operands) = *WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name)?;
        }
        rest = tail.get(operands..)?;
    }
}

/// The scripts that Spark's own launchers source, which set no size themselves.
pub fn is_sparks_own_setup(path: &str) -> bool {
    ["load-spark-env.sh", "spark-config.sh"].contains(&file_name(path))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
