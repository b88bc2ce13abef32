//! The commands that start Spark.

use super::java;
use super::role::Role;
use crate::cause::Cause;
use crate::shell::{Sighted, Sighting, Sought, file_name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Program {
    Daemon(Role),
    ConnectServer,
    Submit,
}

impl Program {
    pub(crate) fn role(self) -> Role {
        match self {
            Self::Daemon(role) => role,
            Self::ConnectServer | Self::Submit => Role::Driver,
        }
    }
}

pub(crate) const THRIFT_SCRIPT: &str = "start-thriftserver.sh";
/// Each runs `spark-submit` with a main class of its own.
pub(crate) const SHELL_SCRIPTS: [&str; 4] = ["spark-shell", "spark-sql", "pyspark", "sparkR"];

const SCRIPTS: [(&str, Program); 7] = [
    ("start-worker.sh", Program::Daemon(Role::Worker)),
    ("start-slave.sh", Program::Daemon(Role::Worker)),
    ("start-master.sh", Program::Daemon(Role::Master)),
    ("start-history-server.sh", Program::Daemon(Role::HistoryServer)),
    ("start-connect-server.sh", Program::ConnectServer),
    (THRIFT_SCRIPT, Program::Submit),
    ("spark-submit", Program::Submit),
];

const CLASSES: [(&str, Program); 4] = [
    ("org.apache.spark.deploy.worker.Worker", Program::Daemon(Role::Worker)),
    ("org.apache.spark.deploy.master.Master", Program::Daemon(Role::Master)),
    ("org.apache.spark.deploy.history.HistoryServer", Program::Daemon(Role::HistoryServer)),
    ("org.apache.spark.deploy.SparkSubmit", Program::Submit),
];

impl Sought for Program {
    type Program = Self;

    fn sight<'w>(word: &'w str, tail: &'w [String]) -> Sighting<'w, Self> {
        let name = file_name(word);
        let starts = |program, arguments, script| {
            Sighting::Starts(Sighted { program, arguments, script, runtime_options: None })
        };
        let class = |word: &str| {
            CLASSES.iter().find(|(class, _)| *class == word).map(|(_, program)| *program)
        };
        if let Some((_, program)) = SCRIPTS.iter().find(|(script, _)| *script == name) {
            starts(*program, tail, Some(word))
        } else if SHELL_SCRIPTS.contains(&name) {
            starts(Self::Submit, tail, Some(word))
        } else if name == "java"
            && let Some((options, word, arguments)) = java::split(tail)
            && let Some(program) = class(word)
        {
            Sighting::Starts(Sighted {
                program,
                arguments,
                script: None,
                runtime_options: Some(options),
            })
        } else if let Some(program) = class(word) {
            starts(program, tail, None)
        } else if let ("spark-daemon.sh", [verb, word, _instance, arguments @ ..]) = (name, tail)
            && let Some(program) = class(word).filter(|_| verb == "start")
        {
            starts(program, arguments, None)
        } else if name == "spark-class" {
            Sighting::Wrapper
        } else {
            Sighting::Other
        }
    }

    fn doubt_from(words: &[String], redirections: &[String]) -> Option<Cause> {
        let is_spark_env =
            |word: &String| word.ends_with("spark-env.sh") && !word.ends_with("load-spark-env.sh");
        (words.iter().chain(redirections).any(is_spark_env) || copies_into_conf_directory(words))
            .then(|| Cause::unreadable_file("a spark-env.sh that the script writes or reads"))
    }

    /// Spark's own launchers source these, which set no size themselves.
    fn is_harmless(path: &str) -> bool {
        ["load-spark-env.sh", "spark-config.sh"].contains(&file_name(path))
    }
}

/// Whether a command may put a spark-env.sh in place without naming it.
fn copies_into_conf_directory(words: &[String]) -> bool {
    let [program, sources @ .., target] = words else { return false };
    ["cp", "ln", "rsync"].contains(&file_name(program))
        && file_name(target.trim_end_matches(['/', '.'])) == "conf"
        && sources.iter().any(|source| source.ends_with(['*', '/', '.']))
}
